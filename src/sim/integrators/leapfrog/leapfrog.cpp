// Leapfrog's row of the table, with its defaults and its advice. docs/physics.md gives the rules' limits.

#include "sim/integrators/leapfrog/leapfrog.hpp"

#include <fmt/format.h>

#include "exec/cpu_exec.hpp"
#include "sim/planning/default_rules.hpp"

namespace orrery {
namespace {

constexpr double kUsualAccuracy = 0.3;

class Rules final : public IntegratorRules {
 public:
  Reasoned<double> accuracy(const Statistics& /*system*/, const Plan& plan) const override {
    if (plan.settings.dt) return {};
    return {kUsualAccuracy, "each body halves the step as often as it needs"};
  }

  Reasoned<double> step(const Statistics& system, const Plan& plan) const override {
    Reasoned<double> step = usual_step(system, plan);
    if (plan.accuracy > 0) step.value *= plan.accuracy / kUsualAccuracy;
    return step;
  }

  // For most of the bodies. The rest divide it.
  static Reasoned<double> usual_step(const Statistics& system, const Plan& plan) {
    ShortestStep step{{system.crossing_time / 100, "from the crossing time"}};
    step.offer(plan.terms.orbital_time(system.sample, system.time) / 8,
               "to follow orbits in the fixed potential");
    step.offer(0.05 / plan.terms.strongest_drag(system.sample, system.time),
               "to follow the damping or friction");
    step.offer((plan.has_own_softenings ? 4096 : 256) * fastest_satellite_time(system),
               "to keep the fastest orbit's own steps in bounds");
    if (system.is_few() || (system.has_dominant_masses && 100 * plan.softening < system.typical_offset)) {
      if (system.count <= kMostPointMasses)
        step.offer(fastest_pair_time(system, plan) / 110, "to follow the fastest pair");
      step.offer(system.light_body_time / 110, "to follow a typical orbit");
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
    // Among few bodies, many come near the heaviest, and steps of their own would save little.
    if (!plan.has_own_softenings) {
      const double heaviest = std::ranges::max(system.sample, {}, &BodyState::mass).mass;
      step.offer(std::max(0.3 * length * std::sqrt(length / (system.gravitational_constant * heaviest)),
                          step.value * std::sqrt(static_cast<double>(system.massive_count) / 8192)),
                 "to follow orbits round the heaviest body");
    }
    // In equilibrium the errors of bodies on their way in and out cancel. Far from it they do not.
    step.value /= 1 + 2.5 * std::clamp(std::abs(system.virial_ratio - 1) - 0.25, 0.0, 0.75);
    return step;
  }

  std::optional<InnerMethod> hands_over(const Statistics& system, const Plan& plan,
                                        double orbit_time) const override {
    size_t point_masses = system.survey->point_masses.size();
    for (const survey::Population& one : system.survey->populations)
      point_masses += one.mass > 0 && plan.softening_of(one.sample[0], *system.survey) == 0 ? one.count : 0;
    if (!plan.has_own_softenings || plan.softening == 0 || plan.accuracy == 0 || point_masses > kMostPaired ||
        plan.dt < leapfrog::kOrbitShare * plan.accuracy * orbit_time)
      return {};
    return inner_method(point_masses, plan.accuracy);
  }

  bool fills_a_gpu(const Statistics& system) const override { return system.pair_count() >= square(512.0); }
  double tolerance(const Statistics& /*system*/) const override { return 1e-3; }

  Advice blame(const Statistics& system, const Plan& plan, double excess) const override {
    const IntegratorInfo& suited = integrator_for(
        regime_of(system,
                  {.softening = plan.has_own_softenings ? std::nullopt : std::optional(plan.softening)})
            .value);
    if (plan.accuracy > 0 && &suited == plan.integrator) {
      return {
          "the steps are too long",
          {{"accuracy", shortened(plan.accuracy, kUsualAccuracy, *plan.integrator, excess)}, {"dt", "auto"}}};
    }
    if (&suited == plan.integrator && plan.softening > 0)
      return {"the step is too long for the densest part", {{"dt", "auto"}}};
    const std::string verdict = system.massive_count > 1 || !plan.terms.has_potentials()
                                    ? "the step is too long for the closest pair"
                                    : "the step is too long for the fastest orbit";
    if (&suited == plan.integrator) return {verdict, {{"dt", "auto"}}};
    return {verdict, {{"integrator", std::string(suited.name)}, {"dt", "auto"}}};
  }
};

}  // namespace

IntegratorFactory<CudaExec> make_cuda_leapfrog;

IntegratorInfo leapfrog_info() {
  static const Rules kRules;
  return {.name = "leapfrog",
          .description = "Kick-drift-kick with block steps, for galaxies",
          .order = 2,
          .default_for = Regime::Collisionless,
          .rules = &kRules,
          .on_cpu = construct<Leapfrog, CpuExec>,
          .on_gpu = if_cuda(make_cuda_leapfrog)};
}

}  // namespace orrery
