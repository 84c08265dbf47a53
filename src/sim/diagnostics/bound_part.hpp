#pragma once

#include "sim/planning/plan.hpp"

namespace orrery {

// A population's energies in its own frame, estimated from its sample.
struct BoundPart {
  BoundPart(const survey::Population& population, const Statistics& system, const Plan& plan);

  bool is_bound = false;  // by its own gravity
  double binding_energy = 0;
  double crossing_time = 0;
  // The share of its binding that the softening takes, if that puts it out of balance; otherwise 0.
  double lost_to_softening = 0;
};

}  // namespace orrery
