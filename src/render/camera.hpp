#pragma once

#include <array>
#include <optional>

#include "core/frame.hpp"
#include "core/view_settings.hpp"
#include "render/viewport.hpp"

namespace orrery {

// In pixels from the top left, and the distance along the line of sight.
struct ScreenPoint {
  double x = 0;
  double y = 0;
  double depth = 0;
};

// Looks at a target from a distance, with z up. Angles are in degrees, and all is in double precision.
struct Camera {
  Vec3d target{};
  double distance = 1;
  double azimuth = 0;
  double elevation = 30;
  double field_of_view = 35;

  // What the settings leave open is chosen to show the frame's bodies.
  static Camera from(const ViewSettings& view, const Frame& frame);
  void store(ViewSettings& view) const;

  void orbit(double round, double up);
  // Turns about the eye.
  void look(double round, double up);
  // Drags the picture by this many pixels.
  void pan(double right, double down, Viewport viewport);
  void zoom(double factor);
  // In multiples of the distance.
  void fly(double right, double up, double forward);
  // Moves to what the frame follows, if it follows anything.
  void track(const Frame& frame);

  // Right, up and forward.
  std::array<Vec3d, 3> axes() const;
  Vec3d eye() const;
  // The pixels that a length takes at a depth equal to it.
  double focal_length(Viewport viewport) const;
  // Empty for a point behind the eye.
  std::optional<ScreenPoint> project(Vec3d point, Viewport viewport) const;
  Vec3d unproject(double x, double y, double depth, Viewport viewport) const;

  bool operator==(const Camera&) const = default;
};

}  // namespace orrery
