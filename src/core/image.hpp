#pragma once

#include <cstdint>
#include <vector>

namespace orrery {

struct Image {
  int width = 0;
  int height = 0;
  std::vector<uint8_t> pixels;  // sRGB, three bytes each, with the top row first
};

// Averages the light of each square of `factor` pixels a side.
Image shrink(Image image, int factor);

}  // namespace orrery
