#include "engine/source.hpp"

#include "core/error.hpp"
#include "scenes/scene_table.hpp"

namespace orrery {
namespace {

// Whatever can be checked without the source's units is, before the source is read.
SourceSettings source_settings(const SettingsText& overrides) {
  Settings settings;
  for (const Parameter& parameter : settings.parameters()) {
    const auto given = overrides.find(parameter.name);
    if (given != overrides.end() && parameter.dimension == Dimension::None) parameter.set(given->second, {});
  }
  return settings.source;
}

}  // namespace

Source load_source(const std::string& name, const SettingsText& overrides) {
  return load_sources({&name, 1}, overrides);
}

Source load_sources(std::span<const std::string> names, const SettingsText& overrides) {
  if (names.size() != 1) throw UsageError("give one source");
  Source source{.name = names[0], .format = "scene"};
  source.snapshot = make_scene(source.name, source_settings(overrides));
  source.settings.set(source.snapshot.settings, source.snapshot.units);
  source.settings.set(overrides, source.snapshot.units);
  return source;
}

void require_runnable(const Source& source) { validate(source.snapshot); }

}  // namespace orrery
