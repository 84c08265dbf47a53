#include "media/picture.hpp"

#include <fmt/format.h>

#include <bit>
#include <fstream>

#include "core/random.hpp"
#include "core/settings.hpp"
#include "io/atomic_file.hpp"
#include "io/formats.hpp"
#include "io/png.hpp"
#include "scenes/scene_table.hpp"

namespace orrery {
namespace {

namespace fs = std::filesystem;

// Keys of the PNG's texts.
constexpr std::string_view kSetting = "orrery setting ";
constexpr const char* kTime = "orrery time";
constexpr const char* kDigest = "orrery digest";
constexpr const char* kDevice = "orrery device";
std::string source_key(size_t index) { return fmt::format("orrery source {}", index + 1); }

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

}  // namespace

std::string digest_of(const Snapshot& bodies) {
  uint64_t digest = bodies.size();
  for (const Vec3d& position : bodies.position) {
    for (int axis = 0; axis < 3; ++axis)
      digest = Random(digest, std::bit_cast<uint64_t>(position[axis])).bits();
  }
  return fmt::format("{:016x}", digest);
}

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

StoredPicture read_picture(const fs::path& path) {
  const PngExtras extras = read_png_extras(path);
  if (!extras.texts.contains(kTime)) {
    throw Error(fmt::format(
        "{}: this picture carries no scene. Orrery did not save it, or another program has saved it since",
        path.string()));
  }
  const auto text = [&](const char* key) {
    return extras.texts.contains(key) ? extras.texts.at(key) : "unknown";
  };
  StoredPicture picture{.digest = text(kDigest), .device_model = text(kDevice)};
  for (const auto& [key, value] : extras.texts) {
    if (key.starts_with(kSetting)) picture.settings[key.substr(kSetting.size())] = value;
  }
  for (size_t i = 0; extras.texts.contains(source_key(i)); ++i)
    picture.origin.names.push_back(locate(extras.texts.at(source_key(i)), path));
  try {
    picture.time = parse_quantity(text(kTime), Dimension::None, {});
    for (const Parameter& parameter : picture.origin.settings.parameters()) {
      if (const auto stored = picture.settings.find(parameter.name); stored != picture.settings.end())
        parameter.set(stored->second, {});
    }
    if (!extras.attachment.empty()) picture.checkpoint = unpack(extras.attachment);
  } catch (const Error& error) {
    throw error.within(path.string() +
                       (extras.attachment.empty() ? ": its texts are damaged" : ": its bodies are damaged"));
  }
  return picture;
}

}  // namespace orrery
