#include "io/text/ecsv.hpp"

#include <fmt/format.h>

#include "core/text.hpp"

namespace orrery {
namespace {

constexpr size_t kNone = std::string_view::npos;

// An entry is "- {name: x, unit: km / s, ...}", perhaps wrapped, or has a line for each key. Both come out as
// "name: x, unit: km / s, ...".
std::vector<std::string> entries_of_datatype(std::span<const Line> lines) {
  std::vector<std::string> entries;
  size_t indent = kNone;
  auto line =
      std::ranges::find_if(lines, [](const Line& one) { return one.text.starts_with("# datatype:"); });
  if (line != lines.end()) ++line;
  for (; line != lines.end() && (line->text.starts_with("# -") || line->text.starts_with("#  ")); ++line) {
    const std::string_view text = trim(line->text.substr(1));
    const size_t depth = line->text.find_first_not_of("# ");
    if (indent == kNone) indent = depth;
    if (depth == indent && text.starts_with("- ")) {
      entries.emplace_back(text.substr(2));
    } else if (!entries.empty() && entries.back().starts_with('{')) {
      entries.back() += fmt::format(" {}", text);
    } else if (!entries.empty() && depth == indent + 2) {
      entries.back() += fmt::format(", {}", text);
    }
  }
  return entries;
}

std::string value_of(std::string_view entry, std::string_view key) {
  if (entry.starts_with('{')) entry.remove_prefix(1);
  const std::string keys = fmt::format(", {}", entry), mark = fmt::format(", {}:", key);
  const size_t at = keys.find(mark);
  if (at == kNone) return {};
  std::string_view rest = std::string_view(keys).substr(at + mark.size());
  std::string value(trim(take_until(rest, ",}")));
  std::erase_if(value, [](char letter) { return letter == '\'' || letter == '"'; });
  return value;
}

bool is_ecsv(std::span<const Line> lines) {
  return !lines.empty() && lines.front().text.substr(0, 10).find("%ECSV") != kNone;
}

}  // namespace

void refuse_ecsv_arrays(std::span<const Line> lines) {
  if (!is_ecsv(lines)) return;
  for (const std::string& entry : entries_of_datatype(lines)) {
    if (value_of(entry, "subtype").find('[') == kNone) continue;
    throw Error(
        ErrorCode::ColumnsNeeded,
        fmt::format("its column {} holds an array in each cell. Give each of x, y, z, vx, vy and vz a column "
                    "of its own",
                    excerpt(value_of(entry, "name"))));
  }
}

void take_ecsv_units(std::span<const Line> lines, Columns& columns) {
  if (!is_ecsv(lines)) return;
  const std::vector<std::string> entries = entries_of_datatype(lines);
  if (entries.empty()) throw Error("its ECSV header has no list 'datatype', so its units cannot be read");
  for (size_t c = 0; c < std::min(entries.size(), columns.size()); ++c) {
    std::string unit = value_of(entries[c], "unit");
    if (unit.empty() || columns[c].title == "-") continue;
    columns[c].title += fmt::format(" [{}]", unit);
    // Here the spelling is astropy's for certain.
    if (unit.starts_with("mpc")) unit.replace(0, 3, "0.001pc");
    columns[c].set_unit(unit);
  }
}

}  // namespace orrery
