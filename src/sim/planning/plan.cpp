#include "sim/planning/plan.hpp"

#include <fmt/format.h>

#include "core/names.hpp"
#include "core/settings.hpp"
#include "sim/planning/default_rules.hpp"

namespace orrery {
namespace {

class Planner {
 public:
  // With no plan before, everything is chosen.
  Planner(const Plan* before, const SimulationSettings& settings, const Statistics& counted,
          const std::function<const Statistics&()>& measure)
      : before_(before), settings_(settings), counted_(counted), measure_(measure) {
    plan_.settings = settings;
    plan_.gravitational_constant = counted.gravitational_constant;
    plan_.scales = before != nullptr ? before->scales : Scales::of(counted);
    plan_.terms = before != nullptr && keeps_terms()
                      ? before->terms
                      : ForceTerms(settings.potential, settings.damping, counted.units);
    plan_.solver_options.block_size = static_cast<int>(settings.block_size);
    plan_.solver_options.force_error = settings.force_error;
    if (names_a_solver(settings)) named_solver_ = &find_by_name(solver_table(), settings.solver, "solver");
  }

  // With `softened`, it takes that plan's softening.
  Plan choose(const Plan* softened = nullptr) {
    choose_integrator();
    choose_softening(softened);
    choose_step();
    choose_device();
    choose_precision();
    choose_solver();
    choose_extras();
    return plan_;
  }

 private:
  using Settings = SimulationSettings;

  template <class T>
  bool keeps(T Settings::* setting) const {
    return before_ != nullptr && before_->settings.*setting == settings_.*setting;
  }
  bool keeps_terms() const { return keeps(&Settings::potential) && keeps(&Settings::damping); }
  bool keeps_integrator() const { return before_ != nullptr && before_->integrator == plan_.integrator; }
  bool keeps_softening() const {
    return keeps_integrator() && before_->softening == plan_.softening &&
           before_->has_own_softenings == plan_.has_own_softenings;
  }

  void note(std::string_view key, std::string_view value, bool automatic, std::string_view reason) {
    plan_.choices.push_back({std::string(key), std::string(value), std::string(automatic ? reason : "set")});
  }

  std::string earlier_reason(std::string_view key) const {
    const auto found = std::ranges::find(before_->choices, key, &Choice::key);
    return found != before_->choices.end() ? found->reason : "";
  }

  // `stands` says that nothing which the automatic value was made from has changed.
  template <class Choose>
  void choose_number(std::string_view key, Dimension dimension, std::optional<double> Settings::* setting,
                     double Plan::* field, bool stands, const Choose& automatic) {
    const std::optional<double> asked = settings_.*setting;
    const auto [value, reason] = asked ? Reasoned<double>{*asked}
                                 : stands && keeps(setting)
                                     ? Reasoned<double>{before_->*field, earlier_reason(key)}
                                     : automatic(measure_());
    plan_.*field = value;
    note(key, format_quantity(value, dimension, counted_.units), !asked, reason);
  }

  // The softening and the solver that were asked for bear on the choice, but mostly leave it as it is.
  bool integrator_stands() const {
    if (!keeps(&Settings::integrator)) return false;
    const bool solver_has_no_say = names_a_solver(settings_) == names_a_solver(before_->settings) ||
                                   (named_solver_ != nullptr && before_->integrator->uses_solver);
    if (keeps(&Settings::softening) && solver_has_no_say) return true;
    return regime_of(measure_(), settings_).value == regime_of(measure_(), before_->settings).value;
  }

  void choose_integrator() {
    const bool automatic = settings_.integrator == "auto";
    std::string reason;
    if (!automatic) {
      plan_.integrator = &find_by_name(integrator_table(), settings_.integrator, "integrator");
    } else if (integrator_stands()) {
      plan_.integrator = before_->integrator;
      reason = earlier_reason("integrator");
    } else {
      const Reasoned<Regime> regime = regime_of(measure_(), settings_);
      plan_.integrator = &integrator_for(regime.value);
      reason = regime.reason;
    }
    if (counted_.massive_count > plan_.integrator->most_masses) {
      throw UsageError(
          ErrorCode::BadValue,
          fmt::format("{} takes at most {} bodies with mass, and there are {}", plan_.integrator->name,
                      plan_.integrator->most_masses, counted_.massive_count),
          {{"To let Orrery choose, give", "integrator", "auto"}});
    }
    note("integrator", plan_.integrator->name, automatic, reason);
    solver_ = plan_.integrator->uses_solver ? named_solver_ : nullptr;
  }

