#pragma once

#include "core/vec3.hpp"

namespace orrery {

// The inverse square of the time in which a pair's pull changes, by falling or by passing. The softening is
// part of `distance2`, and `strength` is G times the mass of both.
ORRERY_HD inline double pair_rate2(double distance2, double speed2, double strength) {
  const double inverse = 1 / std::sqrt(distance2);
  return (speed2 + strength * inverse) * inverse * inverse;
}

}  // namespace orrery
