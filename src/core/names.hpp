#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/error.hpp"

namespace orrery {

// For example: unknown solver 'tield'. Did you mean 'tiled'?
std::string unknown_name_message(std::string_view what, std::string_view name,
                                 const std::vector<std::string_view>& known);

// The row of a table whose `name` matches. Throws a UsageError that suggests the nearest.
template <class Table>
const auto& find_by_name(const Table& table, std::string_view name, std::string_view what) {
  std::vector<std::string_view> known;
  for (const auto& row : table) {
    if (row.name == name) return row;
    known.emplace_back(row.name);
  }
  throw UsageError(ErrorCode::UnknownName, unknown_name_message(what, name, known));
}

}  // namespace orrery
