#include "driver/driver.hpp"

#include <fmt/format.h>

#include "core/arithmetic.hpp"
#include "core/wall_clock.hpp"
#include "driver/run/provenance.hpp"

namespace orrery {
namespace {

// Batches grow until they take this long, so that what happens between them costs nothing.
constexpr double kBatchSeconds = 0.1;

// Which batch run a checkpoint came from is no concern of its simulation.
Simulation start_from(Snapshot start, const SimulationSettings& settings) {
  Provenance::remove_from(start.restart);
  return {std::move(start), settings};
}

}  // namespace

Driver::Driver(Snapshot start, const SimulationSettings& settings)
    : shown_(start.time), simulation_(start_from(std::move(start), settings)) {}

void Driver::set_control(WorkControl* control) {
  control_ = control;
  simulation_.set_control(control);
}

double Driver::slack(double time) const { return 1e-8 * plan().dt + 1e-15 * std::abs(time); }

void Driver::require_ahead(double until) const {
  if (until >= time() - slack(time())) return;
  const auto text = [&](double when) { return format_quantity(when, Dimension::Time, simulation_.units()); };
  throw UsageError(ErrorCode::TimeOutOfReach,
                   fmt::format("until is an absolute time, and {} is already past: the bodies are at {}",
                               text(until), text(time())));
}

int64_t Driver::step(int64_t most, double until, std::vector<PhaseTime>* phases) {
  const int64_t before = steps();
  const auto finish = [&] {
    if (steps() > before) shown_.reset();
    return steps() - before;
  };
  try {
    if (phases != nullptr && most > 0) *phases = simulation_.timed_step(until);
    if (phases == nullptr || steps() - before < most) simulation_.advance(most - (steps() - before), until);
  } catch (...) {
    finish();
    throw;
  }
  return finish();
}

bool Driver::advance_to(double until, int64_t most, const std::function<void()>& after_batch) {
  require_ahead(until);
  for (bool has_run_out = false; most > 0 && !has_run_out;) {
    const int64_t asked = after_batch ? std::min(batch_, most) : most;
    const double began = wall_seconds();
    const int64_t taken = step(asked, until);
    const double seconds = wall_seconds() - began;
    stepping_seconds_ += seconds;
    most -= taken;
    has_run_out = taken < asked;
    if (has_run_out) shown_ = until;
    if (!after_batch) continue;
    if (!has_run_out && seconds < kBatchSeconds) batch_ = 2 * asked;
    if (!has_run_out && seconds > 4 * kBatchSeconds) batch_ = divide_up(asked, 2);
    after_batch();
  }
  if (!std::isfinite(until) || time() < until - slack(until)) return false;
  shown_ = until;
  return true;
}

Simulation::Moment Driver::moment() {
  if (!is_caught_up()) simulation_.advance(Simulation::kAnySteps, *shown_);
  return shown_;
}

void Driver::move_bodies(const Vec3d* position, const Vec3d* velocity) {
  simulation_.move_bodies(position, velocity, moment());
  shown_.reset();
}

void Driver::configure(const SimulationSettings& settings) {
  simulation_.configure(settings, shown_);
  ++changes_;
}

void Driver::replace(Simulation other) {
  simulation_ = std::move(other);
  simulation_.set_control(control_);
  shown_.reset();
  ++changes_;
}

}  // namespace orrery
