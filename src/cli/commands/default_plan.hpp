#pragma once

#include "sim/planning/plan.hpp"

namespace orrery::cli {

// Of this plan, the integrator and the softening are those that the bodies get when no solver is named.
inline Plan plan_for_any_solver(const Statistics& statistics, const SimulationSettings& asked) {
  return choose_plan(statistics,
                     {.device = "cpu", .integrator = asked.integrator, .softening = asked.softening});
}

}  // namespace orrery::cli
