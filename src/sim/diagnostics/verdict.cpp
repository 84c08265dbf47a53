#include "sim/diagnostics/verdict.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace orrery {
namespace {

double excess_of(const Check& check) { return check.what.empty() ? -1 : check.error / check.limit; }

Advice blame_steps(const Statistics& system, const Plan& plan, const Check& check) {
  Advice advice = plan.integrator->rules->blame(system, plan, excess_of(check));
  if (plan.solver_options.precision == Precision::Single &&
      plan.suited_precision.value == Precision::Double && plan.settings.precision == "single")
    advice.cure["precision"] = "double";
  return advice;
}

// Empty if all is well.
std::optional<Advice> find_fault(const Statistics& system, const Plan& plan, const Check& energy,
                                 const Findings& findings) {
  const auto& softening = findings.on[Findings::kSoftening];
  const auto& forces = findings.on[Findings::kForces];
  if (!softening.holds()) return Advice{softening.fault, {{"softening", "auto"}, {"dt", "auto"}}};
  if (!forces.holds()) {
    if (plan.solver_options.precision == Precision::Single)
      return Advice{forces.fault, {{"precision", "double"}}};
    return Advice{forces.fault, {{"solver", "direct"}}};
  }
  if (!energy.holds()) return blame_steps(system, plan, energy);
  for (const Findings::Finding& finding : findings.on) {
    if (finding.holds()) continue;
    return Advice{finding.fault, blame_steps(system, plan, finding).cure};
  }
  return {};
}

}  // namespace

std::string describe(std::span<const Check> checks) {
  std::string text;
  for (const Check& check : checks)
    text += fmt::format("{}{}: {:.1e} (limit {:.2g})", text.empty() ? "" : "; ", check.what, check.error,
                        check.limit);
  return text;
}

void Findings::offer(Topic topic, Finding finding) {
  if (std::isnan(finding.error)) finding.error = std::numeric_limits<double>::infinity();
  if (excess_of(finding) > excess_of(on.at(topic))) on.at(topic) = std::move(finding);
}

Findings Findings::after(const Findings& earlier) const {
  Findings all = earlier;
  for (int topic = 0; topic < kTopics; ++topic) all.offer(static_cast<Topic>(topic), on.at(topic));
  // A body falls further and further behind on its orbit.
  all.on[kOrbits].error = earlier.on[kOrbits].error + on[kOrbits].error;
  return all;
}

Findings Findings::handed_on() const {
  return {.inherits_a_fault = inherits_a_fault != 0 || !std::ranges::all_of(on, &Check::holds) ? 1 : 0};
}

Findings::Finding judge_forces(const ForceError& error, const Plan& plan) {
  // One body in a hundred may be past `force_error`, but hardly any this far.
  const double limit = 10 * (plan.solver->all_pairs ? 1e-3 : plan.solver_options.force_error);
  return {{"the worst of a sample of forces against exact sums", error.max, limit},
          "the forces are too far from exact sums"};
}

void judge(const Statistics& system, const Plan& plan, const EnergyErrors& energy, const Findings& findings,
           Health& health) {
  const IntegratorRules& rules = *plan.integrator->rules;
  const Check total{"the total energy", energy.own, rules.tolerance(system)};
  const bool inherits_energy = energy.inherited > total.limit;
  health.inherits_a_fault = inherits_energy || findings.inherits_a_fault != 0;
  health.is_judged = energy.has_stepped;
  Advice advice{"not checked: no step has been taken with these settings"};
  std::optional<Advice> fault;
  if (health.is_judged) {
    health.checks = {total};
    for (const Check& check : findings.on) {
      if (!check.what.empty()) health.checks.push_back(check);
    }
    fault = find_fault(system, plan, total, findings);
    health.accurate = !fault;
    advice = fault.value_or(
        Advice{health.inherits_a_fault ? "accurate since the settings last changed" : "accurate"});
  }
  if (const std::optional<Advice> warning = fault ? std::nullopt : rules.warn(system, plan))
    advice = {advice.verdict + (health.is_judged ? ", but " : "; it will be ") + warning->verdict,
              warning->cure};
  health.verdict = advice.verdict;
  if (inherits_energy) {
    health.verdict +=
        fmt::format("; an energy error of {:.2g} is inherited from the earlier steps", energy.inherited);
  } else if (health.inherits_a_fault) {
    health.verdict += "; the earlier steps were not accurate";
  }
  health.cure = advice.cure;
}

}  // namespace orrery
