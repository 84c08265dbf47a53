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

// Gives the bodies the lengths that the plan has chosen for them.
void fill_in_softenings(Snapshot& bodies, const Statistics& system, const Plan& plan) {
  const bool has_gaps = bodies.softening.empty()
                            ? plan.has_own_softenings
                            : std::ranges::count(bodies.softening, kUnstatedSoftening) > 0;
  if (has_gaps) bodies.softening = system.survey->softenings(bodies, plan.reading);
}

}  // namespace

Simulation::Simulation(Snapshot snapshot, const SimulationSettings& settings)
    : Simulation(std::move(snapshot), settings, nullptr) {}

Simulation Simulation::with_plan(Snapshot snapshot, const Plan& plan) {
  return {std::move(snapshot), plan.settings, &plan};
}

Simulation::Simulation(Snapshot snapshot, const SimulationSettings& settings, const Plan* earlier)
    : source_settings_(snapshot.settings), units_are_doubtful_(snapshot.units_are_doubtful) {
  // Measured at the snapshot's own time, so that a checkpoint gets the defaults that its bodies alone would.
  validate(snapshot);
  statistics_ = measure_statistics(snapshot, settings);
  const Clock clock = rewind_to_whole_step(snapshot);
  surveyed_at_step_ = clock.steps;
  configured_at_ = statistics_.time;
  if (clock.time == statistics_.time) {
    measured_at_step_ = clock.steps;
  } else {
    validate(snapshot);
  }

  const std::optional automatic = snapshot.restart.take<AutomaticChoices>(AutomaticChoices::kSection);
  Plan plan = earlier != nullptr ? *earlier
              : automatic ? restore_plan(statistics_, snapshot.settings, automatic->values, settings, notes_)
                          : choose_plan(statistics_, settings);
  fill_in_softenings(snapshot, statistics_, plan);
  has_softenings_ = !snapshot.softening.empty();
  plan.scales = snapshot.restart.take<Scales>("scales").value_or(plan.scales);
  require_sound_state(
      plan.scales.length > 0 && plan.scales.time > 0 && std::isfinite(plan.scales.length + plan.scales.time),
      "scales", "they are not positive and finite");
  refuse_coincident_bodies(snapshot, statistics_, plan, clock);
  findings_ = snapshot.restart.take<Findings>("findings").value_or(Findings{});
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
    // An interruption may have left some.
    if (backend_->has_lost_tracers()) remove_lost_tracers();
    settle_books();
    const bool merges = plan().settings.merge;
    for (const int64_t first = steps();;) {
      if (merges) merge_contacts();
      const int64_t before = steps();
      if (before - first >= max_steps) return;
      contacts_are_merged_ = false;
      step(merges ? 1 : max_steps - (before - first));
      contacts_are_merged_ = merges && steps() == before;
      if (backend_->has_lost_tracers()) {
        remove_lost_tracers();
      } else if (!merges || contacts_are_merged_) {
        return;
      }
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
  if (backend_->census().count == size()) return;
  recount();
  ledger_->book_mergers(change, backend_->clock());
  log_.add(change.events, true, labels_);
}

void Simulation::remove_lost_tracers() {
  // Where there are no masses, the books are kept for the tracers.
  const std::optional before = statistics_.massive_count == 0 ? std::optional(diagnostics()) : std::nullopt;
  for (const Backend::Removal& removal : backend_->remove_lost())
    log_.add({static_cast<const MergerEvent*>(&removal), 1}, removal.is_contact, labels_);
  recount();
  if (before) ledger_->book_edit(*before, diagnostics(), backend_->clock(), plan());
  // With that tracer gone, the next step may be longer.
  contacts_are_merged_ = false;
}

void Simulation::recount() {
  const auto [count, massive_count] = backend_->census();
  statistics_.count = count;
  statistics_.massive_count = massive_count;
  statistics_.closest_pair.reset();
  statistics_.fastest_pair.reset();
  measured_at_step_.reset();
  surveyed_at_step_.reset();
  // Nothing is chosen anew but the solver, which a restart would choose by the new count too.
  backend_->change_solver(
      reconcile(plan(), plan().settings, statistics_, [&]() -> const Statistics& { return statistics_; }));
}

// Changes.

void Simulation::configure(const SimulationSettings& settings, Moment shown) {
  std::optional<Statistics> fresh;
  const bool is_current =
      measured_at_step_ == steps() && statistics_.measurement == Measurement::suited_to(settings);
  const Plan next = reconcile(plan(), settings, statistics_, [&]() -> const Statistics& {
    if (!is_current && !fresh) fresh = measure_statistics(bodies({}), settings);
    return fresh ? *fresh : statistics_;
  });
  refuse_coincident_bodies(labels(), fresh ? *fresh : statistics_, next, backend_->clock());
  if (next.device == plan().device && next.settings.threads == plan().settings.threads &&
      (has_softenings_ || !next.has_own_softenings)) {
    backend_->replan(next);
  } else {
    Snapshot state = bodies({});
    fill_in_softenings(state, fresh ? *fresh : statistics_, next);
    backend_->save_integrator(state.restart);
    backend_ = make_backend(next, state, backend_->clock());
    has_softenings_ = !state.softening.empty();
    backend_->set_control(control_);
  }
  if (fresh) {
    statistics_ = std::move(*fresh);
    surveyed_at_step_ = measured_at_step_ = steps();
  }
  configured_at_ = shown.value_or(time());
  books_are_settled_ = contacts_are_merged_ = false;
}

void Simulation::move_bodies(const Vec3d* position, const Vec3d* velocity, Moment moment) {
  guarded(moment, [&] { backend_->move_bodies(position, velocity, moment); });
  ledger_.reset();
  trials_.reset();
  findings_ = {};
  surveyed_at_step_.reset();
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
  snapshot.restart.put(AutomaticChoices::kSection, AutomaticChoices{automatic_choices(plan())});
  snapshot.restart.put("findings", findings_);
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
  return guarded(moment, [&] { return backend_->diagnostics(moment, plan().law(), plan().terms); });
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
    ledger_->book_edit(backend_->diagnostics({}, ledger_->law(), ledger_->terms()), *now, clock, plan());
  if (ledger_->method() != plan().method()) {
    update_findings(*now);
    ledger_->change_method(*now, clock, plan());
    findings_ = findings_.handed_on();
    judged_after_ = configured_at_;
    trials_.reset();
  }
  if (!trials_) open_trials();
  books_are_settled_ = true;
  return now;
}

void Simulation::open_trials() {
  const bool is_current =
      surveyed_at_step_ == steps() && statistics_.measurement.potential == plan().settings.potential;
  trials_.emplace(is_current ? statistics_ : measure_statistics(bodies({}), plan().pinned_settings()), plan(),
                  labels());
  if (std::isnan(findings_.time)) findings_.time = is_current ? statistics_.time : time();
  earlier_findings_ = findings_;
  force_error_.reset();
}

EnergyErrors Simulation::audit(Moment moment, Health& health, ForceError* error) {
  std::optional<Diagnostics> at_whole_step = settle_books();
  const bool is_whole_step = moment.value_or(time()) == time();
  health.now = is_whole_step && at_whole_step && error == nullptr ? *at_whole_step : guarded(moment, [&] {
    return backend_->diagnostics(moment, plan().law(), plan().terms, error);
  });
  // The work of the terms is known at whole steps alone.
  const bool audits_now = is_whole_step || !plan().terms.do_work();
  const Diagnostics audited = audits_now ? health.now : at_whole_step ? *at_whole_step : diagnostics();
  EnergyErrors errors = ledger_->audit(audited, backend_->clock(), health);
  errors.has_stepped |= health.now.time > std::max(time(), judged_after_);
  return errors;
}

double Simulation::energy_error(Moment moment) {
  Health health;
  audit(moment, health, nullptr);
  return health.energy_error;
}

// The trials also stand in for any earlier steps that went unchecked, as before a checkpoint.
void Simulation::update_findings(double now, const EnergyErrors& energy) {
  if (!energy.has_stepped || !trials_ || (now <= earlier_findings_.time && !force_error_)) return;
  Findings found = trials_->findings(now - earlier_findings_.time, energy.own_energy,
                                     force_error_.value_or(ForceError{}).median, control_);
  if (force_error_) found.offer(Findings::kForces, judge_forces(*force_error_, plan()));
  findings_ = found.after(earlier_findings_);
  findings_.time = now;
}

void Simulation::update_findings(const Diagnostics& now) {
  Health health;
  update_findings(now.time, ledger_->audit(now, backend_->clock(), health));
}

Health Simulation::health(Moment moment) {
  // The forces are checked again whenever the run has doubled in length.
  const bool may_be_inexact =
      !plan().solver->all_pairs || plan().solver_options.precision == Precision::Single;
  const bool checks_forces = plan().integrator->uses_solver && may_be_inexact &&
                             statistics_.massive_count > 0 && steps() > 0 &&
                             (!force_error_ || steps() >= 2 * forces_checked_at_);
  ForceError error;
  Health health;
  const EnergyErrors energy = audit(moment, health, checks_forces ? &error : nullptr);
  if (checks_forces) {
    force_error_ = error;
    forces_checked_at_ = steps();
  }
  update_findings(health.now.time, energy);
  judge(statistics_, plan(), energy, findings_, health);
  health.lagrangian_radii = backend_->lagrangian_radii();
  return health;
}

void Simulation::inherit_health(Simulation& before) {
  set_control(before.control_);
  const std::optional<Diagnostics> measured = before.settle_books();
  const Diagnostics old = measured ? *measured : before.diagnostics();
  before.update_findings(old);
  Ledger ledger = *before.ledger_;
  ledger.move_clock(before.backend_->clock(), backend_->clock());
  ledger.book_edit(old, diagnostics(), backend_->clock(), plan());
  ledger_ = ledger;
  findings_ = before.findings_;
  trials_.reset();
  log_ = before.log_;
  books_are_settled_ = false;
}

}  // namespace orrery
