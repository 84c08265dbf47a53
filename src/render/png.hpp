#pragma once

#include <filesystem>

#include "render/image.hpp"

namespace orrery {

void write_png(const std::filesystem::path& path, const Image& image, bool overwrite);

}  // namespace orrery
