#pragma once

#include <array>
#include <optional>
#include <string>

#include "core/snapshot.hpp"

namespace orrery {

// Summed in double, in the snapshot's frame and units. If no body has mass, each counts as a unit mass.
struct Diagnostics {
  double time = 0;
  double mass = 0;
  double kinetic_energy = 0;
  double potential_energy = 0;  // with the same softening as the forces, and in the fixed potential
  Vec3d center_of_mass{};
  Vec3d momentum{};
  Vec3d angular_momentum{};
  // With a fixed potential: the bodies' energy in each other's field, plus the sum of x . F from that one.
  std::optional<double> virial_about_origin;

  double energy() const { return kinetic_energy + potential_energy; }

  // 2K / |U|, with K about the centre of mass unless there is a fixed potential: 1 in equilibrium.
  double virial_ratio() const {
    if (potential_energy == 0 || virial_about_origin == 0) return 0;
    if (virial_about_origin) return 2 * kinetic_energy / -*virial_about_origin;
    return (2 * kinetic_energy - norm2(momentum) / mass) / -potential_energy;
  }
};

inline constexpr std::array<double, 3> kLagrangianFractions{0.1, 0.5, 0.9};

// How well a run has kept what it should.
struct Health {
  Diagnostics now;
  // Relative, and net of what damping, mergers, edits and changes of the force law did. What a fixed
  // potential does not conserve is left out.
  double energy_error = 0;
  double momentum_error = 0;
  double angular_momentum_error = 0;
  std::array<double, 3> lagrangian_radii{};  // about the centre of the inner half, for kLagrangianFractions

  // The energy that each has taken away.
  double damped_energy = 0;
  double merged_energy = 0;
  double edited_energy = 0;  // by edits and changes of the force law

  bool accurate = true;
  std::string verdict;
  SettingsText cure;  // the settings that would mend it; empty if all is well
};

}  // namespace orrery
