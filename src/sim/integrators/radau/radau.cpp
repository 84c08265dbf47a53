// Radau's row of the table, with its defaults and its advice.

#include "sim/integrators/radau/radau.hpp"

#include <fmt/format.h>

#include "exec/cpu_exec.hpp"
#include "sim/planning/default_rules.hpp"

namespace orrery {
namespace {

bool has_swarm(const Statistics& system) { return radau::is_a_swarm(system.count, system.massive_count); }

class Rules final : public IntegratorRules {
 public:
  Reasoned<double> accuracy(const Statistics& /*system*/, const Plan& /*plan*/) const override {
    return {0.2, "it keeps a step's error below rounding"};
  }

  Reasoned<double> step(const Statistics& system, const Plan& plan) const override {
    const double in_potentials = plan.terms.orbital_time(system.sample, system.time);
    ShortestStep time{{system.crossing_time}};
    if (!has_swarm(system)) {
      time.offer(fastest_pair_time(system, plan));
      time.offer(in_potentials);
      return {plan.accuracy * time.value, "at first; it adapts to the fastest pair"};
    }
    time.offer(system.light_body_time);
    time.offer(4 * in_potentials);
    time.offer(256 * fastest_pair_time(system, plan));
    return {radau::kTracerStepShare * plan.accuracy * time.value,
            "at first; it adapts to most tracers, and each body divides it as it needs"};
  }

  bool fills_a_gpu(const Statistics& system) const override { return system.tracer_count() >= 2048; }
  double tolerance(const Statistics& /*system*/) const override { return 1e-8; }

  Advice blame(const Statistics& system, const Plan& plan, double /*excess*/) const override {
    if (plan.accuracy > accuracy(system, plan).value)
      return {"the steps are too long for the closest pairs", {{"accuracy", "auto"}}};
    const bool may_be_the_terms = has_swarm(system) || plan.terms.count() > 0;
    if (may_be_the_terms && plan.accuracy >= 0.01)
      return {"the steps are too long for the fastest orbits",
              {{"accuracy", fmt::format("{:.2g}", plan.accuracy / 2)}}};
    return {"a pair passed so close that rounding spoiled its energy", {{"merge", "true"}}};
  }
};

}  // namespace

IntegratorFactory<CudaExec> make_cuda_radau;

IntegratorInfo radau_info() {
  static const Rules kRules;
  return {.name = "radau",
          .description = "Adaptive 15th-order Gauss-Radau, for planets and few bodies",
          .order = 15,
          .default_for = Regime::FewBody,
          .is_for_point_masses = true,
          .picks_whole_steps = true,
          .uses_solver = false,
          .has_single_on_cpu = false,
          .has_single_on_gpu = false,
          .most_masses = 4096,
          .rules = &kRules,
          .on_cpu = construct<Radau, CpuExec>,
          .on_gpu = if_cuda(make_cuda_radau)};
}

}  // namespace orrery
