#pragma once

// The physics behind each "auto" that is not an integrator's own. docs/physics.md gives the rules and their
// limits. Each reads the parts of the plan that the ones before it decide.

#include "sim/planning/plan.hpp"

namespace orrery {

Reasoned<Regime> regime_of(const Statistics& system, const SimulationSettings& settings);
Reasoned<double> default_softening(const Statistics& system, const Plan& plan);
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

// Zero if there is no pair.
double fastest_pair_time(const Statistics& system, const Plan& plan);

}  // namespace orrery
