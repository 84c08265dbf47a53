#pragma once

#include <memory>
#include <optional>

#include "core/simulation_settings.hpp"
#include "sim/planning/survey/survey.hpp"

namespace orrery {

// Two bodies, of which the first has mass.
struct ClosePair {
  size_t first = 0;
  size_t second = 0;
  double separation = 0;
  double speed = 0;
  double mass = 0;    // of both
  double offset = 0;  // from the centre of mass
};

// All that measuring a system takes from the settings.
struct Measurement {
  bool seeks_close_pairs = false;  // even among very many bodies, where that takes a long sort
  bool sets_softening = true;
  std::string potential = "none";

  static Measurement suited_to(const SimulationSettings& settings);
  bool operator==(const Measurement&) const = default;
};

// What the defaults are chosen from. It is measured from the bodies as they are, and never saved.
struct Statistics {
  size_t count = 0;
  size_t massive_count = 0;
  double time = 0;
  Units units;
  double gravitational_constant = 1;
  double total_mass = 0;
  Vec3d center_of_mass{};
  double half_mass_radius = 0;  // of half of N, where a few bodies hold nearly all the mass
  double crossing_time = 0;
  Measurement measurement;
  std::shared_ptr<const survey::Survey> survey = std::make_shared<survey::Survey>();

  bool has_dominant_masses = false;
  bool has_radii = false;
  double effective_count = 0;  // of equal masses that would be as grainy

  // Of the bodies with mass, from a sample.
  double spacing = 0;            // between neighbours, where it is denser than for three bodies in four
  double typical_offset = 0;     // from the centre of mass
  double high_acceleration = 0;  // exceeded by one body in twenty
  double speed = 0;              // r.m.s., or what the depth of the potential will give, if that is more
  double virial_ratio = 1;

  // The time scale of a typical light body or tracer among the few heavy ones; 0 if there is none.
  double light_body_time = 0;
  // Some thousands of the bodies, on which the terms are tried. The heaviest is among them.
  std::vector<BodyState> sample;

  // Both are empty for a single body, and for many unless they are asked for.
  std::optional<ClosePair> closest_pair;
  std::optional<ClosePair> fastest_pair;  // of those with a heavy body or the closest, the quickest to change

  size_t tracer_count() const { return count - massive_count; }
  bool is_few() const { return massive_count <= kMostPointMasses; }
  double pair_count() const { return static_cast<double>(count) * static_cast<double>(massive_count + 1); }
};

Statistics measure_statistics(const Snapshot& snapshot, const SimulationSettings& settings = {});

// Fills in the closest and fastest pairs. Each of `heavy` is compared with every other body, and each of
// `light` with its neighbours among them.
void find_close_pairs(const Snapshot& snapshot, std::span<const uint32_t> heavy,
                      std::span<const uint32_t> light, Statistics& statistics);

}  // namespace orrery
