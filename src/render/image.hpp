#pragma once

#include <cstdint>
#include <vector>

#include "render/viewport.hpp"

namespace orrery {

// Three sRGB bytes for each pixel, from the top left.
struct Image {
  int width = 0;
  int height = 0;
  std::vector<uint8_t> pixels;
};

Image read_framebuffer(unsigned framebuffer, Viewport size);

}  // namespace orrery
