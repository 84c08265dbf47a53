#pragma once

// Among softened bodies, a fast set of point masses goes to an integrator of high order in place of the half
// steps (Fujii et al. 2007). So planets beside a galaxy are followed as well as they are alone.

#include "sim/integrators/integrator.hpp"
#include "sim/planning/default_rules.hpp"

namespace orrery::leapfrog {

// `pair_steps` is how many of leapfrog's the fastest pair wants. It calls lose(loss) for each tracer that it
// cannot follow, and returns the work of the terms. It starts afresh, so a restart has nothing more to save.
template <class Exec, class Lose>
double hand_over(const System<Exec>& system, Particles<Exec>& bodies, size_t point_masses, double pair_steps,
                 double start, double end, const Lose& lose) {
  constexpr double kPairStepsInASpan = 2048;
  const InnerMethod method = inner_method(point_masses, system.plan.accuracy);
  Plan plan = system.plan;
  plan.integrator = method.integrator;
  plan.accuracy = method.accuracy;
  plan.settings.merge = false;
  plan.dt = std::ldexp(end - start, -std::max(std::ilogb(pair_steps / kPairStepsInASpan), 0));
  if (!Exec::kIsGpu) plan.solver_options.precision = Precision::Double;
  Clock clock{start};
  for (std::vector<Loss> losses;; losses.clear()) {
    const auto integrator = make_integrator<Exec>({system.exec, plan, system.forces, bodies, clock, losses});
    integrator->advance(std::numeric_limits<int64_t>::max(), end);
    std::ranges::for_each(losses, lose);
    if (!losses.empty()) continue;
    integrator->advance_copy(bodies, end);
    return clock.work;
  }
}

}  // namespace orrery::leapfrog
