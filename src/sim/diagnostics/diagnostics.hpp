#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/snapshot.hpp"

namespace orrery {

// Summed in double, in the snapshot's frame and units. If no body has mass, each counts as a unit mass.
struct Diagnostics {
  double time = 0;
  double mass = 0;
  double kinetic_energy = 0;
  double potential_energy = 0;  // with the same softening as the forces, and in the potentials
  Vec3d center_of_mass{};
  Vec3d momentum{};
  Vec3d angular_momentum{};
  // With potentials: the bodies' energy in each other's field, plus the sum of x . F about each one's centre.
  std::optional<double> external_virial;
  Vec3d frame_velocity{};  // of those potentials

  double energy() const { return kinetic_energy + potential_energy; }

  double kinetic_energy_in(Vec3d frame) const {
    return kinetic_energy - dot(momentum, frame) + mass * norm2(frame) / 2;
  }

  // 2K / |U|, with K about the centre of mass, or about the potentials if there are any: 1 in equilibrium.
  double virial_ratio() const {
    const double virial = external_virial.value_or(potential_energy);
    return virial == 0 ? 0
                       : 2 * kinetic_energy_in(external_virial ? frame_velocity : momentum / mass) / -virial;
  }
};

// One body absorbed by another, with both as they were just before. Rows are among the Labels, until those
// are next pruned.
struct MergerEvent {
  double time;
  uint32_t row;
  uint32_t survivor_row;
  double mass;
  double survivor_mass;
  double relative_speed;

  bool operator==(const MergerEvent&) const = default;
};

// What mergers add. They keep the mass, the momentum and the centre of mass.
struct MergerChange {
  double energy = 0;
  Vec3d angular_momentum{};
  std::vector<MergerEvent> events;  // in the same order on every run. A survivor may be absorbed further on
};

inline constexpr std::array<double, 3> kLagrangianFractions{0.1, 0.5, 0.9};

// How well a run has kept what it should.
struct Health {
  Diagnostics now;
  // Relative, and net of what the terms, mergers, edits and changes of the force law did. What the terms do
  // not conserve is left out.
  double energy_error = 0;
  double momentum_error = 0;
  double angular_momentum_error = 0;
  std::array<double, 3> lagrangian_radii{};  // about the centre of the inner half, for kLagrangianFractions

  double work = 0;  // the energy that drag and moving potentials have given

  // The energy that each has taken away.
  double merged_energy = 0;
  double edited_energy = 0;  // by edits and changes of the force law

  bool accurate = true;
  std::string verdict;
  SettingsText cure;  // the settings that would mend it; empty if all is well
};

}  // namespace orrery
