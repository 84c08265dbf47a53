#pragma once

#include <functional>

#include "driver/driver.hpp"

namespace orrery {

// Watches a Worker, on its thread.
class WorkerObserver {
 public:
  virtual ~WorkerObserver() = default;

  virtual void loaded(Driver& /*driver*/) {}
  // Gives the most steps that may be taken now.
  virtual int64_t before_steps(Driver& /*driver*/) { return Simulation::kAnySteps; }
  virtual void stepped(Driver& /*driver*/) {}
  virtual void changed(Driver& /*driver*/) {}
  // For costly readings, such as a force error. All of them together get a twentieth of the time.
  virtual void measure(Driver& /*driver*/) {}
};

// How a run is shown. Nothing here changes the trajectory.
struct Playback {
  // Simulated time in a second. Infinity for as fast as the device goes.
  double pace = Simulation::kNever;
  // If set, frames are exactly this far apart in simulated time, and none is skipped: for video.
  std::optional<double> frame_interval;
  // What the next frames are asked for: see Frame.
  Vec3d origin{};
  std::string follow = "none";

  bool operator==(const Playback&) const = default;
};

// What changes only with a load, a change or a merger.
struct Setup {
  Plan plan;
  Statistics statistics;
  Units units;
};

struct WorkerStatus {
  std::shared_ptr<const Setup> setup;  // null until the first load ends
  uint64_t loads = 0;
  bool playing = false;
  double time = 0;  // on show
  int64_t steps = 0;
  size_t count = 0;

  std::string activity;     // of the job under way
  float fraction_done = 0;  // of the force evaluation under way
  double busy_seconds = 0;  // since the step or job under way began

  double step_milliseconds = 0;   // zero until a step of this setup has ended
  std::vector<PhaseTime> phases;  // of a recent step
  double steps_per_second = 0;    // these two are what playback really achieves
  double pace = 0;

  std::shared_ptr<const Health> health;  // a new object for each measurement; null before the first
};

struct WorkerTask {
  enum class Kind { Load, Change, Question };

  Kind kind = Kind::Question;
  std::string activity;
  std::function<Driver()> make;  // a load's first part
  // Returns what hands over the result, so that the status can be brought up to date first.
  std::function<std::function<void()>(Driver&)> run;
  std::function<void(const std::exception_ptr&)> fail;
};

}  // namespace orrery
