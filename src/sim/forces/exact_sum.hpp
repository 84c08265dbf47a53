#pragma once

#include "sim/forces/force_solver.hpp"
#include "sim/forces/pair_law.hpp"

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
    const Pair<double, ExactDivision> pair(target, sources.position[j], softening * softening);
    if (j == self || pair.distance2 == 0) continue;
    field.acceleration += pair.acceleration(sources.mass[j]);
    field.potential += pair.potential(sources.mass[j]);
  }
  return field;
}

}  // namespace orrery
