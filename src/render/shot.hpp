#pragma once

#include "render/camera.hpp"

namespace orrery {

// The order of ViewSettings::color's choices, and of the constants in shaders/common.glsl.
enum class Coloring { Natural, Kind, Galaxy, Speed, Mass, Density };

// Everything that one picture is made from.
struct Shot {
  const Frame& frame;
  const Camera& camera;
  const ViewSettings& view;
  Viewport viewport;
  Margins margins;
  int supersample = 1;

  Coloring coloring() const;
  bool shows_dark_matter() const;
  // As against a cluster or planets, in which each body is one object.
  bool shows_galaxies() const;
  size_t visible_count() const {
    return frame.count - (shows_dark_matter() ? 0 : frame.count_of(Kind::Dark));
  }
  // The values at the two ends of the colour map.
  std::array<double, 2> color_range() const;
  // Sizes on the screen are chosen for 1080 rows, and multiplied by this.
  double pixel_scale() const;
};

}  // namespace orrery
