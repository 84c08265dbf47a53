#include "render/image.hpp"

#include <algorithm>

#include "render/gl.hpp"

namespace orrery {

Image read_framebuffer(unsigned framebuffer, Viewport size) {
  const ptrdiff_t row = 3 * ptrdiff_t{size.width};
  Image image{size.width, size.height, std::vector<uint8_t>(row * size.height)};
  glBindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer);
  glPixelStorei(GL_PACK_ALIGNMENT, 1);
  glReadPixels(0, 0, size.width, size.height, GL_RGB, GL_UNSIGNED_BYTE, image.pixels.data());
  check_gl("reading a picture");
  for (int y = 0; y < size.height / 2; ++y) {
    const auto top = image.pixels.begin() + y * row;
    std::swap_ranges(top, top + row, image.pixels.end() - (y + 1) * row);
  }
  return image;
}

}  // namespace orrery
