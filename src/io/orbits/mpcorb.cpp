// The Minor Planet Center's MPCORB.DAT and its excerpts: one orbit to a line, in fixed columns, perhaps under
// a page of prose.
#include <fmt/format.h>

#include <cmath>

#include "core/parallel.hpp"
#include "core/text.hpp"
#include "io/orbits/dates.hpp"
#include "io/orbits/orbit_formats.hpp"
#include "io/other_columns.hpp"
#include "io/text/cells.hpp"
#include "io/text/lines.hpp"

namespace orrery {
namespace {

constexpr size_t kShortestRow = 103;
constexpr size_t kRowsPerTask = 256;

// Columns count from 1, as in the format's description.
std::string_view field(std::string_view line, size_t first, size_t last) {
  return first > line.size() ? "" : trim(line.substr(first - 1, last - first + 1));
}

// "K232P" is 2023 February 25: after 9, a digit goes on with A.
std::optional<double> unpack_date(std::string_view packed) {
  if (packed.size() != 5) return {};
  std::array<int, 5> digits{};
  for (size_t k = 0; k < digits.size(); ++k) {
    const size_t value = std::string_view("0123456789ABCDEFGHIJKLMNOPQRSTUV").find(packed[k]);
    if (value == std::string_view::npos) return {};
    digits[k] = static_cast<int>(value);
  }
  if (digits[0] < 10 || digits[1] > 9 || digits[2] > 9) return {};
  return julian_date(100 * digits[0] + 10 * digits[1] + digits[2], digits[3], digits[4]);
}

std::optional<StatedOrbit> parse_row(std::string_view line) {
  if (line.size() < kShortestRow || line[19] != ' ' || line[25] != ' ' || line[29] != '.') return {};
  const auto epoch = unpack_date(field(line, 21, 25));
  const auto number = [&](size_t first, size_t last) {
    return parse_number(field(line, first, last)).value_or(kNoValue);
  };
  const double e = number(71, 79);
  const StatedOrbit orbit{.pericentre = number(93, 103) * (1 - e),
                          .eccentricity = e,
                          .inclination = number(60, 68) * kRadiansPerDegree,
                          .node = number(49, 57) * kRadiansPerDegree,
                          .argument = number(38, 46) * kRadiansPerDegree,
                          .phase = number(27, 35) * kRadiansPerDegree,
                          .epoch = epoch.value_or(kNoValue)};
  const double sum =
      orbit.pericentre + orbit.inclination + orbit.node + orbit.argument + orbit.phase + orbit.epoch;
  return std::isfinite(sum) ? std::optional(orbit) : std::nullopt;
}

// The line of dashes under the titles ends the prose, so that a damaged first row is not taken for more of
// it.
std::optional<uint64_t> find_first_row(const InputFile& file) {
  const std::vector<Line> lines = first_lines(file);
  const auto row =
      std::ranges::find_if(lines, [](const Line& line) { return parse_row(line.text).has_value(); });
  if (row == lines.end()) return {};
  const auto rule =
      std::find_if(lines.begin(), row, [](const Line& line) { return line.text.starts_with("----------"); });
  return rule == row ? 1 : rule->number + 1;
}

}  // namespace

bool is_mpcorb(const InputFile& file) { return find_first_row(file).has_value(); }

void read_mpcorb(InputFile& file, const SourceSettings& settings, FileContents& contents) {
  const uint64_t first_row =
      std::max<uint64_t>(*find_first_row(file), settings.skip_rows.value_or(0) + uint64_t{1});
  const auto holds_orbit = [&](const Line& line) {
    return line.number >= first_row && !is_blank(line.text) && !is_comment(line.text);
  };
  uint64_t count = 0;
  for_each_line_block(
      file, [&](std::span<const Line> lines) { count += std::ranges::count_if(lines, holds_orbit); });
  Snapshot& bodies = contents.snapshot;
  allocate_bodies(bodies, count, sizeof(StatedOrbit) + 2 * sizeof(std::string) + sizeof(double));
  std::ranges::fill(bodies.kind, Kind::Asteroid);
  bodies.name.resize(count);
  contents.orbits.resize(count);
  std::vector<double>* magnitudes = settings.other_columns ? other_column<double>(bodies, "H") : nullptr;

  size_t done = 0;
  std::vector<Line> rows;
  for_each_line_block(file, [&](std::span<const Line> lines) {
    rows.clear();
    std::ranges::copy_if(lines, std::back_inserter(rows), holds_orbit);
    if (done + rows.size() > count) throw Error("the file changed while it was read");
    parallel_chunks(rows.size(), kRowsPerTask, [&](size_t begin, size_t end) {
      for (size_t k = begin; k < end; ++k) {
        const std::string_view line = rows[k].text, readable = field(line, 167, 194);
        contents.orbits[done + k] = parse_row(line).value_or(StatedOrbit());
        bodies.name[done + k] = readable.empty() ? field(line, 1, 7) : readable;
        if (magnitudes != nullptr)
          (*magnitudes)[done + k] = parse_number(field(line, 9, 13)).value_or(kNoValue);
      }
    });
    for (const Line& row : rows) {
      if (contents.orbits[done++].epoch == 0)
        throw Error(
            fmt::format("line {}: {} is not an orbit in MPCORB's columns", row.number, excerpt(row.text)));
    }
  });
  set_about_the_sun(contents);
  contents.notes.emplace_back("Of MPCORB's other columns, only the name and the magnitude H are kept.");
}

}  // namespace orrery
