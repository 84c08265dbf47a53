#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/names.hpp"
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

// The named solver, unless the choice is left open.
const SolverInfo* pinned_solver(const Plan& plan) {
  return plan.settings.solver == plan.solver->name ? plan.solver : nullptr;
}

// These three also free whatever other setting would stand in the way.

SettingsText moving_to(const Plan& plan, Device device) {
  SettingsText changes{{"device", device.name()}};
  const SolverInfo* solver = pinned_solver(plan);
  if (solver != nullptr && !solver->runs_on(device)) changes["solver"] = "direct";
  return changes;
}

SettingsText solving_with(const Plan& plan, const std::string& name) {
  SettingsText changes{{"solver", name}};
  const auto solver = std::ranges::find(solver_table(), name, &SolverInfo::name);
  if (solver == solver_table().end()) return changes;
  if (!solver->runs_on(plan.device)) changes["device"] = plan.device.gpu ? "cpu" : "gpu";
  if (!solver->has(plan.solver_options.precision)) changes["precision"] = "auto";
  return changes;
}

SettingsText computing_in(const Plan& plan, const std::string& precision) {
  SettingsText changes{{"precision", precision}};
  const SolverInfo* solver = pinned_solver(plan);
  const Precision wanted = precision == "single" ? Precision::Single : Precision::Double;
  if (solver != nullptr && precision != "auto" && !solver->has(wanted)) changes["solver"] = "direct";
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
                        app.configure(moving_to(plan, parse_device(plan.device.gpu ? "cpu" : "gpu")));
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
      changes = moving_to(plan, parse_device(*device));
    }
    parameter_label(take("solver"), app.units());
    if (auto solver = choice("solver", solver_options(plan), settings.solver))
      changes = solving_with(plan, *solver);
    parameter_row(take("precision"), app.units(), changes, {.reason = reason_for(plan, "precision")});
    if (changes.size() == 1 && changes.contains("precision"))
      changes = computing_in(plan, changes["precision"]);
    const Parameter& force_error = take("force_error");
    if (!plan.solver->all_pairs) parameter_row(force_error, app.units(), changes);
    const Parameter& block_size = take("block_size");
    if (plan.solver->free_block_size) parameter_row(block_size, app.units(), changes);
    parameter_row(take("softening"), app.units(), changes, {plan.softening, reason_for(plan, "softening")});
    paragraph(plan.solver->description);

    heading("Motion");
    parameter_label(take("integrator"), app.units());
    if (auto integrator = choice("integrator", integrator_options(plan), settings.integrator)) {
      // One integrator's step and accuracy do not suit another.
      changes = {{"integrator", *integrator}, {"dt", "auto"}, {"accuracy", "auto"}};
    }
    parameter_row(take("dt"), app.units(), changes, {plan.dt, reason_for(plan, "dt")}, "Time step");
    parameter_row(take("damping"), app.units(), changes,
                  {.value = 0.05 / app.status().setup->statistics.crossing_time});
    paragraph(plan.integrator->description);

    if (fold("More physics")) {
      for (const Parameter& parameter : parameters) {
        if (parameter.live && !placed.contains(parameter.name))
          parameter_row(parameter, app.units(), changes);
      }
    }
    app.configure(std::move(changes));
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
    std::vector<Option> options{{"auto", automatic_label("Auto", asked == "auto", plan.solver->name),
                                 "The fastest for this device and N"},
                                {"direct", automatic_label("All pairs", asked == "direct", plan.solver->name),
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
