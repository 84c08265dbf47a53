#include "driver/source.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "core/names.hpp"
#include "driver/replay.hpp"
#include "driver/run/provenance.hpp"
#include "driver/solar_system.hpp"
#include "io/formats.hpp"
#include "io/png.hpp"
#include "scenes/scene_table.hpp"
#include "sim/planning/default_rules.hpp"

namespace orrery {
namespace {

namespace fs = std::filesystem;

// Whatever can be checked without the source's units is, before the source is read.
SourceSettings source_settings(const SettingsText& overrides) {
  Settings settings;
  const std::vector<Parameter> parameters = settings.parameters();
  for (const auto& [key, value] : overrides) {
    const Parameter& parameter = find_by_name(parameters, key, "setting");
    if (parameter.dimension == Dimension::None) parameter.set(value, {});
  }
  return settings.source;
}

// Hands on the bodies, and keeps what the file has to say.
Snapshot take(FileContents contents, Source& source) {
  source.notes.insert(source.notes.end(), contents.notes.begin(), contents.notes.end());
  if (contents.obstacle) source.obstacle = contents.obstacle->within(source.name);
  return std::move(contents.snapshot);
}

void load_scene(Source& source, const SourceSettings& settings) {
  source.format = "scene";
  std::string frame;
  source.snapshot = make_scene(source.name, settings, [&](const fs::path& path, const SourceSettings& own) {
    FileContents contents = read_snapshot(path, own);
    if (own.has_own_centre) {
      std::vector<StatedOrbit> orbits = std::move(contents.orbits);
      return ParticleFile(take(std::move(contents), source), std::move(orbits));
    }
    if (!contents.orbits.empty()) place_about_centre(contents);
    if (frame.empty()) frame = contents.reference_frame;
    if (!contents.reference_frame.empty() && contents.reference_frame != frame) {
      source.obstacle.emplace(fmt::format("{} is given for {}, but an earlier file for {}", path.string(),
                                          contents.reference_frame, frame));
    }
    return ParticleFile(take(std::move(contents), source));
  });
  if (settings.units != "auto")
    source.notes.emplace_back("A scene has its own units, so those that were set are not used.");
  if (settings.n && std::cmp_not_equal(*settings.n, source.snapshot.size()))
    source.notes.emplace_back("This scene has its own number of bodies, so n is not used.");
}

void load_files(Source& source, std::span<const std::string> names, const SourceSettings& settings) {
  FileContents contents = read_snapshots(std::vector<fs::path>(names.begin(), names.end()), settings);
  source.format = contents.format;
  try {
    if (contents.centre) contents.orbits.empty() ? supply_centre(contents) : place_about_centre(contents);
  } catch (const Error& error) {
    throw error.within(source.name);
  }
  source.snapshot = take(std::move(contents), source);
  if (settings.n) source.notes.emplace_back("A file has its own number of bodies, so n is not used.");
}

// A bare word that names no file may be a misspelt scene.
void require_known(const std::string& name) {
  const fs::path path(name);
  if (path.has_parent_path() || path.has_extension()) return;
  for (const char* first_part : {"", ".0", ".0.hdf5"}) {
    std::error_code unreadable;
    if (fs::exists(name + first_part, unreadable)) return;
  }
  std::vector<std::string_view> scenes;
  for (const SceneInfo& scene : scene_table()) scenes.emplace_back(scene.name);
  throw UsageError(ErrorCode::UnknownName,
                   "no such file, and " + unknown_name_message("scene", name, scenes));
}

}  // namespace

Source load_source(const std::string& name, const SettingsText& overrides) {
  return load_sources({&name, 1}, overrides);
}

Source load_sources(std::span<const std::string> names, const SettingsText& overrides, WorkControl* control) {
  const SourceSettings settings = source_settings(overrides);
  const bool has_scene = std::ranges::any_of(names, is_scene);
  Source source{.name = fmt::to_string(fmt::join(names, ", ")),
                .origin = {{names.begin(), names.end()}, settings}};
  if (names.empty() || (has_scene && names.size() > 1)) {
    throw UsageError(
        fmt::format("give one scene or file, or several Horizons tables, not '{}'", source.name));
  }
  if (has_scene) {
    load_scene(source, settings);
  } else if (names.size() == 1 && is_png(names[0])) {
    source.format = "picture";
    open_picture(names[0], overrides, control, source);
  } else {
    std::ranges::for_each(names, require_known);
    load_files(source, names, settings);
  }

  const std::optional<Provenance> run = Provenance::stored_in(source.snapshot.restart);
  if (run && run->stage == Provenance::Stage::Unfinished)
    source.notes.emplace_back("This is a checkpoint of a run that had not reached its end.");

  SettingsText& stored = source.snapshot.settings;
  for (const auto& [key, reason] : find_conflicts(stored, overrides)) {
    source.notes.push_back(fmt::format("The stored {}, {}, is not used: {}.", key, stored.at(key), reason));
    stored.erase(key);
  }
  try {
    source.settings.set(source.snapshot.settings, source.snapshot.units);
  } catch (const UsageError& error) {
    throw error.within(source.name);
  }
  source.settings.set(overrides, source.snapshot.units);
  // No file can hold the gaps that a scene leaves.
  if (std::ranges::count(source.snapshot.softening, kUnstatedSoftening) > 0) {
    SimulationSettings automatic = source.settings.simulation;
    automatic.softening.reset();
    const Statistics system = measure_statistics(source.snapshot, automatic);
    source.snapshot.softening =
        system.survey->softenings(source.snapshot, default_softening(system, automatic).reading);
  }
  return source;
}

void require_runnable(const Source& source) {
  if (source.obstacle) throw Error(*source.obstacle);
}

}  // namespace orrery
