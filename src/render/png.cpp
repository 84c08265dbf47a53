#include "render/png.hpp"

#include <png.h>

#include "core/error.hpp"
#include "io/atomic_file.hpp"

namespace orrery {

void write_png(const std::filesystem::path& path, const Image& image, bool overwrite) {
  png_image header{.version = PNG_IMAGE_VERSION,
                   .width = static_cast<png_uint_32>(image.width),
                   .height = static_cast<png_uint_32>(image.height),
                   .format = PNG_FORMAT_RGB};
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(header);
  std::string bytes(size, '\0');
  if (png_image_write_to_memory(&header, bytes.data(), &size, 0, image.pixels.data(), 0, nullptr) == 0) {
    throw Error(std::string("cannot make a PNG: ") + header.message);
  }
  write_file(path, std::string_view(bytes).substr(0, size), overwrite);
}

}  // namespace orrery
