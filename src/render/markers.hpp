#pragma once

#include <deque>
#include <map>

#include "render/overlay.hpp"
#include "render/shot.hpp"

namespace orrery {

// The few bodies that are drawn one by one: lit spheres with trails and names. They are placed in double
// precision, so that a planet at its own size is steady.
class Markers {
 public:
  // Extends the trails.
  void observe(const Frame& frame);
  void forget() { trails_.clear(); }

  void draw(const Shot& shot, Overlay& overlay) const;

 private:
  struct TrailPoint {
    Vec3d position;
    double turned;  // the angle that the path has turned through since it began
  };

  struct Trail {
    std::deque<TrailPoint> points;
    Vec3d position{};
    Vec3d velocity{};

    void extend(const FrameMarker& marker, double elapsed);
  };

  void draw_trail(const Shot& shot, const FrameMarker& marker, Overlay& overlay) const;

  std::map<size_t, Trail> trails_;
  double time_ = 0;
  size_t count_ = 0;
};

}  // namespace orrery
