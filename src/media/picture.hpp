#pragma once

// A picture carries its moment, so that it can be opened like any other source.

#include <filesystem>

#include "core/image.hpp"
#include "core/snapshot.hpp"
#include "core/source_settings.hpp"

namespace orrery {

// Past this, a picture holds only how to get to its moment.
inline constexpr size_t kMostBodiesInPicture = 20'000;

// What gives the same first state again.
struct Origin {
  std::vector<std::string> names;
  SourceSettings settings;
};

struct PictureMoment {
  Origin origin;
  Snapshot checkpoint;  // with the picture's settings and camera among its settings
};

// Any thread may call it.
void save_picture(const std::filesystem::path& path, const Image& image, const PictureMoment& moment,
                  bool overwrite);

struct StoredPicture {
  Origin origin;
  SettingsText settings;
  std::optional<Snapshot> checkpoint;  // empty if it has to be replayed from the origin

  // Of the moment, to tell whether a replay has reached the very same bits.
  double time = 0;
  std::string digest;
  std::string device_model;
};

StoredPicture read_picture(const std::filesystem::path& path);

std::string digest_of(const Snapshot& bodies);

}  // namespace orrery
