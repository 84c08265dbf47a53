#pragma once

// The physics behind each "auto". docs/physics.md gives the rules and their limits.

#include "sim/planning/plan.hpp"

namespace orrery {

template <class T>
struct Reasoned {
  T value;
  std::string reason;
};

inline constexpr double kRadauAccuracy = 0.2;
// A tracer's method is of lower order than that of the masses, so its steps are this much shorter.
inline constexpr double kTracerStepShare = 0.3;

Reasoned<std::string_view> default_integrator(const Statistics& statistics,
                                              const SimulationSettings& settings);

// Each of these reads the parts of the plan that the ones before it decide.
Reasoned<double> default_softening(const Statistics& statistics, const Plan& plan);
Reasoned<double> default_accuracy(const Statistics& statistics, const Plan& plan);
Reasoned<double> default_step(const Statistics& statistics, const Plan& plan);
Reasoned<double> default_merge_radius(const Statistics& statistics);
bool fills_a_gpu(const Statistics& statistics, const Plan& plan);
Reasoned<Precision> default_precision(const Statistics& statistics, const Plan& plan);

// Whether radau moves the tracers apart from the bodies with mass.
inline bool is_a_swarm(size_t count, size_t massive_count) {
  return count > kMostPointMasses && massive_count < count;
}

}  // namespace orrery
