#pragma once

#include <filesystem>

#include "core/settings.hpp"

namespace orrery {

// The text of a scene file that opens `source` (a scene's name, a scene file or a particle file) with these
// settings and this camera, on whatever device its reader has. Its paths start from `folder`, where it is to
// be saved.
std::string scene_file_text(std::string_view source, const Settings& settings,
                            const std::filesystem::path& folder);

}  // namespace orrery
