#pragma once

#include "sim/simulation.hpp"
#include "sim/state/clock.hpp"

namespace orrery {

// A place on a timeline. Several changes can be made at one step.
struct TimelinePlace {
  Clock clock;
  size_t changes = 0;  // how many have been made

  bool is_after(const TimelinePlace& other) const {
    return clock.steps > other.clock.steps || changes > other.changes;
  }
};

struct Checkpoint {
  TimelinePlace place;
  double work = 0;  // seconds of stepping from the start
  Plan plan;
  Snapshot snapshot;

  Simulation restore() const { return Simulation::with_plan(snapshot, plan); }
};

size_t bytes_held(const Snapshot& snapshot);

// Saved states in order of time, thinned so that the longest replay between two stays short.
class Checkpoints {
 public:
  bool empty() const { return kept_.empty(); }
  size_t count() const { return kept_.size(); }
  size_t bytes() const { return bytes_; }
  const Checkpoint& first() const { return kept_.front().checkpoint; }
  const Checkpoint& last() const { return kept_.back().checkpoint; }

  // The latest that is not after `place`, or else the first.
  const Checkpoint& before(const TimelinePlace& place) const;

  void add(Checkpoint checkpoint);
  void drop_after(const TimelinePlace& place);

  // The first goes last, since every step can be reached from it.
  void shrink_to(size_t bytes);

 private:
  struct Kept {
    Checkpoint checkpoint;
    size_t bytes;
  };

  void drop(size_t index);

  std::vector<Kept> kept_;
  size_t bytes_ = 0;
};

}  // namespace orrery
