#pragma once

#include "core/frame.hpp"

namespace orrery {

struct PathPoint {
  Vec3d position;
  double strength;  // 1 at the body
};

// One turn of the ellipse that a planet or an asteroid is on, from the body backward. Unlike a recorded path,
// it is there from the first frame, and stays smooth when a whole orbit passes between two. It is empty for
// other kinds, and for a body that is bound to no heavier one.
std::vector<PathPoint> orbit_behind(const Frame& frame, const FrameMarker& marker);

}  // namespace orrery
