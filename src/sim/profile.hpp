#pragma once

#include <optional>
#include <string>

#include "core/snapshot.hpp"

namespace orrery {

// What the defaults are chosen from. Measured once, when the bodies are loaded.
struct Profile {
  size_t count = 0;
  double gravitational_constant = 1;
  double total_mass = 0;
  Vec3d center_of_mass{};
  double half_mass_radius = 0;
  double crossing_time = 0;
  std::optional<double> stated_softening;  // the mass-weighted mean of the bodies' own
};

Profile measure_profile(const Snapshot& snapshot);

}  // namespace orrery
