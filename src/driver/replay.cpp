#include "driver/replay.hpp"

#include <fmt/format.h>

#include "driver/driver.hpp"
#include "io/png.hpp"

namespace orrery {
namespace {

// What is not stored is at its default, whatever the source asks for. Where to run is the opener's choice.
SettingsText replay_settings(SettingsText stored, const SettingsText& overrides) {
  SimulationSettings defaults;
  for (const Parameter& parameter : defaults.parameters()) stored.emplace(parameter.name, parameter.text());
  for (const char* key : {"device", "threads"}) {
    if (overrides.contains(key)) stored[key] = overrides.at(key);
  }
  return stored;
}

Snapshot advance_to(Source start, double time, WorkControl* control) {
  const double start_time = start.snapshot.time;
  if (time < start_time) throw Error(fmt::format("{} now starts after that moment", start.name));
  Driver driver(std::move(start.snapshot), start.settings.simulation);
  driver.set_control(control);
  driver.advance_to(time, Simulation::kAnySteps, [&] {
    if (control != nullptr && time > start_time)
      control->fraction_of_whole = static_cast<float>((driver.time() - start_time) / (time - start_time));
  });
  return driver.snapshot();
}

void replay(const StoredPicture& picture, const SettingsText& overrides, WorkControl* control,
            Source& source) {
  if (picture.origin.names.empty()) throw Error("it names no source");
  for (const std::string& name : picture.origin.names) {
    if (is_png(name)) throw Error(fmt::format("{} is a picture too", name));
  }
  Source start = load_sources(picture.origin.names, replay_settings(picture.settings, overrides));
  require_runnable(start);
  const std::string from = start.name;
  source.snapshot = advance_to(std::move(start), picture.time, control);
  source.snapshot.settings = picture.settings;
  if (digest_of(source.snapshot) == picture.digest) {
    source.notes.push_back(fmt::format("The picture's moment was replayed exactly from {}.", from));
    return;
  }
  const std::string cause = stored_device_model(source.snapshot.restart) != picture.device_model
                                ? "it was made on " + picture.device_model
                                : "its run was changed on the way, or the source or Orrery has changed since";
  source.notes.push_back(
      fmt::format("The picture's moment was replayed from {}, and is only approximate: {}.", from, cause));
}

}  // namespace

void open_picture(const std::filesystem::path& path, const SettingsText& overrides, WorkControl* control,
                  Source& source) {
  StoredPicture picture = read_picture(path);
  source.origin = picture.origin;
  if (picture.checkpoint) {
    source.snapshot = std::move(*picture.checkpoint);
    return;
  }
  try {
    replay(picture, overrides, control, source);
  } catch (const Error& error) {
    throw error.within(path.string() + ": it holds no bodies, and its replay failed");
  }
}

}  // namespace orrery
