#include "cli/report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace orrery::cli {
namespace {

std::string readable(const Json& value) {
  if (value.is_null()) return "unknown";
  if (value.is_string()) return value.get<std::string>();
  if (!value.is_structured()) return value.dump();
  std::vector<std::string> parts;
  for (const auto& [key, member] : value.items()) {
    parts.push_back(value.is_object() ? key + " " + readable(member) : readable(member));
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

}  // namespace

void print_json(const Json& value) {
  fmt::print("{}\n", value.dump(2, ' ', false, Json::error_handler_t::replace));
}

void print_members(const Json& object, std::string_view indent) {
  size_t width = 0;
  for (const auto& member : object.items()) width = std::max(width, member.key().size());
  for (const auto& [key, value] : object.items()) {
    fmt::print("{}{:{}}  {}\n", indent, key, width, readable(value));
  }
}

}  // namespace orrery::cli
