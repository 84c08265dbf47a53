#pragma once

#include <algorithm>

#include "sim/forces/force_solver.hpp"
#include "sim/forces/pair_law.hpp"

namespace orrery {

// Gravity at one point, with G = 1.
struct Field {
  Vec3d acceleration{};
  double potential = 0;
  double sum_of_sizes = 0;  // of the pulls that make up the acceleration
};

// The plain double-precision loop for one of the request's targets, over sources [begin, end). Everything
// else is judged by it.
ORRERY_HD inline Field exact_field(const ForceRequest& request, size_t target, size_t begin, size_t end) {
  const Sources& sources = request.sources;
  const Vec3d position = request.targets().position[target];
  const double own_length = request.target_softening().of(target);
  Field field;
  for (size_t j = begin; j < end; ++j) {
    if (j == target && !request.separate_targets) continue;
    const auto add = [&](const auto& pair) {
      if (pair.distance2 == 0) return;
      const Vec3d pull = pair.acceleration(sources.mass[j]);
      field.acceleration += pull;
      field.potential += pair.potential(sources.mass[j]);
      field.sum_of_sizes += norm(pull);
    };
    const Vec3d separation = sources.position[j] - position;
    const double length = std::max(own_length, request.source_softening().of(j));
    if (request.kernel == SofteningKernel::Plummer) {
      add(Pair<double, ExactDivision>(separation, length * length));
    } else {
      add(SoftenedPair(separation, length, request.kernel));
    }
  }
  return field;
}

}  // namespace orrery
