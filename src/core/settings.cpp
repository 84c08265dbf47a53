#include "core/settings.hpp"

#include "core/names.hpp"

namespace orrery {

std::vector<Parameter> Settings::parameters() {
  std::vector<Parameter> all;
  for (const auto& group : {source.parameters(), simulation.parameters(), view.parameters()}) {
    all.insert(all.end(), group.begin(), group.end());
  }
  return all;
}

void Settings::set(std::string_view key, std::string_view value, const Units& units) {
  find_by_name(parameters(), key, "setting").set(value, units);
}

void Settings::set(const SettingsText& values, const Units& units) {
  for (const auto& [key, value] : values) set(key, value, units);
}

}  // namespace orrery
