#pragma once

// The physics behind each "auto" that is not an integrator's own. docs/physics.md gives the rules and their
// limits. Each reads the parts of the plan that the ones before it decide.

#include "sim/planning/plan.hpp"

namespace orrery {

struct DefaultSoftening {
  double length = 0;  // of all bodies, or the usual one
  bool is_own = false;
  survey::Reading reading{};
  std::string text;
  std::string reason;
};

// Up to this many point masses among softened bodies are followed pair by pair.
inline constexpr size_t kMostPaired = 4096;

// For an `accuracy` of the softened bodies' integrator.
InnerMethod inner_method(size_t point_masses, double accuracy);

// The tide of the softened bodies across an orbit, as a share of its host's pull.
double tide_of_crowds(const Statistics& system, const survey::SampledOrbit& orbit);

DefaultSoftening default_softening(const Statistics& system, const SimulationSettings& settings);
Reasoned<Regime> regime_of(const Statistics& system, const SimulationSettings& settings);
Reasoned<double> default_merge_radius(const Statistics& system);
// Whatever the device, the solver and the integrator can do.
Reasoned<Precision> default_precision(const Statistics& system, const Plan& plan);

// For the integrators' rules: the shortest of the steps offered.
struct ShortestStep : Reasoned<double> {
  void offer(double step, std::string_view why = {}) {
    if (!(step > 0 && step < value)) return;
    value = step;
    reason = why;
  }
};

// Whether there are planets, moons or the like.
bool has_satellites(const Statistics& system);
// For one radian of the fastest orbit among them; 0 if there is none.
double fastest_satellite_time(const Statistics& system);

// Zero if there is no pair.
double fastest_pair_time(const Statistics& system, const Plan& plan);

}  // namespace orrery
