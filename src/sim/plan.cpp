#include "sim/plan.hpp"

#include <fmt/format.h>

#include "core/names.hpp"

namespace orrery {
namespace {

constexpr size_t kMostPointMasses = 100;
constexpr size_t kFewestForGpu = 512;

class Planner {
 public:
  Planner(const Profile& profile, const SimulationSettings& settings)
      : profile_(profile), settings_(settings) {
    plan_.settings = settings;
    plan_.gravitational_constant = profile.gravitational_constant;
    plan_.solver_options.block_size = static_cast<int>(settings.block_size);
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
    return plan_;
  }

 private:
  void note(std::string_view key, std::string_view value, bool automatic, std::string_view reason) {
    plan_.choices.push_back({std::string(key), std::string(value), std::string(automatic ? reason : "set")});
  }

  void choose_integrator() {
    const bool automatic = settings_.integrator == "auto";
    plan_.integrator =
        &find_by_name(integrator_table(), automatic ? "leapfrog" : settings_.integrator, "integrator");
    note("integrator", plan_.integrator->name, automatic, "one fixed step suits a softened system");
  }

  void choose_softening() {
    const double from_size = 0.8 * profile_.half_mass_radius * std::pow(profile_.count, -1.0 / 3);
    const double fallback = profile_.count <= kMostPointMasses ? 0 : from_size;
    plan_.softening = settings_.softening.value_or(profile_.stated_softening.value_or(fallback));
    note("softening", fmt::format("{:.4g}", plan_.softening), !settings_.softening,
         profile_.stated_softening ? "the mean of the bodies' own"
                                   : "from the number of bodies and their spread");
  }

  void choose_step() {
    plan_.dt = settings_.dt.value_or(profile_.crossing_time / 400);
    note("dt", fmt::format("{:.4g}", plan_.dt), !settings_.dt, "a 400th of the crossing time");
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
    } else if (profile_.count < kFewestForGpu) {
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
    const bool few = profile_.count <= kMostPointMasses;
    Precision& precision = plan_.solver_options.precision;
    precision = (automatic ? few : settings_.precision == "double") ? Precision::Double : Precision::Single;
    std::string reason = few ? "few bodies" : "its rounding is far below the noise of this many bodies";
    if (automatic && plan_.solver != nullptr && !plan_.solver->has(precision)) {
      precision = precision == Precision::Single ? Precision::Double : Precision::Single;
      reason = fmt::format("{} has no other", plan_.solver->name);
    }
    note("precision", precision_name(precision), automatic, reason);
  }

  void choose_solver() {
    const bool automatic = plan_.solver == nullptr;
    const Precision precision = plan_.solver_options.precision;
    if (automatic) {
      plan_.solver = &fastest_all_pairs(plan_.device, precision, profile_.count);
    } else if (!plan_.solver->runs_on(plan_.device)) {
      throw UsageError(fmt::format("solver {} does not run on {}", plan_.solver->name, plan_.device.name()));
    } else if (!plan_.solver->has(precision)) {
      throw UsageError(
          fmt::format("solver {} has no {} precision", plan_.solver->name, precision_name(precision)));
    }
    note("solver", plan_.solver->name, automatic, "the fastest all-pairs kernel for this device and N");
  }

  const Profile& profile_;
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
  pinned.dt = dt;
  pinned.softening = softening;
  return pinned;
}

Plan choose_plan(const Profile& profile, const SimulationSettings& settings) {
  return Planner(profile, settings).choose();
}

}  // namespace orrery
