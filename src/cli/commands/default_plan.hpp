#pragma once

#include "engine/source.hpp"
#include "sim/plan.hpp"

namespace orrery::cli {

// Of this plan, the integrator and the softening are those that the bodies get when no solver is named.
inline Plan plan_for_any_solver(const Source& source) {
  const SimulationSettings& asked = source.settings.simulation;
  return choose_plan(measure_profile(source.snapshot),
                     {.device = "cpu", .integrator = asked.integrator, .softening = asked.softening});
}

}  // namespace orrery::cli
