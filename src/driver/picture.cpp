#include "driver/picture.hpp"

#include <fmt/format.h>

#include <bit>
#include <fstream>

#include "core/random.hpp"
#include "io/atomic_file.hpp"
#include "io/formats.hpp"
#include "io/png.hpp"
#include "scenes/scene_table.hpp"
#include "sim/simulation.hpp"
#include "sim/state/checkpoint.hpp"

namespace orrery {
namespace {

namespace fs = std::filesystem;

// Keys of the PNG's texts.
constexpr std::string_view kSetting = "orrery setting ";
constexpr const char* kTime = "orrery time";
constexpr const char* kDigest = "orrery digest";
constexpr const char* kDevice = "orrery device";
std::string source_key(size_t index) { return fmt::format("orrery source {}", index + 1); }

constexpr double kPairsBetweenReports = 0x1p28;

std::string digest_of(const Snapshot& bodies) {
  uint64_t digest = bodies.size();
  for (const Vec3d& position : bodies.position) {
    for (int axis = 0; axis < 3; ++axis)
      digest = Random(digest, std::bit_cast<uint64_t>(position[axis])).bits();
  }
  return fmt::format("{:016x}", digest);
}

// HDF5 reads and writes by name. This file is removed with the object, since it is never committed.
AtomicFile scratch_checkpoint() { return {fs::temp_directory_path() / "orrery-picture.hdf5", true}; }

std::string pack(const Snapshot& checkpoint) {
  const AtomicFile scratch = scratch_checkpoint();
  write_snapshot(scratch.temporary_path(), checkpoint, true);
  std::ifstream file(scratch.temporary_path(), std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

Snapshot unpack(std::string_view bytes) {
  const AtomicFile scratch = scratch_checkpoint();
  write_file(scratch.temporary_path(), bytes, true);
  return read_snapshot(scratch.temporary_path()).snapshot;
}

bool is_built_in(const std::string& name) { return is_scene(name) && !fs::path(name).has_extension(); }

fs::path folder_of(const fs::path& picture) { return fs::absolute(picture).parent_path(); }

// Where it was when the picture was saved, or else beside the picture.
std::string locate(const std::string& name, const fs::path& picture) {
  if (is_built_in(name)) return name;
  const fs::path was = (folder_of(picture) / name).lexically_normal();
  const fs::path beside = folder_of(picture) / was.filename();
  std::error_code unreadable;
  return (!fs::exists(was, unreadable) && fs::exists(beside, unreadable) ? beside : was).string();
}

Snapshot advance_to(Source start, double time, WorkControl* control) {
  const double start_time = start.snapshot.time;
  if (time < start_time) throw Error(fmt::format("{} now starts after that moment", start.name));
  Simulation simulation(std::move(start.snapshot), start.settings.simulation);
  simulation.set_control(control);
  const auto count = static_cast<double>(simulation.size());
  const auto batch = static_cast<int64_t>(std::max(1.0, kPairsBetweenReports / (count * count)));
  while (simulation.advance(batch, time) == batch) {
    if (control != nullptr)
      control->fraction_of_whole = static_cast<float>((simulation.time() - start_time) / (time - start_time));
  }
  return simulation.snapshot(time);
}

// What is not stored is at its default, whatever the source asks for. Where to run is the opener's choice.
SettingsText replay_settings(SettingsText stored, const SettingsText& overrides) {
  SimulationSettings defaults;
  for (const Parameter& parameter : defaults.parameters()) stored.emplace(parameter.name, parameter.text());
  for (const char* key : {"device", "threads"}) {
    if (overrides.contains(key)) stored[key] = overrides.at(key);
  }
  return stored;
}

void replay(const PngExtras& extras, const SettingsText& settings, WorkControl* control, Source& source) {
  if (source.origin.names.empty()) throw Error("it names no source");
  for (const std::string& name : source.origin.names) {
    if (is_png(name)) throw Error(fmt::format("{} is a picture too", name));
  }
  Source start = load_sources(source.origin.names, settings);
  require_runnable(start);
  const std::string from = start.name;
  source.snapshot =
      advance_to(std::move(start), parse_quantity(extras.texts.at(kTime), Dimension::None, {}), control);

  const auto text = [&](const char* key) {
    return extras.texts.contains(key) ? extras.texts.at(key) : "unknown";
  };
  if (digest_of(source.snapshot) == text(kDigest)) {
    source.notes.push_back(fmt::format("The picture's moment was replayed exactly from {}.", from));
    return;
  }
  const std::string cause = stored_device_model(source.snapshot.restart) != text(kDevice)
                                ? "it was made on " + text(kDevice)
                                : "its run was changed on the way, or the source or Orrery has changed since";
  source.notes.push_back(
      fmt::format("The picture's moment was replayed from {}, and is only approximate: {}.", from, cause));
}

}  // namespace

void save_picture(const fs::path& path, const Image& image, const PictureMoment& moment, bool overwrite) {
  const Snapshot& bodies = moment.checkpoint;
  PngExtras extras{.texts = {{"Software", "Orrery"},
                             {kTime, fmt::to_string(bodies.time)},
                             {kDigest, digest_of(bodies)},
                             {kDevice, stored_device_model(bodies.restart)}}};
  for (size_t i = 0; i < moment.origin.names.size(); ++i) {
    // From the picture's own folder, so that a shared picture does not tell where its maker keeps things.
    const std::string& name = moment.origin.names[i];
    extras.texts[source_key(i)] =
        is_built_in(name) ? name : ("." / fs::proximate(name, folder_of(path))).generic_string();
  }
  SettingsText settings = changed_settings(moment.origin.settings);
  settings.insert(bodies.settings.begin(), bodies.settings.end());
  for (const auto& [key, value] : settings) extras.texts[std::string(kSetting) + key] = value;
  if (bodies.size() <= kMostBodiesInPicture) extras.attachment = pack(bodies);
  write_png(path, image, overwrite, extras);
}

void open_picture(const fs::path& path, const SettingsText& overrides, WorkControl* control, Source& source) {
  const PngExtras extras = read_png_extras(path);
  if (!extras.texts.contains(kTime)) {
    throw Error(fmt::format(
        "{}: this picture carries no scene. Orrery did not save it, or another program has saved it since",
        path.string()));
  }
  SettingsText settings;
  for (const auto& [key, value] : extras.texts) {
    if (key.starts_with(kSetting)) settings[key.substr(kSetting.size())] = value;
  }
  source.origin = {};
  for (size_t i = 0; extras.texts.contains(source_key(i)); ++i) {
    source.origin.names.push_back(locate(extras.texts.at(source_key(i)), path));
  }
  try {
    for (const Parameter& parameter : source.origin.settings.parameters()) {
      if (const auto stored = settings.find(parameter.name); stored != settings.end())
        parameter.set(stored->second, {});
    }
    if (!extras.attachment.empty()) {
      source.snapshot = unpack(extras.attachment);
      return;
    }
    replay(extras, replay_settings(settings, overrides), control, source);
    source.snapshot.settings = settings;
  } catch (const Error& error) {
    const char* step =
        extras.attachment.empty() ? "it holds no bodies, and its replay failed" : "its bodies are damaged";
    throw Error(fmt::format("{}: {}: {}", path.string(), step, error.what()));
  }
}

}  // namespace orrery
