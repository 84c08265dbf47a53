#include "core/image.hpp"

#include <array>
#include <cmath>

#include "core/parallel.hpp"

namespace orrery {
namespace {

// The sRGB curve, both ways.
class Light {
 public:
  Light() {
    for (size_t code = 0; code < of_code_.size(); ++code) {
      const float value = static_cast<float>(code) / 255;
      of_code_[code] = value <= 0.04045F ? value / 12.92F : std::pow((value + 0.055F) / 1.055F, 2.4F);
    }
    uint8_t code = 0;
    for (size_t level = 0; level <= kLevels; ++level) {
      const float light = static_cast<float>(level) / kLevels;
      while (code < 255 && light > (of_code_[code] + of_code_[code + 1]) / 2) ++code;
      code_of_[level] = code;
    }
  }

  float of(uint8_t code) const { return of_code_[code]; }
  uint8_t code_of(float light) const { return code_of_[std::lrint(light * kLevels)]; }

 private:
  static constexpr size_t kLevels = 1 << 14;  // five between the two darkest codes

  std::array<float, 256> of_code_{};
  std::array<uint8_t, kLevels + 1> code_of_{};
};

}  // namespace

Image shrink(Image image, int factor) {
  if (factor == 1) return image;
  static const Light light;
  Image small{image.width / factor, image.height / factor};
  const size_t side = factor, row = size_t{3} * small.width, large_row = size_t{3} * image.width;
  small.pixels.resize(row * small.height);
  parallel_tasks(small.height, [&](size_t y) {
    for (size_t i = 0; i < row; ++i) {
      const uint8_t* corner = &image.pixels[y * side * large_row + i / 3 * 3 * side + i % 3];
      float sum = 0;
      for (size_t down = 0; down < side; ++down) {
        for (size_t across = 0; across < side; ++across)
          sum += light.of(corner[down * large_row + 3 * across]);
      }
      small.pixels[y * row + i] = light.code_of(sum / static_cast<float>(side * side));
    }
  });
  return small;
}

}  // namespace orrery
