#include "core/view_settings.hpp"

namespace orrery {

std::vector<Parameter> ViewSettings::parameters() {
  return {
      {.name = "exposure", .help = "Brightness, in stops", .field = &exposure, .min = -10, .max = 10},
      {.name = "point_size",
       .help = "Size of each body's light",
       .field = &point_size,
       .min = 0.1,
       .max = 10},
      {.name = "camera_distance",
       .help = "Distance from the camera to the point that it looks at",
       .field = &camera_distance,
       .dimension = Dimension::Length,
       .min = kAboveZero},
      {.name = "camera_azimuth", .help = "Angle round the z axis, in degrees", .field = &camera_azimuth},
      {.name = "camera_elevation",
       .help = "Angle above the x-y plane, in degrees",
       .field = &camera_elevation,
       .min = -90,
       .max = 90},
  };
}

}  // namespace orrery
