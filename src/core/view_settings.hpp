#pragma once

#include "core/parameter.hpp"

namespace orrery {

// How bodies are drawn. Nothing here changes their motion.
struct ViewSettings {
  double exposure = 0;
  double point_size = 1;
  double bloom = 1;
  double dust = 1;
  bool sky = true;
  std::string color = "natural";
  std::string dark_matter = "auto";
  bool trails = true;
  bool labels = true;
  bool captions = true;

  std::string follow = "none";
  std::optional<double> camera_distance;
  double camera_azimuth = 0;
  double camera_elevation = 30;
  std::optional<double> camera_x, camera_y, camera_z;
  double field_of_view = 35;

  std::optional<double> pace;
  std::string hand_over = "auto";

  std::vector<Parameter> parameters();
  bool operator==(const ViewSettings&) const = default;
};

}  // namespace orrery
