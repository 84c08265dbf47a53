#pragma once

#include <cmath>
#include <optional>

#include "core/snapshot.hpp"

namespace orrery {

// The mass-weighted mean of the bodies' own softenings; empty if they have none.
inline std::optional<double> mean_softening(const Snapshot& snapshot) {
  double mass = 0;
  double sum = 0;
  for (size_t i = 0; i < snapshot.softening.size(); ++i) {
    mass += snapshot.mass[i];
    sum += snapshot.mass[i] * snapshot.softening[i];
  }
  return sum > 0 && std::isfinite(sum) ? std::optional(sum / mass) : std::nullopt;
}

}  // namespace orrery
