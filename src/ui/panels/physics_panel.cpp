#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/names.hpp"
#include "core/settings.hpp"
#include "ui/app.hpp"
#include "ui/panel.hpp"
#include "ui/parameter_control.hpp"

namespace orrery::ui {
namespace {

std::string reason_for(const Plan& plan, std::string_view key) {
  const auto choice = std::ranges::find(plan.choices, key, &Choice::key);
  return choice == plan.choices.end() ? ""
                                      : sentence_case(fmt::format("{}: {}", choice->value, choice->reason));
}

// Also frees whatever other setting would stand in the way.
SettingsText with_way_cleared(const Plan& plan, SettingsText changes) {
  SettingsText standing = changed_settings(plan.settings);
  standing["integrator"] = plan.integrator->name;
  for (const Conflict& conflict : find_conflicts(standing, changes))
    changes[conflict.key] = conflict.key == "solver" ? "direct" : "auto";
  return changes;
}

std::string automatic_label(std::string_view word, bool chosen, std::string_view value) {
  return chosen ? fmt::format("{} ({})", word, value) : std::string(word);
}

class PhysicsPanel final : public Panel {
 public:
  explicit PhysicsPanel(App& app) {
    app.commands.add({"Switch between CPU and GPU", ImGuiKey_C, [&app] {
                        if (app.source() == nullptr) return;
                        const Plan& plan = app.status().setup->plan;
                        app.configure(with_way_cleared(
                            plan, {{"device", parse_device(plan.device.gpu ? "cpu" : "gpu").name()}}));
                      }});
  }

  void draw(App& app) override {
    const Plan& plan = app.status().setup->plan;
    SimulationSettings settings = plan.settings;
    const std::vector<Parameter> parameters = settings.parameters();
    std::set<std::string_view> placed;
    const auto take = [&](std::string_view key) -> const Parameter& {
      placed.insert(key);
      return find_by_name(parameters, key, "setting");
    };
    SettingsText changes;

    heading("Forces");
    parameter_label(take("device"), app.units());
    if (auto device = choice("device", device_options(), plan.device.name())) {
      changes["device"] = *device;
    }
    parameter_label(take("solver"), app.units());
    if (auto solver = choice("solver", solver_options(plan), settings.solver)) changes["solver"] = *solver;
    parameter_row(take("precision"), app.units(), changes, {.reason = reason_for(plan, "precision")});
    const Parameter& force_error = take("force_error");
    if (!plan.solver->all_pairs) parameter_row(force_error, app.units(), changes);
    const Parameter& block_size = take("block_size");
    if (plan.solver->free_block_size) parameter_row(block_size, app.units(), changes);
    parameter_row(take("softening"), app.units(), changes, {plan.softening, reason_for(plan, "softening")});
    const bool is_overruled =
        settings.precision != "auto" && precision_named(settings.precision) != plan.solver_options.precision;
    if (is_overruled) paragraph(reason_for(plan, "precision"), color::kWarning);
    paragraph(plan.integrator->uses_solver ? std::string(plan.solver->description)
                                           : reason_for(plan, "solver"));

    heading("Motion");
    parameter_label(take("integrator"), app.units());
    if (auto integrator = choice("integrator", integrator_options(plan), settings.integrator)) {
      changes["integrator"] = *integrator;
    }
    parameter_row(take("dt"), app.units(), changes, {plan.dt, reason_for(plan, "dt")}, "Time step");
    parameter_row(take("damping"), app.units(), changes, {.value = 0.05 / plan.scales.time});
    paragraph(plan.integrator->description);

    if (fold("More physics")) {
      for (const Parameter& parameter : parameters) {
        if (parameter.live && !placed.contains(parameter.name))
          parameter_row(parameter, app.units(), changes);
      }
    }
    if (!changes.empty()) app.configure(with_way_cleared(plan, std::move(changes)));
  }

 private:
  static std::vector<Option> device_options() {
    const GpuSurvey& survey = gpu_survey();
    std::vector<Option> options{{"cpu", "CPU", cpu_properties().name}};
    for (const GpuProperties& gpu : survey.gpus) {
      const std::string label = survey.gpus.size() == 1 ? "GPU" : fmt::format("GPU {}", gpu.index);
      options.push_back({Device{gpu.index}.name(), label, gpu.name});
    }
    if (survey.gpus.empty()) options.push_back({"gpu", "GPU", "No GPU: " + survey.why_none, false});
    return options;
  }

  static std::vector<Option> solver_options(const Plan& plan) {
    const std::string& asked = plan.settings.solver;
    std::vector<Option> options{
        {"auto", automatic_label("Auto", asked == "auto", plan.solver_name()),
         "The fastest for this device and N"},
        {"direct", automatic_label("All pairs", asked == "direct", plan.solver_name()),
         "The fastest kernel that sums every pair"}};
    for (const SolverInfo& solver : solver_table()) {
      const bool can_run =
          solver.on_cpu != nullptr || (solver.on_gpu != nullptr && !gpu_survey().gpus.empty());
      options.push_back({std::string(solver.name), "", std::string(solver.description), can_run});
    }
    return options;
  }

  static std::vector<Option> integrator_options(const Plan& plan) {
    const bool automatic = plan.settings.integrator == "auto";
    std::vector<Option> options{{"auto", automatic_label("Auto", automatic, plan.integrator->name),
                                 automatic ? reason_for(plan, "integrator") : "Chosen from the system"}};
    for (const IntegratorInfo& integrator : integrator_table()) {
      options.push_back({std::string(integrator.name), "", std::string(integrator.description)});
    }
    return options;
  }
};

}  // namespace

std::unique_ptr<Panel> make_physics_panel(App& app) { return std::make_unique<PhysicsPanel>(app); }

}  // namespace orrery::ui
