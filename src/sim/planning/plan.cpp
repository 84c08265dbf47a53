#include "sim/planning/plan.hpp"

#include <fmt/format.h>

#include "core/names.hpp"
#include "sim/planning/default_rules.hpp"

namespace orrery {
namespace {

class Planner {
 public:
  Planner(const Statistics& statistics, const SimulationSettings& settings)
      : statistics_(statistics), settings_(settings) {
    plan_.settings = settings;
    plan_.gravitational_constant = statistics.gravitational_constant;
    plan_.length_scale = statistics.half_mass_radius;
    plan_.time_scale = statistics.crossing_time;
    plan_.fixed = parse_potential(settings.potential, statistics.units);
    plan_.solver_options.block_size = static_cast<int>(settings.block_size);
    plan_.solver_options.force_error = settings.force_error;
    if (settings.solver != "auto" && settings.solver != "direct") {
      plan_.solver = &find_by_name(solver_table(), settings.solver, "solver");
    }
  }

  Plan choose() {
    choose_integrator();
    choose_softening();
    choose_step();
    choose_device();
    choose_precision();
    choose_solver();
    choose_extras();
    return plan_;
  }

 private:
  void note(std::string_view key, std::string_view value, bool automatic, std::string_view reason) {
    plan_.choices.push_back({std::string(key), std::string(value), std::string(automatic ? reason : "set")});
  }

  double choose_number(std::string_view key, Dimension dimension, std::optional<double> asked,
                       const Reasoned<double>& automatic) {
    const double value = asked.value_or(automatic.value);
    note(key, format_quantity(value, dimension, statistics_.units), !asked, automatic.reason);
    return value;
  }

  void choose_integrator() {
    const bool automatic = settings_.integrator == "auto";
    const auto [name, reason] = default_integrator(statistics_, settings_);
    plan_.integrator =
        &find_by_name(integrator_table(), automatic ? name : settings_.integrator, "integrator");
    if (statistics_.massive_count > plan_.integrator->most_masses) {
      throw UsageError(fmt::format("{} takes at most {} bodies with mass, and there are {}",
                                   plan_.integrator->name, plan_.integrator->most_masses,
                                   statistics_.massive_count));
    }
    note("integrator", plan_.integrator->name, automatic, reason);
  }

  void choose_softening() {
    plan_.softening = choose_number("softening", Dimension::Length, settings_.softening,
                                    default_softening(statistics_, plan_));
  }

  void choose_step() {
    if (plan_.integrator->adapts) {
      plan_.accuracy = choose_number("accuracy", Dimension::None, settings_.accuracy,
                                     default_accuracy(statistics_, plan_));
    }
    plan_.dt = choose_number("dt", Dimension::Time, settings_.dt, default_step(statistics_, plan_));
    plan_.dt_is_a_limit = settings_.dt || plan_.integrator->name != "radau" ||
                          is_a_swarm(statistics_.count, statistics_.massive_count);
  }

  void choose_device() {
    const bool automatic = settings_.device == "auto";
    std::string reason = "a GPU is fastest for this many bodies";
    if (!automatic) {
      plan_.device = parse_device(settings_.device);
    } else if (plan_.solver != nullptr &&
               (plan_.solver->on_cpu == nullptr || plan_.solver->on_gpu == nullptr)) {
      plan_.device = parse_device(plan_.solver->on_cpu != nullptr ? "cpu" : "gpu");
      reason = fmt::format("{} runs only there", plan_.solver->name);
    } else if (!fills_a_gpu(statistics_, plan_)) {
      reason = "too few bodies to fill a GPU";
    } else if (gpu_survey().gpus.empty()) {
      reason = gpu_survey().why_none;
    } else {
      plan_.device = {0};
    }
    note("device", plan_.device.name(), automatic, reason);
  }

  void choose_precision() {
    const bool automatic = settings_.precision == "auto";
    auto [suited, reason] = default_precision(statistics_, plan_);
    Precision& precision = plan_.solver_options.precision;
    precision = automatic ? suited : settings_.precision == "double" ? Precision::Double : Precision::Single;
    if (automatic && plan_.solver != nullptr && !plan_.solver->has(precision)) {
      precision = precision == Precision::Single ? Precision::Double : Precision::Single;
      reason = fmt::format("{} has no other", plan_.solver->name);
    }
    note("precision", precision_name(precision), automatic, reason);
  }

  void choose_solver() {
    const bool automatic = plan_.solver == nullptr;
    const Precision precision = plan_.solver_options.precision;
    std::string reason = "the fastest all-pairs kernel for this device and N";
    if (settings_.solver == "auto" && !plan_.integrator->adapts &&
        fmm_is_faster(plan_.device, statistics_.massive_count)) {
      plan_.solver = &find_by_name(solver_table(), "fmm", "solver");
      reason = fmt::format("faster than all pairs at this N, with force_error = {:g}", settings_.force_error);
    } else if (automatic) {
      plan_.solver = &fastest_all_pairs(plan_.device, precision, statistics_.massive_count);
    } else if (!plan_.solver->runs_on(plan_.device)) {
      throw UsageError(fmt::format("solver {} does not run on {}", plan_.solver->name, plan_.device.name()));
    } else if (!plan_.solver->has(precision)) {
      throw UsageError(
          fmt::format("solver {} has no {} precision", plan_.solver->name, precision_name(precision)));
    }
    note("solver", plan_.solver->name, automatic, reason);
    if (plan_.integrator->adapts) {
      plan_.choices.back().reason += fmt::format("; {} steps with sums of its own", plan_.integrator->name);
    }
  }

  void choose_extras() {
    if (!plan_.fixed.empty()) note("potential", "fixed", true, settings_.potential);
    if (settings_.merge) {
      plan_.merge_radius = choose_number("merge_radius", Dimension::Length, settings_.merge_radius,
                                         default_merge_radius(statistics_));
    }
  }

  const Statistics& statistics_;
  const SimulationSettings& settings_;
  Plan plan_;
};

}  // namespace

SimulationSettings Plan::pinned_settings() const {
  SimulationSettings pinned = settings;
  pinned.device = "auto";
  pinned.threads = 0;
  pinned.integrator = integrator->name;
  pinned.precision = precision_name(solver_options.precision);
  if (dt_is_a_limit) pinned.dt = dt;
  if (integrator->adapts) pinned.accuracy = accuracy;
  if (settings.merge) pinned.merge_radius = merge_radius;
  pinned.softening = softening;
  return pinned;
}

Plan choose_plan(const Statistics& statistics, const SimulationSettings& settings) {
  return Planner(statistics, settings).choose();
}

}  // namespace orrery
