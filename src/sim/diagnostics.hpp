#pragma once

#include <string>

#include "core/snapshot.hpp"

namespace orrery {

// Summed in double, in the snapshot's frame and units.
struct Diagnostics {
  double time = 0;
  double mass = 0;
  double kinetic_energy = 0;
  double potential_energy = 0;  // with the same softening as the forces
  Vec3d center_of_mass{};
  Vec3d momentum{};
  Vec3d angular_momentum{};

  double energy() const { return kinetic_energy + potential_energy; }

  // 2K / |U|, with K about the centre of mass: 1 in equilibrium.
  double virial_ratio() const {
    if (potential_energy == 0) return 0;
    return (2 * kinetic_energy - norm2(momentum) / mass) / -potential_energy;
  }
};

// How well a run has kept what it should.
struct Health {
  Diagnostics now;
  double energy_error = 0;  // relative, as are the next two
  double momentum_error = 0;
  double angular_momentum_error = 0;
  std::string verdict;
  SettingsText cure;  // the settings that would mend it; empty if all is well
};

Health assess(const Diagnostics& start, const Diagnostics& now);

}  // namespace orrery
