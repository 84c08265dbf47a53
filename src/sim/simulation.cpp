#include "sim/simulation.hpp"

#include <fmt/format.h>

#include "core/settings.hpp"
#include "sim/backend/backend.hpp"
#include "sim/backend/naming_failures.hpp"
#include "sim/state/checkpoint.hpp"

namespace orrery {
namespace {

std::unique_ptr<Backend> make_backend(const Plan& plan, const Snapshot& state, Clock clock) {
  BackendFactory* make = plan.device.gpu ? if_cuda(make_cuda_backend) : make_cpu_backend;
  return make(plan, state, clock);
}

// Their pull on each other has no direction and no bound.
void refuse_coincident_bodies(const Snapshot& labels, const Statistics& statistics, const Plan& plan,
                              Clock clock) {
  const std::optional<ClosePair>& pair = statistics.closest_pair;
  if (!pair || pair->separation > 0 || plan.softening > 0 || plan.settings.merge || clock.steps > 0) return;
  throw Error(fmt::format(
      "{} and {} are at the same place, where their pull is infinite. Move one, or set a softening",
      labels.describe(std::min(pair->first, pair->second)),
      labels.describe(std::max(pair->first, pair->second))));
}

}  // namespace

Simulation::Simulation(Snapshot snapshot, const SimulationSettings& settings) : labels_(std::move(snapshot)) {
  const Clock clock = rewind_to_whole_step(labels_);
  validate(labels_);
  const bool point_masses = settings.softening == 0 || settings.integrator == "hermite";
  const std::optional<Statistics> stored = stored_profile(labels_);
  statistics_ = stored ? *stored : measure_statistics(labels_, point_masses);
  const Plan plan = choose_plan(statistics_, settings);
  refuse_coincident_bodies(labels_, statistics_, plan, clock);
  ledger_ = Ledger::restore(labels_.restart);
  backend_ = make_backend(plan, labels_, clock);
  keep_labels(std::move(labels_));
}

void Simulation::keep_labels(Snapshot bodies) {
  labels_ = std::move(bodies);
  labels_.mass = std::vector<double>();
  labels_.position = std::vector<Vec3d>();
  labels_.velocity = std::vector<Vec3d>();
  labels_.restart.clear();
}

Simulation::Simulation(Simulation&&) noexcept = default;
Simulation& Simulation::operator=(Simulation&&) noexcept = default;
Simulation::~Simulation() = default;

const Plan& Simulation::plan() const { return backend_->plan(); }
double Simulation::time() const { return backend_->clock().time; }
int64_t Simulation::steps() const { return backend_->clock().steps; }

template <class Step>
void Simulation::between_steps(int64_t max_steps, const Step& step) {
  naming_failures(*this, [&] {
    if (law_may_have_changed_) book_change_of_law();
    if (!plan().settings.merge) return step(max_steps);
    for (const int64_t first = steps();;) {
      if (!contacts_are_merged_) merge_contacts();
      contacts_are_merged_ = true;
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

void Simulation::configure(const SimulationSettings& settings) {
  const Plan next = choose_plan(statistics_, settings);
  refuse_coincident_bodies(labels_, statistics_, next, backend_->clock());
  const bool changes_method = next.pinned_settings() != plan().pinned_settings();
  if (next.device == plan().device && next.settings.threads == plan().settings.threads) {
    backend_->replan(next);
  } else {
    Snapshot state;
    backend_->download(state, {});
    backend_->save_integrator(state.restart);
    backend_ = make_backend(next, state, backend_->clock());
    backend_->set_control(control_);
  }
  if (ledger_ && changes_method) ledger_->judge_afresh();
  law_may_have_changed_ = true;
  contacts_are_merged_ = false;
}

void Simulation::set_control(WorkControl* control) {
  control_ = control;
  backend_->set_control(control);
}

Snapshot Simulation::snapshot(Moment moment) {
  Snapshot snapshot = labels_;
  snapshot.time = moment.value_or(time());
  if (snapshot.time != time()) {
    backend_->download(snapshot, {});
    store_whole_step(snapshot.restart, snapshot);
  }
  naming_failures(*this, [&] { backend_->download(snapshot, moment); });
  store_clock(snapshot.restart, backend_->clock());
  store_device_model(snapshot.restart, device_model(plan().device));
  backend_->save_integrator(snapshot.restart);
  store_profile(snapshot.restart, statistics_);
  if (ledger_) ledger_->save(snapshot.restart);

  record_settings(plan().pinned_settings(), snapshot.settings);
  return snapshot;
}

BodyState Simulation::body(size_t index) {
  if (index >= size()) throw UsageError(fmt::format("there is no body {}", index + 1));
  return backend_->body(index);
}

void Simulation::copy_bodies(const BodyArrays& to, Moment moment) {
  naming_failures(*this, [&] { backend_->copy_bodies(to, moment); });
}

void Simulation::move_bodies(const Vec3d* position, const Vec3d* velocity, Moment moment) {
  naming_failures(*this, [&] { backend_->move_bodies(position, velocity, moment); });
  ledger_.reset();
  contacts_are_merged_ = false;
}

void Simulation::pack(Frame& frame, Moment moment) {
  frame.length_scale = statistics_.half_mass_radius;
  frame.speed_scale = statistics_.speed > 0 ? statistics_.speed : 1;
  frame.center = statistics_.center_of_mass;
  frame.units = labels_.units;
  naming_failures(*this, [&] { backend_->pack(labels_, frame, moment); });
  frame.time = moment.value_or(time());
}

Forces Simulation::forces() { return backend_->forces(); }
ForceError Simulation::force_error(size_t samples) { return backend_->force_error(samples); }
double Simulation::time_forces(int64_t times) { return backend_->time_forces(times); }
std::optional<KernelResources> Simulation::main_kernel() { return backend_->main_kernel(); }
std::vector<CellBox> Simulation::cell_boxes(size_t most) { return backend_->cell_boxes(most); }

}  // namespace orrery
