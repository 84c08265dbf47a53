#include "sim/simulation.hpp"

#include <fmt/format.h>

#include "core/settings.hpp"
#include "sim/backend.hpp"
#include "sim/checkpoint.hpp"
#include "sim/integrators/integrator.hpp"

namespace orrery {
namespace {

std::unique_ptr<Backend> make_backend(const Plan& plan, const Snapshot& state, Clock clock) {
  BackendFactory* make = plan.device.gpu ? if_cuda(make_cuda_backend) : make_cpu_backend;
  return make(plan, state, clock);
}

template <class Work>
auto naming_overflows(const Simulation& simulation, const Work& work) {
  try {
    return work();
  } catch (const Overflow& overflow) {
    throw Error(fmt::format("the motion of {} overflowed after time {}; the state at that time is kept",
                            simulation.labels().describe(overflow.body), simulation.time()));
  }
}

}  // namespace

Simulation::Simulation(Snapshot snapshot, const SimulationSettings& settings) : labels_(std::move(snapshot)) {
  const Clock clock = rewind_to_whole_step(labels_);
  validate(labels_);
  profile_ = measure_profile(labels_);
  backend_ = make_backend(choose_plan(profile_, settings), labels_, clock);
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

int64_t Simulation::advance(int64_t max_steps, double until) {
  const int64_t before = steps();
  naming_overflows(*this, [&] { backend_->advance(max_steps, until); });
  return steps() - before;
}

std::vector<PhaseTime> Simulation::timed_step(double until) {
  return naming_overflows(*this, [&] { return backend_->timed_step(until); });
}

void Simulation::configure(const SimulationSettings& settings) {
  const Plan next = choose_plan(profile_, settings);
  const bool changes_energy = next.softening != plan().softening;
  if (next.device == plan().device && next.settings.threads == plan().settings.threads) {
    backend_->replan(next);
  } else {
    Snapshot state;
    backend_->download(state, {});
    backend_->save_integrator(state.restart);
    backend_ = make_backend(next, state, backend_->clock());
    backend_->set_control(control_);
  }
  if (changes_energy) baseline_.reset();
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
  naming_overflows(*this, [&] { backend_->download(snapshot, moment); });
  store_clock(snapshot.restart, backend_->clock());
  backend_->save_integrator(snapshot.restart);

  SimulationSettings pinned = plan().pinned_settings();
  for (const Parameter& parameter : pinned.parameters()) snapshot.settings.erase(std::string(parameter.name));
  snapshot.settings.merge(changed_settings(pinned));
  return snapshot;
}

BodyState Simulation::body(size_t index) {
  if (index >= size()) throw UsageError(fmt::format("there is no body {}", index + 1));
  return backend_->body(index);
}

void Simulation::pack(Frame& frame, Moment moment) {
  frame.length_scale = profile_.half_mass_radius;
  frame.units = labels_.units;
  naming_overflows(*this, [&] { backend_->pack(labels_, frame, moment); });
  frame.time = moment.value_or(time());
}

Diagnostics Simulation::diagnostics(Moment moment) {
  Diagnostics totals = naming_overflows(*this, [&] { return backend_->diagnostics(moment); });
  totals.time = moment.value_or(time());
  return totals;
}

Health Simulation::health(Moment moment) {
  const Diagnostics now = diagnostics(moment);
  if (!baseline_) baseline_ = now;
  return assess(*baseline_, now);
}

Forces Simulation::forces() { return backend_->forces(); }
ForceError Simulation::force_error(size_t samples) { return backend_->force_error(samples); }

}  // namespace orrery