  // Nothing but asking for another integrator by name chooses it again, so a solver never changes the law.
  void choose_softening(const Plan* model) {
    if (keeps(&Settings::softening) && (keeps_integrator() || keeps(&Settings::integrator))) model = before_;
    if (settings_.softening) {
      plan_.softening = *settings_.softening;
      note("softening", format_quantity(plan_.softening, Dimension::Length, counted_.units), false, "");
    } else if (model != nullptr) {
      plan_.softening = model->softening;
      plan_.has_own_softenings = model->has_own_softenings;
      plan_.reading = model->reading;
      plan_.choices.push_back(*std::ranges::find(model->choices, "softening", &Choice::key));
    } else {
      const DefaultSoftening chosen = default_softening(measure_(), settings_);
      plan_.softening = chosen.length;
      plan_.has_own_softenings = chosen.is_own;
      plan_.reading = chosen.reading;
      note("softening", chosen.text, true, chosen.reason);
    }
    if (plan_.law().softening_kernel == "spline")
      note("softening_kernel", "spline", true, "exactly Newtonian beyond 2.8 softening lengths");
  }

  void choose_step() {
    const IntegratorRules& rules = *plan_.integrator->rules;
    const bool keeps_sharing =
        keeps_integrator() && before_->settings.dt.has_value() == settings_.dt.has_value();
    choose_number("accuracy", Dimension::None, &Settings::accuracy, &Plan::accuracy,
                  plan_.integrator->is_for_point_masses ? keeps_integrator() : keeps_sharing,
                  [&](const Statistics& system) { return rules.accuracy(system, plan_); });
    if (plan_.accuracy == 0) plan_.choices.pop_back();
    const bool stands = keeps_softening() && keeps_terms() && before_->accuracy == plan_.accuracy;
    choose_number("dt", Dimension::Time, &Settings::dt, &Plan::dt, stands,
                  [&](const Statistics& system) { return rules.step(system, plan_); });
    plan_.dt_is_a_limit = stands && keeps(&Settings::dt)
                              ? before_->dt_is_a_limit
                              : settings_.dt || !plan_.integrator->picks_whole_steps;
  }

  void choose_device() {
    const bool automatic = settings_.device == "auto";
    std::string reason = "a GPU is fastest for this many bodies";
    if (!automatic) {
      plan_.device = parse_device(settings_.device);
    } else if (keeps(&Settings::device) && keeps(&Settings::solver) && keeps_integrator()) {
      plan_.device = before_->device;
      reason = earlier_reason("device");
    } else if (solver_ != nullptr && (solver_->on_cpu == nullptr || solver_->on_gpu == nullptr)) {
      plan_.device = parse_device(solver_->on_cpu != nullptr ? "cpu" : "gpu");
      reason = fmt::format("{} runs only there", solver_->name);
    } else if (!plan_.integrator->rules->fills_a_gpu(counted_)) {
      reason = "too few bodies to fill a GPU";
    } else if (gpu_survey().gpus.empty()) {
      reason = gpu_survey().why_none;
    } else {
      plan_.device = {0};
    }
    note("device", plan_.device.name(), automatic, reason);
  }

  void choose_precision() {
    plan_.suited_precision =
        keeps_softening() ? before_->suited_precision : default_precision(measure_(), plan_);
    const bool automatic = settings_.precision == "auto";
    auto [precision, reason] =
        automatic ? plan_.suited_precision : Reasoned{precision_named(settings_.precision), "set"};
    const IntegratorInfo& integrator = *plan_.integrator;
    if (precision == Precision::Single &&
        !(plan_.device.gpu ? integrator.has_single_on_gpu : integrator.has_single_on_cpu)) {
      precision = Precision::Double;
      reason = fmt::format("{} always works in it{}{}", integrator.name,
                           integrator.has_single_on_gpu ? " on the CPU" : "",
                           automatic ? "" : ", though single was asked for");
    } else if (automatic && solver_ != nullptr && !solver_->has(precision)) {
      precision = precision == Precision::Single ? Precision::Double : Precision::Single;
      reason = fmt::format("{} has no other", solver_->name);
    }
    plan_.solver_options.precision = precision;
    note("precision", precision_name(precision), true, reason);
  }

  void choose_solver() {
    const Precision precision = plan_.solver_options.precision;
    std::string reason = "the fastest all-pairs kernel for this device and N";
    if (solver_ != nullptr) {
      require_suited(*solver_);
      plan_.solver = solver_;
    } else if (settings_.solver == "auto" && plan_.integrator->uses_solver) {
      plan_.solver = &fastest_solver(plan_.device, precision, counted_.massive_count);
      if (!plan_.solver->all_pairs)
        reason =
            fmt::format("faster than all pairs at this N, with force_error = {:g}", settings_.force_error);
    } else {
      plan_.solver = &fastest_all_pairs(plan_.device, precision, counted_.massive_count);
    }
    if (!plan_.integrator->uses_solver) {
      reason = fmt::format("{} sums every pair itself", plan_.integrator->name);
      if (named_solver_ != nullptr) reason += ", so the solver that was set is not used";
    }
    const bool is_plain = plan_.law().softening_kernel == "plummer" && !plan_.has_own_softenings;
    if (!is_plain && plan_.solver != &plan_.solver->for_any_softening()) {
      if (solver_ != nullptr) reason = fmt::format("{} takes only one Plummer length", solver_->name);
      plan_.solver = &plan_.solver->for_any_softening();
    }
    note("solver", plan_.solver_name(), solver_ != plan_.solver, reason);
  }

