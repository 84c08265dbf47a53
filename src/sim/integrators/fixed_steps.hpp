#pragma once

#include <algorithm>
#include <cmath>

#include "core/snapshot.hpp"
#include "sim/state/clock.hpp"

namespace orrery {

// Steps of one length. Time is counted in steps from an anchor, so that rounding does not pile up.
class FixedSteps {
 public:
  FixedSteps(Clock& clock, double dt) : clock_(clock), anchor_(clock), dt_(dt) {}

  // How many fit, up to `most`. A step that passes `until` by rounding alone still counts as ending there.
  int64_t fitting(int64_t most, double until) const {
    const double reachable = std::floor((until - anchor_.time) / dt_ + 1e-9) - since_anchor();
    return reachable < static_cast<double>(most) ? static_cast<int64_t>(std::max(reachable, 0.0)) : most;
  }

  void count(int64_t steps) {
    clock_.steps += steps;
    clock_.time = anchor_.time + since_anchor() * dt_;
  }

  void save(RestartState& state) const {
    state["step_anchor"] = {anchor_.time, static_cast<double>(anchor_.steps), dt_};
  }

  void restore(const RestartState& state) {
    const auto saved = state.find("step_anchor");
    if (saved == state.end() || saved->second.size() != 3 || saved->second[2] != dt_) return;
    const double steps = saved->second[1];
    if (steps >= 0 && steps <= static_cast<double>(clock_.steps))
      anchor_ = {saved->second[0], static_cast<int64_t>(steps)};
  }

 private:
  double since_anchor() const { return static_cast<double>(clock_.steps - anchor_.steps); }

  Clock& clock_;
  Clock anchor_;
  double dt_;
};

}  // namespace orrery
