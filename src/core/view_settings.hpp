#pragma once

#include "core/parameter.hpp"

namespace orrery {

// How bodies are drawn. Nothing here changes their motion.
struct ViewSettings {
  double exposure = 0;
  double point_size = 1;

  std::optional<double> camera_distance;
  double camera_azimuth = 0;
  double camera_elevation = 30;

  std::vector<Parameter> parameters();
  bool operator==(const ViewSettings&) const = default;
};

}  // namespace orrery
