#pragma once

#include "core/simulation_settings.hpp"
#include "core/snapshot.hpp"
#include "core/source_settings.hpp"
#include "core/view_settings.hpp"

namespace orrery {

// Everything that a user can set by key.
struct Settings {
  SourceSettings source;
  SimulationSettings simulation;
  ViewSettings view;

  std::vector<Parameter> parameters();

  // An unknown key is a UsageError that suggests the nearest one. Quantities are read into `units`.
  void set(std::string_view key, std::string_view value, const Units& units = {});
  void set(const SettingsText& values, const Units& units = {});

  bool operator==(const Settings&) const = default;
};

// The parameters of a settings struct that differ from their defaults.
template <class Group>
SettingsText changed_settings(Group group) {
  Group untouched;
  const std::vector<Parameter> defaults = untouched.parameters();
  const std::vector<Parameter> values = group.parameters();
  SettingsText changed;
  for (size_t i = 0; i < values.size(); ++i) {
    if (values[i].text() != defaults[i].text()) changed.emplace(values[i].name, values[i].text());
  }
  return changed;
}

// Makes `text` say what `group` holds, and leaves its other keys alone.
template <class Group>
void record_settings(Group group, SettingsText& text) {
  for (const Parameter& parameter : group.parameters()) text.erase(std::string(parameter.name));
  text.merge(changed_settings(group));
}

}  // namespace orrery
