#pragma once

#include "core/embedded_file.hpp"

namespace orrery {

std::span<const EmbeddedFile> font_files();

// The bytes of the TrueType font that the picture and the panels share.
inline std::string_view font_file() { return font_files().front().contents; }

}  // namespace orrery
