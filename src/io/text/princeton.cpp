// The universes of Princeton's course: the count, the radius of the picture, and then for each body x, y, vx,
// vy, its mass, and a picture's name or a colour, all in SI units. Prose may follow.
#include "io/other_columns.hpp"
#include "io/text/other_programs.hpp"
#include "io/text/table_reader.hpp"

namespace orrery {
namespace {

constexpr size_t kNumbers = 5;

std::vector<Line> filled_lines(const InputFile& file) {
  std::vector<Line> lines = first_lines(file);
  std::erase_if(lines, [](const Line& line) { return is_blank(line.text); });
  return lines;
}

bool is_body(const Row& cells, double radius) {
  const auto is_number = [](std::string_view cell) { return parse_number(cell).has_value(); };
  const auto is_colour = [](std::string_view cell) { return parse_whole(cell).value_or(256) < 256; };
  if (cells.size() < kNumbers || !std::ranges::all_of(std::span(cells).first(kNumbers), is_number))
    return false;
  const std::span rest = std::span(cells).subspan(kNumbers);
  if (rest.size() == 1) return !is_number(rest.front());
  // Other tables start with a count and a time, but no time is as large as a universe in metres.
  return radius >= 1e4 && (rest.empty() || (rest.size() == 3 && std::ranges::all_of(rest, is_colour)));
}

}  // namespace

bool is_princeton(const InputFile& file) {
  const std::vector<Line> lines = filled_lines(file);
  if (lines.size() < 3 || numbers_of(lines[0].text).size() != 1) return false;
  const std::vector<double> radius = numbers_of(lines[1].text);
  const uint64_t count = parse_whole(cells_of(lines[0].text).front()).value_or(0);
  return radius.size() == 1 && count > 0 &&
         std::ranges::all_of(std::span(lines).subspan(2, std::min<uint64_t>({count, lines.size() - 2, 3})),
                             [&](const Line& line) { return is_body(cells_of(line.text), radius.front()); });
}

void read_princeton(InputFile& file, const SourceSettings& settings, FileContents& contents) {
  const std::vector<Line> lines = filled_lines(file);
  TableLayout layout{.columns = columns_from_setting("x,y,vx,vy,mass"),
                     .first_row = lines[2].number,
                     .stated_count = parse_whole(cells_of(lines[0].text).front()),
                     .ends_at_count = true};
  const size_t rest = cells_of(lines[2].text).size() - kNumbers;
  if (rest == 1) layout.columns.push_back({.field = Field::Name, .title = "picture"});
  if (rest == 3)
    layout.columns.insert(layout.columns.end(), {{.title = "red"}, {.title = "green"}, {.title = "blue"}});
  contents.state_units(parse_units("si"));
  read_table(file, layout, settings, contents);
  for (std::string& name : contents.snapshot.name) name = name.substr(0, name.rfind('.'));
  note_other_columns(contents);
}

}  // namespace orrery
