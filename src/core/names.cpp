#include "core/names.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

namespace orrery {
namespace {

constexpr size_t kLongestComparedName = 64;
constexpr size_t kMostNamesListed = 20;

size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j < row.size(); ++j) {
      const size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string unknown_name_message(std::string_view what, std::string_view name,
                                 const std::vector<std::string_view>& known) {
  std::string message = fmt::format("unknown {} '{}'.", what, name);
  if (known.empty()) return message;
  const auto distance = [&](std::string_view candidate) {
    return edit_distance(name.substr(0, kLongestComparedName), candidate);
  };
  const std::string_view nearest = std::ranges::min(known, {}, distance);
  const bool is_close = distance(nearest) <= std::max<size_t>(2, nearest.size() / 3);
  if (is_close || known.size() > kMostNamesListed)
    return fmt::format("{} Did you mean '{}'?", message, nearest);
  return fmt::format("{} Choose from: {}.", message, fmt::join(known, ", "));
}

}  // namespace orrery
