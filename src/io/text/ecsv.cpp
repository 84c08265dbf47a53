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

std::string unit_of(std::string_view entry) {
  size_t at = entry.find(", unit:");
  if (at == kNone && (entry.starts_with("unit:") || entry.starts_with("{unit:"))) at = 0;
  if (at == kNone) return {};
  entry.remove_prefix(entry.find(':', at) + 1);
  std::string unit(trim(take_until(entry, ",}")));
  std::erase_if(unit, [](char letter) { return letter == '\'' || letter == '"'; });
  return unit;
}

}  // namespace

void take_ecsv_units(std::span<const Line> lines, Columns& columns) {
  if (lines.empty() || lines.front().text.substr(0, 10).find("%ECSV") == kNone) return;
  const std::vector<std::string> entries = entries_of_datatype(lines);
  if (entries.empty()) throw Error("its ECSV header has no list 'datatype', so its units cannot be read");
  for (size_t c = 0; c < std::min(entries.size(), columns.size()); ++c) {
    std::string unit = unit_of(entries[c]);
    if (unit.empty() || columns[c].title == "-") continue;
    columns[c].title += fmt::format(" [{}]", unit);
    // Here the spelling is astropy's for certain.
    if (unit.starts_with("mpc")) unit.replace(0, 3, "0.001pc");
    columns[c].set_unit(unit);
  }
}

}  // namespace orrery
