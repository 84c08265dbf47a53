#include "io/other_columns.hpp"

#include <fmt/format.h>

#include "io/text/lines.hpp"

namespace orrery {

std::string free_column_name(const Snapshot& bodies, const std::string& wanted) {
  std::string name = wanted;
  for (size_t number = bodies.extra.size() + 2;; ++number) {
    bool is_taken = name == kGivenId.name || name == kGivenKind.name;
    for_each_column(bodies, [&](const ColumnInfo& info, const auto&) { is_taken |= info.name == name; });
    if (!is_taken) return name;
    name = fmt::format("{}_{}", wanted, number);
  }
}

std::string listed(const std::vector<std::string>& names) {
  constexpr size_t kMostListed = 24;
  std::string text;
  for (size_t k = 0; k < std::min(names.size(), kMostListed); ++k)
    text += (k == 0 ? "" : ", ") + excerpt(names[k]);
  return names.size() > kMostListed ? fmt::format("{} and {} more", text, names.size() - kMostListed) : text;
}

void note_other_columns(FileContents& contents) {
  std::vector<std::string> names;
  for (const ExtraColumn& column : contents.snapshot.extra) {
    if (column.info.name != kGivenId.name && column.info.name != kGivenKind.name)
      names.push_back(column.info.name);
  }
  if (names.empty()) return;
  contents.notes.push_back(
      fmt::format("Columns not used, which stay with their bodies unchanged: {}.", listed(names)));
}

}  // namespace orrery
