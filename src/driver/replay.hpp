#pragma once

#include <filesystem>

#include "driver/source.hpp"

namespace orrery {

// Fills in the source's bodies, origin and notes from a picture. One that is too large to hold its bodies is
// replayed, which reports to `control`, if there is one.
void open_picture(const std::filesystem::path& path, const SettingsText& overrides, WorkControl* control,
                  Source& source);

}  // namespace orrery
