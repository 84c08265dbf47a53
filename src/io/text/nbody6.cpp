// NBODY6++ writes a snapshot as single.40_TIME and binary.40_TIME. Each starts with a line such as
// "## N_SINGLE count Time[NB] time". NBODY6's input, dat.10, is a plain table.
#include <fmt/format.h>

#include <unordered_map>

#include "core/text.hpp"
#include "io/other_columns.hpp"
#include "io/text/nbody6_pairs.hpp"
#include "io/text/other_programs.hpp"
#include "io/text/table_reader.hpp"

namespace orrery {
namespace {

namespace fs = std::filesystem;

// Later versions call the single stars N_STAR, and have more columns in both lists.
constexpr std::string_view kSingles = "N_SINGLE N_STAR", kPairs = "N_BINARY";

std::string first_word(const InputFile& file) {
  const Row words =
      cells_of(file.head().substr(std::min(file.head().size(), file.head().find_first_not_of("# ")), 10));
  return words.empty() ? "" : std::string(words.front());
}

Columns columns_of_singles(size_t width, bool is_early) {
  Columns columns = columns_from_setting(is_early ? "id,m,x,y,z,vx,vy,vz" : "id,-,m,-,x,y,z,vx,vy,vz");
  // In a later version, two layouts have the same width, so the other columns go by number.
  if (!is_early) {
    while (columns.size() < width) columns.push_back({.title = fmt::format("column_{}", columns.size() + 1)});
    return columns;
  }
  if (width == 9 || width == 15) columns.push_back({.title = "POT"});
  if (width > columns.size()) {
    for (const char* title : {"RS", "L", "TE", "MC", "RC", "KW"}) columns.push_back({.title = title});
  }
  return columns;
}

// Returns its time.
std::string read_list(InputFile& file, const SourceSettings& settings, FileContents& contents) {
  const std::vector<Line> lines = first_lines(file);
  const size_t start = lines.empty() ? std::string_view::npos : lines[0].text.find('N');
  const Row words = start == std::string_view::npos ? Row() : cells_of(lines[0].text.substr(start));
  // A line of the run's parameters follows N_STAR.
  const size_t first_row = !words.empty() && words[0] == "N_STAR" ? 2 : 1;
  if (lines.size() <= first_row || words.size() < 4 || !parse_whole(words[1])) {
    throw Error(ErrorCode::DamagedFile,
                "the file is cut off: NBODY6's first line, with its count and time, or the rows are missing");
  }
  std::string time(words[3]);
  const bool has_pairs = words[0] == kPairs;
  const size_t width = cells_of(lines[first_row].text).size();
  read_table(file,
             {.columns = has_pairs ? columns_of_pairs(width) : columns_of_singles(width, first_row == 1),
              .first_row = lines[first_row].number,
              .stated_count = parse_whole(words[1])},
             settings, contents);
  if (!has_pairs) return time;
  split_pairs(width, contents);
  contents.notes.emplace_back("The binaries' elements and states of evolution are left out.");
  return time;
}

// Some versions list the stars of a binary among the single ones too, where rounding spoils their orbit.
void add_pairs(Snapshot& singles, const Snapshot& paired) {
  std::unordered_map<uint64_t, size_t> rows;
  for (size_t i = 0; i < singles.size(); ++i) rows.emplace(singles.id[i], i);
  const size_t listed = singles.size();
  size_t count = listed;
  for (const uint64_t id : paired.id) count += rows.emplace(id, count).second ? 1 : 0;
  singles.resize(count);
  for (ExtraColumn& column : singles.extra) {
    if (auto* values = std::get_if<std::vector<double>>(&column.values))
      std::ranges::fill(std::span(*values).subspan(listed), kNoValue);
  }
  for (size_t k = 0; k < paired.size(); ++k) {
    const size_t i = rows.at(paired.id[k]);
    singles.id[i] = paired.id[k];
    singles.mass[i] = paired.mass[k];
    singles.position[i] = paired.position[k];
    singles.velocity[i] = paired.velocity[k];
  }
}

}  // namespace

bool is_nbody6(const InputFile& file) {
  return is_one_of(first_word(file), kSingles) || first_word(file) == kPairs;
}

void read_nbody6(InputFile& file, const SourceSettings& settings, FileContents& contents) {
  const bool has_pairs = first_word(file) == kPairs;
  const std::string own = has_pairs ? "binary.40" : "single.40",
                    other = has_pairs ? "single.40" : "binary.40";
  const std::string time = read_list(file, settings, contents), name = file.path().filename().string();
  const fs::path beside =
      file.path().parent_path() / (other + (name.starts_with(own) ? name.substr(own.size()) : ""));
  std::error_code absent;
  const bool has_both = name.starts_with(own) && fs::exists(beside, absent);
  if (has_both) {
    FileContents more;
    try {
      InputFile second(beside);
      if (!is_one_of(first_word(second), has_pairs ? kSingles : kPairs) ||
          read_list(second, settings, more) != time)
        throw Error(ErrorCode::DamagedFile, "it is not the other list of this snapshot");
    } catch (const Error& error) {
      throw error.within(beside.filename().string());
    }
    if (has_pairs) std::swap(contents.snapshot, more.snapshot);
    if (!has_pairs) contents.evidence_for_units = more.evidence_for_units;
    contents.snapshot.units = more.snapshot.units;
    add_pairs(contents.snapshot, more.snapshot);
    contents.notes.insert(contents.notes.end(), more.notes.begin(), more.notes.end());
  }
  contents.likely_units = {"nbody", "cluster"};
  contents.notes.push_back(
      fmt::format("{} Those of merger.40 are not read. NBODY6's time, {} in N-body units, becomes time 0.",
                  has_both ? fmt::format("The stars of {} are read too.", beside.filename().string())
                           : fmt::format("No {} lies beside this file, so its stars are missing.", other),
                  excerpt(time)));
  note_other_columns(contents);
}

}  // namespace orrery
