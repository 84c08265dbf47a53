#include "sim/diagnostics/verdict.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/forces/pair_time.hpp"
#include "sim/planning/default_rules.hpp"

namespace orrery {
namespace {

struct Finding {
  std::string verdict;
  SettingsText cure;
};

// Then the energy is that of the tracers, whose method is of lower order than radau's.
bool is_only_a_swarm(const Statistics& statistics) {
  return statistics.massive_count == 0 && is_a_swarm(statistics.count, 0);
}

// Short enough for a method of this order to come well within its tolerance, and no longer than the default.
std::string shortened(double step, double by_default, const Plan& plan, double error) {
  const double factor = std::pow(plan.integrator->tolerance / error / 4, 1.0 / plan.integrator->order);
  const double shorter = step * (factor > 0.125 ? std::min(factor, 0.5) : 0.125);
  return by_default <= shorter ? "auto" : fmt::format("{:.2g}", shorter);
}

Finding blame_fixed_step(const Statistics& statistics, const Plan& plan, double error) {
  const SettingsText shorter{{"dt", shortened(plan.dt, default_step(statistics, plan).value, plan, error)}};
  if (statistics.massive_count > kMostPointMasses && plan.softening > 0)
    return {"the step is too long for the densest part", shorter};
  const std::string verdict = statistics.massive_count > 1 || plan.fixed.empty()
                                  ? "the step is too long for the closest pair"
                                  : "the step is too long for the fastest orbit";
  const SimulationSettings unsoftened{.softening = 0};
  const std::string_view suited = default_integrator(statistics, unsoftened).value;
  if (suited == plan.integrator->name) return {verdict, {{"softening", "auto"}, {"dt", "auto"}}};
  return {verdict, {{"integrator", std::string(suited)}, {"dt", "auto"}}};
}

Finding blame_adaptive_step(const Statistics& statistics, const Plan& plan, double error) {
  const double by_default = default_accuracy(statistics, plan).value;
  if (plan.accuracy > by_default)
    return {"the steps are too long for the closest pairs", {{"accuracy", "auto"}}};
  if (is_only_a_swarm(statistics) && plan.accuracy >= 0.01)
    return {"the steps are too long for the fastest orbits",
            {{"accuracy", fmt::format("{:.2g}", plan.accuracy / 2)}}};
  if (plan.integrator->name == "radau" || plan.accuracy < 0.01)
    return {"a pair passed so close that rounding spoiled its energy", {{"merge", "true"}}};
  Finding finding{"the steps are too long for the closest pairs",
                  {{"accuracy", shortened(plan.accuracy, by_default, plan, error)}}};
  if (statistics.massive_count <= kMostPointMasses)
    finding.cure = {{"integrator", "radau"}, {"dt", "auto"}, {"accuracy", "auto"}};
  return finding;
}

// A binary at the start that alone needs thousands of block steps in each whole step.
std::optional<Finding> find_hard_binary(const Statistics& statistics, const Plan& plan) {
  if (plan.integrator->name != "hermite" || plan.settings.merge || !statistics.fastest_pair) return {};
  const ClosePair& pair = *statistics.fastest_pair;
  const double strength = statistics.gravitational_constant * pair.mass;
  const double distance = std::hypot(pair.separation, plan.softening);
  const double steps = plan.dt * std::sqrt(pair_rate2(square(distance), 0, strength)) / plan.accuracy;
  if (square(pair.speed) * distance >= 2 * strength || steps < 0x1p14) return {};
  return Finding{fmt::format("accurate, but held up by the binary of bodies {} and {}, which are {} apart",
                             pair.first + 1, pair.second + 1,
                             format_quantity(pair.separation, Dimension::Length, statistics.units)),
                 {{"merge", "true"}}};
}

}  // namespace

void judge(const Statistics& statistics, const Plan& plan, double recent_error, Health& health) {
  const double tolerance = std::max(plan.integrator->tolerance, is_only_a_swarm(statistics) ? 1e-4 : 0);
  health.accurate = recent_error <= tolerance;
  Finding finding{health.energy_error <= tolerance ? "accurate" : "accurate since the settings last changed"};
  if (!health.accurate) {
    finding = plan.integrator->adapts ? blame_adaptive_step(statistics, plan, recent_error)
                                      : blame_fixed_step(statistics, plan, recent_error);
    if (plan.solver_options.precision == Precision::Single &&
        default_precision(statistics, plan).value == Precision::Double && plan.settings.precision == "single")
      finding.cure["precision"] = "double";
  } else if (std::optional<Finding> binary = find_hard_binary(statistics, plan)) {
    finding = *binary;
  }
  health.verdict = finding.verdict;
  health.cure = finding.cure;
}

}  // namespace orrery
