#pragma once

#include "sim/forces/force_solver.hpp"

namespace orrery {

// Gravity at one point, with G = 1.
struct Field {
  Vec3d acceleration{};
  double potential = 0;
};

inline constexpr size_t kNoSource = ~size_t{0};

// The plain double-precision loop over sources [begin, end), less `self`. Everything else is judged by it.
ORRERY_HD inline Field exact_field(Vec3d target, const Sources& sources, size_t begin, size_t end,
                                   size_t self, double softening) {
  Field field;
  for (size_t j = begin; j < end; ++j) {
    const Vec3d separation = sources.position[j] - target;
    const double distance2 = norm2(separation) + softening * softening;
    if (j == self || distance2 == 0) continue;
    const double depth = sources.mass[j] / std::sqrt(distance2);
    field.acceleration += separation * (depth / distance2);
    field.potential -= depth;
  }
  return field;
}

}  // namespace orrery
