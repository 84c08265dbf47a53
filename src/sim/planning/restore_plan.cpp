#include <fmt/format.h>

#include "core/settings.hpp"
#include "sim/planning/plan.hpp"

namespace orrery {

SettingsText automatic_choices(const Plan& plan) {
  const SettingsText given = changed_settings(plan.settings);
  SettingsText chosen = changed_settings(plan.pinned_settings());
  std::erase_if(chosen, [&](const auto& setting) { return given.contains(setting.first); });
  return chosen;
}

Plan restore_plan(const Statistics& system, const SettingsText& stored, const SettingsText& automatic,
                  SimulationSettings asked, std::vector<std::string>& notes) {
  SimulationSettings earlier;
  for (const Parameter& parameter : earlier.parameters()) {
    if (const auto found = stored.find(parameter.name); found != stored.end())
      parameter.set(found->second, system.units);
  }
  // Its solver may not run here, and the device is chosen afresh.
  SimulationSettings anywhere = earlier;
  anywhere.solver = "auto";
  anywhere.device = "cpu";
  Plan before = choose_plan(system, anywhere);
  before.settings = earlier;
  before.settings.device.clear();
  if (automatic.contains("precision"))
    before.suited_precision.value = precision_named(automatic.at("precision"));

  const std::string kept = "as chosen for the run that was saved";
  before.suited_precision.reason = kept;
  const std::vector<Parameter> was = before.settings.parameters();
  const std::vector<Parameter> is = asked.parameters();
  SettingsText reopened;
  for (size_t k = 0; k < is.size(); ++k) {
    const auto found = automatic.find(is[k].name);
    if (found == automatic.end() || is[k].text() != found->second || was[k].text() != found->second) continue;
    reopened.insert(*found);
    if (found->first == "softening") continue;
    was[k].set("auto", {});
    is[k].set("auto", {});
  }
  for (Choice& choice : before.choices) {
    if (reopened.contains(choice.key)) choice.reason = kept;
  }

  Plan plan = reconcile(before, asked, system, [&]() -> const Statistics& { return system; });
  // The force law stands even under another integrator.
  if (reopened.contains("softening")) {
    plan.settings.softening.reset();
    std::ranges::find(plan.choices, "softening", &Choice::key)->reason = kept;
  }
  const SettingsText now = automatic_choices(plan);
  for (const auto& [key, value] : reopened) {
    if (now.contains(key) && now.at(key) != value) {
      notes.push_back(fmt::format("The stored {}, {}, was chosen for other settings, so it is chosen again.",
                                  key, value));
    }
  }
  return plan;
}

}  // namespace orrery
