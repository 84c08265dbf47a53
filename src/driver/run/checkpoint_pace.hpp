#pragma once

#include <algorithm>

namespace orrery {

// When a run saves its state, in seconds on the wall clock: soon after the start, and then as often as a
// hundredth of its time allows.
class CheckpointPace {
 public:
  explicit CheckpointPace(double now) : last_(now) {}

  bool is_due(double now) const { return now - last_ >= interval_; }
  void saved(double now) { last_ = now; }
  void cost(double seconds) { interval_ = std::max(kShortestInterval, seconds / kShare); }

 private:
  // A checkpoint waits for the end of a step, so this leaves room for long ones within half a minute.
  static constexpr double kFirstInterval = 10;
  static constexpr double kShortestInterval = 1;
  static constexpr double kShare = 0.01;

  double last_;
  double interval_ = kFirstInterval;
};

}  // namespace orrery
