#include "sim/simulation.hpp"

#include <fmt/format.h>

#include "core/settings.hpp"
#include "sim/backend/backend.hpp"
#include "sim/integrators/failures.hpp"
#include "sim/state/checkpoint.hpp"

namespace orrery {
namespace {

std::unique_ptr<Backend> make_backend(const Plan& plan, Snapshot& state, Clock clock) {
  BackendFactory* make = plan.device.gpu ? if_cuda(make_cuda_backend) : make_cpu_backend;
  return make(plan, state, clock);
}

// Their force on each other has no direction and no bound.
void refuse_coincident_bodies(const Labels& labels, const Statistics& system, const Plan& plan, Clock clock) {
  const std::optional<ClosePair>& pair = system.closest_pair;
  if (!pair || pair->separation > 0 || plan.softening > 0 || plan.settings.merge || clock.steps > 0) return;
  throw Error(ErrorCode::CoincidentBodies,
              fmt::format("{} and {} are at the same place, where their pull is infinite",
                          labels.describe(std::min(pair->first, pair->second)),
                          labels.describe(std::max(pair->first, pair->second))),
              {{"Move one, or set", "softening"}});
}

// The extra quantities stay as empty columns, which keeps their names and their order.
Labels take_labels(Snapshot& bodies) {
  Labels labels = std::move(static_cast<Labels&>(bodies));
  for_each_column(labels, []<class T>(const ColumnInfo& /*info*/, std::vector<T>& values) {
    if constexpr (kIsQuantity<T>) values = std::vector<T>();
  });
  return labels;
}

// A checkpoint hands its choices on as settings, and they count as automatic for as long as they stand.
AutomaticChoices automatic_choices(const Plan& plan, const SettingsText& restored) {
  const SettingsText given = changed_settings(plan.settings);
  AutomaticChoices choices{changed_settings(plan.pinned_settings())};
  std::erase_if(choices.values, [&](const auto& setting) {
    const auto earlier = restored.find(setting.first);
    return given.contains(setting.first) && (earlier == restored.end() || earlier->second != setting.second);
  });
  return choices;
}

}  // namespace

Simulation::Simulation(Snapshot snapshot, const SimulationSettings& settings)
    : Simulation(std::move(snapshot), settings, nullptr) {}

Simulation Simulation::with_plan(Snapshot snapshot, const Plan& plan) {
  return {std::move(snapshot), plan.settings, &plan};
}

Simulation::Simulation(Snapshot snapshot, const SimulationSettings& settings, const Plan* earlier)
    : source_settings_(snapshot.settings),
      units_are_doubtful_(snapshot.units_are_doubtful),
      measured_close_pairs_(needs_close_pairs(settings)) {
  // Measured at the snapshot's own time, so that a checkpoint gets the defaults that its bodies alone would.
  validate(snapshot);
  statistics_ = measure_statistics(snapshot, measured_close_pairs_);
  const Clock clock = rewind_to_whole_step(snapshot);
  if (clock.time == statistics_.time) {
    measured_at_step_ = clock.steps;
  } else {
    validate(snapshot);
  }

  Plan plan = earlier != nullptr ? *earlier : choose_plan(statistics_, settings);
  plan.scales = snapshot.restart.take<Scales>("scales").value_or(plan.scales);
  require_sound_state(
      plan.scales.length > 0 && plan.scales.time > 0 && std::isfinite(plan.scales.length + plan.scales.time),
      "scales", "they are not positive and finite");
  refuse_coincident_bodies(snapshot, statistics_, plan, clock);
  if (auto choices = snapshot.restart.take<AutomaticChoices>(AutomaticChoices::kSection))
    restored_choices_ = std::move(choices->values);
  ledger_ = Ledger::take_from(snapshot.restart, plan, snapshot.units);
  backend_ = make_backend(plan, snapshot, clock);
  for (const auto& [name, section] : snapshot.restart.sections)
    notes_.push_back(
        fmt::format("The saved state '{}' has no use under these settings, and is left out.", name));
  labels_ = take_labels(snapshot);
}

Simulation::Simulation(Simulation&&) noexcept = default;
Simulation& Simulation::operator=(Simulation&&) noexcept = default;
Simulation::~Simulation() = default;

const Plan& Simulation::plan() const { return backend_->plan(); }
double Simulation::time() const { return backend_->clock().time; }
int64_t Simulation::steps() const { return backend_->clock().steps; }

const Labels& Simulation::labels() const {
  if (labels_.size() != size()) backend_->prune(labels_);
  return labels_;
}

void Simulation::set_control(WorkControl* control) {
  control_ = control;
  backend_->set_control(control);
}

bool Simulation::is_within_next_step(double moment) {
  if (moment == time()) return true;
  const double step = backend_->next_step();
  const double rounding = 1e-6 * std::max(step, plan().dt) + 4e-15 * std::abs(time());
  return moment >= time() - rounding && moment <= time() + step + rounding;
}

template <class Work>
auto Simulation::guarded(Moment moment, const Work& work) {
  const auto text = [&](double when) { return format_quantity(when, Dimension::Time, units()); };
  if (moment && !is_within_next_step(*moment)) {
    throw UsageError(ErrorCode::TimeOutOfReach,
                     fmt::format("time {} is not within the next step, from {} to {}; advance to it first",
                                 text(*moment), text(time()), text(time() + backend_->next_step())));
  }
  try {
    return work();
  } catch (const Overflow& overflow) {
    throw describe(Overflow{backend_->index_of(overflow.body)}, labels(), text(time()));
  } catch (const Stall& stall) {
    throw describe(Stall{backend_->index_of(stall.body), backend_->index_of(stall.partner)}, labels(),
                   text(time()), plan());
  }
}

// Stepping.

template <class Step>
void Simulation::between_steps(int64_t max_steps, const Step& step) {
  guarded({}, [&] {
    settle_books();
    if (!plan().settings.merge) return step(max_steps);
    for (const int64_t first = steps();;) {
      merge_contacts();
      const int64_t before = steps();
      if (before - first >= max_steps) return;
      contacts_are_merged_ = false;
      step(1);
      contacts_are_merged_ = steps() == before;
      if (contacts_are_merged_) return;
    }
  });
}

int64_t Simulation::advance(int64_t max_steps, double until) {
  const int64_t before = steps();
  between_steps(max_steps, [&](int64_t most) { backend_->advance(most, until); });
  return steps() - before;
}

std::vector<PhaseTime> Simulation::timed_step(double until) {
  std::vector<PhaseTime> phases;
  between_steps(1, [&](int64_t) { phases = backend_->timed_step(until); });
  return phases;
}

void Simulation::merge_contacts() {
  if (contacts_are_merged_) return;
  MergerChange change;
  try {
    backend_->merge_contacts(change);
  } catch (...) {
    follow_mergers(change);
    throw;
  }
  follow_mergers(change);
  contacts_are_merged_ = true;
}

void Simulation::follow_mergers(const MergerChange& change) {
  const auto [count, massive_count] = backend_->census();
  if (count == size()) return;
  statistics_.count = count;
  statistics_.massive_count = massive_count;
  statistics_.closest_pair.reset();
  statistics_.fastest_pair.reset();
  measured_at_step_.reset();
  ledger_->book_mergers(change, backend_->clock());
  // Nothing is chosen anew but the solver, which a restart would choose by the new count too.
  backend_->change_solver(
      reconcile(plan(), plan().settings, statistics_, [&]() -> const Statistics& { return statistics_; }));
}

// Changes.

void Simulation::configure(const SimulationSettings& settings) {
  std::optional<Statistics> fresh;
  const bool is_current =
      measured_at_step_ == steps() && measured_close_pairs_ == needs_close_pairs(settings);
  const Plan next = reconcile(plan(), settings, statistics_, [&]() -> const Statistics& {
    if (!is_current && !fresh) fresh = measure_statistics(bodies({}), needs_close_pairs(settings));
    return fresh ? *fresh : statistics_;
  });
  refuse_coincident_bodies(labels(), fresh ? *fresh : statistics_, next, backend_->clock());
  if (next.device == plan().device && next.settings.threads == plan().settings.threads) {
    backend_->replan(next);
  } else {
    Snapshot state = bodies({});
    backend_->save_integrator(state.restart);
    backend_ = make_backend(next, state, backend_->clock());
    backend_->set_control(control_);
  }
  if (fresh) {
    statistics_ = std::move(*fresh);
    measured_at_step_ = steps();
    measured_close_pairs_ = needs_close_pairs(settings);
  }
  books_are_settled_ = contacts_are_merged_ = false;
}

void Simulation::move_bodies(const Vec3d* position, const Vec3d* velocity, Moment moment) {
  guarded(moment, [&] { backend_->move_bodies(position, velocity, moment); });
  ledger_.reset();
  measured_at_step_.reset();
  books_are_settled_ = contacts_are_merged_ = false;
}

// Outputs.

Snapshot Simulation::bodies(Moment moment) {
  Snapshot snapshot{labels()};
  snapshot.time = moment.value_or(time());
  snapshot.units = units();
  snapshot.units_are_doubtful = units_are_doubtful_;
  guarded(moment, [&] { backend_->download(snapshot, moment); });
  return snapshot;
}

Snapshot Simulation::snapshot(Moment moment) {
  Snapshot snapshot = bodies(moment);
  if (snapshot.time != time()) {
    std::vector<Vec3d> position(size()), velocity(size());
    backend_->copy_bodies({.position = position.data(), .velocity = velocity.data()}, {});
    store_whole_step(snapshot.restart, std::move(position), std::move(velocity));
  }
  store_clock(snapshot.restart, backend_->clock());
  store_device_model(snapshot.restart, device_model(plan().device));
  backend_->save_integrator(snapshot.restart);
  snapshot.restart.put("scales", plan().scales);
  if (ledger_) snapshot.restart.put("ledger", *ledger_);
  snapshot.restart.put(AutomaticChoices::kSection, automatic_choices(plan(), restored_choices_));
  snapshot.settings = source_settings_;
  record_settings(plan().pinned_settings(), snapshot.settings);
  return snapshot;
}

BodyState Simulation::body(size_t index) {
  if (index >= size()) throw UsageError(fmt::format("there is no body {}", index + 1));
  return backend_->body(index);
}

void Simulation::copy_bodies(const BodyArrays& to, Moment moment) {
  guarded(moment, [&] { backend_->copy_bodies(to, moment); });
}

void Simulation::pack(Frame& frame, Moment moment) {
  const Scales& scales = plan().scales;
  frame.length_scale = scales.length;
  frame.speed_scale = scales.speed > 0 ? scales.speed : 1;
  frame.center = scales.center;
  frame.units = units();
  const bool follows_a_body = frame.follow != "none" && frame.follow != "center" && frame.follow != "densest";
  const std::optional<size_t> followed = follows_a_body ? labels().find(frame.follow) : std::nullopt;
  // Pruning the labels is a pass on the host, so among many bodies it waits until a fair share has merged.
  const Labels& by_row = labels_.size() - size() > size() / 64 ? labels() : labels_;
  guarded(moment, [&] { backend_->pack(by_row, followed, frame, moment); });
  frame.time = moment.value_or(time());
}

Forces Simulation::forces() { return backend_->forces(); }
ForceError Simulation::force_error(size_t samples) { return backend_->force_error(samples); }
double Simulation::time_forces(int64_t times) { return backend_->time_forces(times); }
std::optional<KernelResources> Simulation::main_kernel() { return backend_->main_kernel(); }
std::vector<CellBox> Simulation::cell_boxes(size_t most) { return backend_->cell_boxes(most); }

// The books.

Diagnostics Simulation::diagnostics(Moment moment) {
  return guarded(moment, [&] { return backend_->diagnostics(moment, plan().softening, plan().terms); });
}

// Opens the books, or brings them up to the plan. That waits for the next step or audit, so that a change of
// settings answers at once. Returns the diagnostics at the last whole step, if it had to measure them.
std::optional<Diagnostics> Simulation::settle_books() {
  if (books_are_settled_) return {};
  const Clock& clock = backend_->clock();
  std::optional<Diagnostics> now;
  if (!ledger_ || ledger_->law() != plan().law() || ledger_->method() != plan().method()) now = diagnostics();
  if (!ledger_) ledger_.emplace(*now, clock, plan());
  if (ledger_->law() != plan().law())
    ledger_->book_edit(backend_->diagnostics({}, ledger_->law().softening, ledger_->terms()), *now, clock,
                       plan());
  if (ledger_->method() != plan().method()) ledger_->change_method(*now, clock, plan());
  books_are_settled_ = true;
  return now;
}

Health Simulation::health(Moment moment) {
  std::optional<Diagnostics> at_whole_step = settle_books();
  const bool is_whole_step = moment.value_or(time()) == time();
  Health health{.now = is_whole_step && at_whole_step ? *at_whole_step : diagnostics(moment)};
  // The work of the terms is known at whole steps alone.
  const bool audits_now = is_whole_step || !plan().terms.do_work();
  const Diagnostics audited = audits_now ? health.now : at_whole_step ? *at_whole_step : diagnostics();
  ledger_->audit(audited, backend_->clock(), statistics_, plan(), health);
  health.lagrangian_radii = backend_->lagrangian_radii();
  return health;
}

void Simulation::inherit_health(Simulation& before) {
  set_control(before.control_);
  const std::optional<Diagnostics> measured = before.settle_books();
  Ledger ledger = *before.ledger_;
  ledger.move_clock(before.backend_->clock(), backend_->clock());
  ledger.book_edit(measured ? *measured : before.diagnostics(), diagnostics(), backend_->clock(), plan());
  ledger_ = ledger;
  books_are_settled_ = false;
}

}  // namespace orrery
