#pragma once

#include <functional>

#include "core/view_settings.hpp"
#include "sim/simulation.hpp"

namespace orrery {

// A Simulation as people see it: at any time, not only where a step ends. The window, batch runs, `render`,
// the replay of a picture and Python all move and read a run through one of these.
//
// The time on show lies at or after the last whole step. Whatever is read there is advanced on a copy, so
// where a run stops never changes its trajectory. Use it from one thread at a time.
class Driver {
 public:
  // Starts at the snapshot's own time, which for a checkpoint may lie between two steps.
  Driver(Snapshot start, const SimulationSettings& settings);
  // Starts at its last whole step.
  Driver(Simulation simulation) : simulation_(std::move(simulation)) {}

  // Long calls report to it, and throw Cancelled when it asks them to stop. It may be null.
  void set_control(WorkControl* control);
  WorkControl* control() const { return control_; }

  // For what does not depend on the time on show.
  Simulation& simulation() { return simulation_; }
  const Simulation& simulation() const { return simulation_; }
  const Plan& plan() const { return simulation_.plan(); }
  int64_t steps() const { return simulation_.steps(); }

  double time() const { return shown_.value_or(simulation_.time()); }
  bool is_between_steps() const { return time() != simulation_.time(); }
  // Times that differ from this one by less are the same but for rounding.
  double slack(double time) const;
  // Throws a UsageError if the time on show is past it.
  void require_ahead(double until) const;

  // Takes up to `most` whole steps, none of which ends after `until`, and returns how many. If it takes any,
  // the last one is on show. With `phases`, the first step is timed.
  int64_t step(int64_t most, double until = Simulation::kNever, std::vector<PhaseTime>* phases = nullptr);

  // Goes to exactly `until`, unless `most` steps end before it, and says whether it got there. It calls
  // `after_batch` every few tenths of a second.
  bool advance_to(double until, int64_t most = Simulation::kAnySteps,
                  const std::function<void()>& after_batch = {});
  double stepping_seconds() const { return stepping_seconds_; }

  // For a caller that has taken every step up to `time` itself.
  void show(double time) { shown_ = time; }
  void show_whole_step() { shown_.reset(); }
  // False if, after a change to a shorter step, whole steps remain before the time on show.
  bool is_caught_up() { return !shown_ || simulation_.is_within_next_step(*shown_); }
  // Takes those steps, and gives the time on show as a Simulation takes it. Everything below calls it.
  Simulation::Moment moment();

  Snapshot snapshot() { return simulation_.snapshot(moment()); }
  Health health() { return simulation_.health(moment()); }
  void pack(Frame& frame) { simulation_.pack(frame, moment()); }
  void copy_bodies(const BodyArrays& to) { simulation_.copy_bodies(to, moment()); }
  void move_bodies(const Vec3d* position, const Vec3d* velocity);

  // The time on show stays.
  void configure(const SimulationSettings& settings);
  // Shows the other's last whole step.
  void replace(Simulation other);
  // Counts the calls of those two, so that a watcher can tell that there has been one.
  uint64_t changes() const { return changes_; }

 private:
  Simulation::Moment shown_;
  Simulation simulation_;
  WorkControl* control_ = nullptr;
  uint64_t changes_ = 0;
  int64_t batch_ = 1;
  double stepping_seconds_ = 0;
};

// Simulated time in a second of playback: what the scene asks for, else a crossing time in a few seconds.
inline double playback_pace(const ViewSettings& view, const Plan& plan) {
  constexpr double kSecondsPerCrossing = 4;
  return view.pace.value_or(plan.scales.time / kSecondsPerCrossing);
}

}  // namespace orrery