  void require_suited(const SolverInfo& solver) const {
    const auto refuse = [&](const std::string& problem, const char* key) {
      throw UsageError(ErrorCode::BadValue, fmt::format("solver {} {}", solver.name, problem),
                       {{"Give", key, "auto"}, {"Give", "solver", "direct"}});
    };
    const Precision precision = plan_.solver_options.precision;
    if (!solver.runs_on(plan_.device)) refuse("does not run on " + plan_.device.name(), "device");
    if (!solver.has(precision))
      refuse(fmt::format("has no {} precision", precision_name(precision)), "precision");
  }

  void choose_extras() {
    if (plan_.terms.count() > (settings_.damping > 0 ? 1 : 0))
      note("potential", plan_.terms.move() ? "moving" : "fixed", true,
           settings_.potential + plan_.terms.remarks());
    if (settings_.damping > 0)
      note("damping", format_quantity(settings_.damping, Dimension::Rate, counted_.units), false, "");
    if (settings_.merge) {
      choose_number("merge_radius", Dimension::Length, &Settings::merge_radius, &Plan::merge_radius,
                    keeps(&Settings::merge), default_merge_radius);
    }
  }

  const Plan* before_;
  const SimulationSettings& settings_;
  const Statistics& counted_;
  const std::function<const Statistics&()>& measure_;
  const SolverInfo* named_solver_ = nullptr;
  const SolverInfo* solver_ = nullptr;  // the named one, if the integrator takes its forces from it
  Plan plan_;
};

}  // namespace

ForceLaw Plan::law() const {
  const bool is_softened = has_own_softenings || softening > 0;
  return {has_own_softenings ? 0 : softening, settings.damping, settings.potential,
          has_own_softenings ? 1 : 0, is_softened ? settings.softening_kernel : "plummer"};
}

SimulationSettings Plan::pinned_settings() const {
  SimulationSettings pinned = settings;
  pinned.device = "auto";
  pinned.threads = 0;
  pinned.integrator = integrator->name;
  pinned.precision = precision_name(solver_options.precision);
  if (dt_is_a_limit) pinned.dt = dt;
  if (accuracy > 0) pinned.accuracy = accuracy;
  if (settings.merge) pinned.merge_radius = merge_radius;
  if (!has_own_softenings) pinned.softening = softening;
  return pinned;
}

SettingsText Plan::method() const {
  SettingsText method = changed_settings(pinned_settings());
  method.erase("block_size");
  return method;
}

bool names_a_solver(const SimulationSettings& settings) {
  return settings.solver != "auto" && settings.solver != "direct";
}

Plan choose_plan(const Statistics& system, const SimulationSettings& settings) {
  return Planner(nullptr, settings, system, [&]() -> const Statistics& { return system; }).choose();
}

Plan plan_forces(const Statistics& system, const SimulationSettings& settings) {
  const Plan run = choose_plan(system, {.device = "cpu",
                                        .integrator = settings.integrator,
                                        .softening = settings.softening,
                                        .softening_kernel = settings.softening_kernel});
  SimulationSettings fixed = settings;
  fixed.integrator = integrator_for(Regime::Collisionless).name;
  fixed.dt = 1;
  fixed.accuracy.reset();
  if (!run.integrator->uses_solver && fixed.solver == "auto") fixed.solver = "direct";
  const auto choose = [&] {
    return Planner(nullptr, fixed, system, [&]() -> const Statistics& { return system; }).choose(&run);
  };
  Plan plan = choose();
  // Point masses on the CPU are summed in double, as in their run.
  if (!run.integrator->has_single_on_cpu && !plan.device.gpu && fixed.precision == "auto") {
    fixed.precision = "double";
    plan = choose();
    *std::ranges::find(plan.choices, "precision", &Choice::key) =
        *std::ranges::find(run.choices, "precision", &Choice::key);
  }
  std::erase_if(plan.choices,
                [](const Choice& choice) { return choice.key == "integrator" || choice.key == "dt"; });
  return plan;
}

Plan reconcile(const Plan& before, const SimulationSettings& settings, const Statistics& counted,
               const std::function<const Statistics&()>& measure) {
  return Planner(&before, settings, counted, measure).choose();
}

}  // namespace orrery
