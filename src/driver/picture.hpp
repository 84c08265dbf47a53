#pragma once

// A picture carries its moment, so that it can be opened like any other source.

#include <filesystem>

#include "core/image.hpp"
#include "driver/source.hpp"

namespace orrery {

// Past this, a picture holds only how to get to its moment.
inline constexpr size_t kMostBodiesInPicture = 20'000;

struct PictureMoment {
  Origin origin;
  Snapshot checkpoint;  // with the picture's settings and camera among its settings
};

// Any thread may call it.
void save_picture(const std::filesystem::path& path, const Image& image, const PictureMoment& moment,
                  bool overwrite);

// Fills in the source's bodies, origin and notes. A replay reports to `control`, if there is one.
void open_picture(const std::filesystem::path& path, const SettingsText& overrides, WorkControl* control,
                  Source& source);

}  // namespace orrery
