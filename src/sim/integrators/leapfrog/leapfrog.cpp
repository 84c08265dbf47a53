// Leapfrog's row of the table, with its defaults and its advice. docs/physics.md gives the rules' limits.

#include "sim/integrators/leapfrog/leapfrog.hpp"

#include <fmt/format.h>

#include "exec/cpu_exec.hpp"
#include "sim/planning/default_rules.hpp"

namespace orrery {
namespace {

// A pair that falls almost straight is followed only part of the way, or the step would be useless.
double pericenter_time(const Statistics& system, const Plan& plan) {
  if (!system.fastest_pair) return 0;
  const ClosePair& pair = *system.fastest_pair;
  const double distance = std::hypot(std::max(pair.pericenter, pair.separation / 500), plan.softening);
  return distance * std::sqrt(distance / (system.gravitational_constant * pair.mass));
}

class Rules final : public IntegratorRules {
 public:
  Reasoned<double> step(const Statistics& system, const Plan& plan) const override {
    ShortestStep step{{system.crossing_time / 100, "from the crossing time"}};
    step.offer(plan.terms.orbital_time(system.sample, system.time) / 8,
               "to follow orbits in the fixed potential");
    step.offer(0.05 / plan.terms.strongest_drag(system.sample, system.time),
               "to follow the damping or friction");
    if (system.is_few() || (system.has_dominant_masses && plan.softening == 0)) {
      step.offer(fastest_pair_time(system, plan) / 100, "a hundredth of the fastest pair's time scale");
      step.offer(pericenter_time(system, plan) / 100,
                 "to follow the fastest pair through its closest approach");
      step.offer(system.light_body_time / 20, "to follow a typical orbit");
      return step;
    }
    const double length = plan.softening > 0 ? plan.softening : system.spacing / 10;
    // A cold system shrinks until it is hot, or until its graininess stops it.
    const double deepest = std::max(1.0, std::cbrt(system.effective_count) / 3);
    const double shrinkage = std::clamp(0.5 / system.virial_ratio, 1.0, deepest);
    const std::string_view when = shrinkage > 2 ? ", once this cold system has collapsed" : "";
    step.offer(0.22 * std::sqrt(length / system.high_acceleration) / shrinkage,
               fmt::format("from the softening and the strongest accelerations{}", when));
    // Badly followed encounters heat a system in proportion to 1 / N.
    const double leniency = std::max(1.0, std::sqrt(system.effective_count / 5e4));
    step.offer(0.6 * leniency * length / (system.speed * std::sqrt(shrinkage)),
               fmt::format("to follow bodies that pass each other within the softening{}", when));
    step.offer(0.3 * length * std::sqrt(length / (system.gravitational_constant * system.heaviest_mass)),
               "to follow orbits round the heaviest body");
    // In equilibrium the errors of bodies on their way in and out cancel. Far from it they do not.
    step.value /= 1 + 2.5 * std::clamp(std::abs(system.virial_ratio - 1) - 0.25, 0.0, 0.75);
    return step;
  }

  bool fills_a_gpu(const Statistics& system) const override { return system.pair_count() >= square(512.0); }
  double tolerance(const Statistics& /*system*/) const override { return 1e-3; }

  Advice blame(const Statistics& system, const Plan& plan, double error) const override {
    if (!system.is_few() && plan.softening > 0) {
      return {
          "the step is too long for the densest part",
          {{"dt", shortened(plan.dt, step(system, plan).value, *plan.integrator, tolerance(system), error)}}};
    }
    const std::string verdict = system.massive_count > 1 || !plan.terms.has_potentials()
                                    ? "the step is too long for the closest pair"
                                    : "the step is too long for the fastest orbit";
    const IntegratorInfo& suited = integrator_for(regime_of(system, {.softening = 0}).value);
    if (&suited == plan.integrator) return {verdict, {{"softening", "auto"}, {"dt", "auto"}}};
    return {verdict, {{"integrator", std::string(suited.name)}, {"dt", "auto"}}};
  }
};

}  // namespace

IntegratorFactory<CudaExec> make_cuda_leapfrog;

IntegratorInfo leapfrog_info() {
  static const Rules kRules;
  return {.name = "leapfrog",
          .description = "Kick-drift-kick with one fixed step, for galaxies",
          .order = 2,
          .default_for = Regime::Collisionless,
          .rules = &kRules,
          .on_cpu = construct<Leapfrog, CpuExec>,
          .on_gpu = if_cuda(make_cuda_leapfrog)};
}

}  // namespace orrery
