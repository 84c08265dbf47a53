// Hermite's row of the table, with its defaults and its advice.

#include "sim/integrators/hermite/hermite.hpp"

#include <fmt/format.h>

#include "sim/forces/direct/cpu_jerk_sum.hpp"
#include "sim/forces/pair_law.hpp"
#include "sim/planning/default_rules.hpp"

namespace orrery {
namespace {

class Rules final : public IntegratorRules {
 public:
  Reasoned<double> accuracy(const Statistics& system, const Plan& /*plan*/) const override {
    if (system.has_dominant_masses || has_satellites(system))
      return {0.025, "errors add up over many like orbits"};
    const auto is_lone_binary = [](const survey::SampledOrbit& orbit) {
      return orbit.is_tight() && !orbit.is_among_many && orbit.bodies[1].mass > 0;
    };
    if (std::ranges::any_of(system.survey->orbits, is_lone_binary))
      return {0.05, "errors add up over a binary's orbits"};
    return {0.14, "Aarseth's rule with the usual eta of 0.02"};
  }

  Reasoned<double> step(const Statistics& system, const Plan& plan) const override {
    // The crossing time of the whole overstates that of separate clumps.
    const double count = std::max<double>(system.massive_count, 64);
    const double clump_time = 4 * std::sqrt(system.spacing * std::cbrt(count) / system.high_acceleration);
    ShortestStep step{{0.2 * std::fmin(system.crossing_time, clump_time) / std::cbrt(count)}};
    size_t satellites = 0;
    for (const survey::Population& population : system.survey->populations)
      satellites += population.is_satellites && population.mass > 0 ? population.count : 0;
    if (!system.is_few() && 2 * satellites > system.massive_count) step.value = system.light_body_time / 4;
    step.offer(plan.terms.orbital_time(system.sample, system.time));
    if (system.has_dominant_masses) step.offer(system.light_body_time / 4);
    step.offer(64 * fastest_satellite_time(system));
    for (const survey::SampledOrbit& orbit : system.survey->orbits) {
      if (!orbit.is_among_many && orbit.bodies[1].mass > 0) step.offer(64 * orbit.time);
    }
    // A power of two, so that whole times fall on whole steps.
    return {std::ldexp(1.0, std::ilogb(step.value)), "the longest; each body halves it as often as it needs"};
  }

  bool fills_a_gpu(const Statistics& system) const override { return system.pair_count() >= square(1000.0); }
  double tolerance(const Statistics& /*system*/) const override { return 1e-4; }

  Advice blame(const Statistics& system, const Plan& plan, double excess) const override {
    const std::string too_long = "the steps are too long for the closest pairs";
    const double by_default = accuracy(system, plan).value;
    if (plan.accuracy > by_default) return {too_long, {{"accuracy", "auto"}}};
    if (plan.accuracy < 0.01)
      return {"a pair passed so close that rounding spoiled its energy", {{"merge", "true"}}};
    if (!system.is_few())
      return {too_long, {{"accuracy", shortened(plan.accuracy, by_default, *plan.integrator, excess)}}};
    return {too_long,
            {{"integrator", std::string(integrator_for(Regime::FewBody).name)},
             {"dt", "auto"},
             {"accuracy", "auto"}}};
  }

  // A binary that alone needs thousands of block steps in each whole step.
  std::optional<Advice> warn(const Statistics& system, const Plan& plan) const override {
    if (plan.settings.merge || !system.fastest_pair) return {};
    const ClosePair& pair = *system.fastest_pair;
    const double gm = system.gravitational_constant * pair.mass;
    const double distance = std::hypot(pair.separation, plan.softening);
    const double steps = plan.dt * std::sqrt(pair_rate2(square(distance), 0, gm)) / plan.accuracy;
    if (square(pair.speed) * distance >= 2 * gm || steps < 0x1p14) return {};
    return Advice{
        fmt::format("held up by the binary of bodies {} and {}, which are {} apart", pair.first + 1,
                    pair.second + 1, format_quantity(pair.separation, Dimension::Length, system.units)),
        {{"merge", "true"}}};
  }
};

}  // namespace

IntegratorFactory<CudaExec> make_cuda_hermite;

IntegratorInfo hermite_info() {
  static const Rules kRules;
  return {.name = "hermite",
          .description = "Fourth order with a step for each body, for star clusters",
          .order = 4,
          .default_for = Regime::Collisional,
          .is_for_point_masses = true,
          .uses_solver = false,
          .has_single_on_cpu = false,
          .rules = &kRules,
          .on_cpu = construct<Hermite, CpuExec>,
          .on_gpu = if_cuda(make_cuda_hermite)};
}

}  // namespace orrery
