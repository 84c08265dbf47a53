#pragma once

#include <array>

#include "core/settings.hpp"
#include "render/headless_context.hpp"
#include "render/renderer.hpp"
#include "sim/simulation.hpp"

namespace orrery::test {

inline constexpr Viewport kPicture{320, 200};

// Draws a simulation. The view starts with no captions and no sky, so that all light is the bodies'.
class Easel {
 public:
  explicit Easel(Snapshot snapshot, const std::string& device = "cpu");

  Image draw(Viewport size = kPicture);

  Settings settings;
  Simulation simulation;
  Frame frame;
  Camera camera;  // as last drawn
  Renderer& renderer;
};

Snapshot scene(const std::string& name, int64_t count);

// Mean red, green and blue, from 0 to 255, within `reach` pixels of a point.
std::array<double, 3> color_near(const Image& image, ScreenPoint point, int reach);
double brightness_near(const Image& image, ScreenPoint point, int reach);
double mean_brightness(const Image& image);
double mean_difference(const Image& a, const Image& b);

}  // namespace orrery::test
