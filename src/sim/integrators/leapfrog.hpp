#pragma once

// Kick-drift-kick leapfrog: second order, symplectic and reversible, with one force evaluation a step.
// Damping is an exact decay for half a step on either side, which keeps the order.

#include <algorithm>
#include <limits>

#include "core/arithmetic.hpp"
#include "sim/integrators/integrator.hpp"

namespace orrery {

// The work on each body between two force evaluations.
struct KickDrift {
  Vec3d* position;
  Vec3d* velocity;
  const Vec3d* acceleration;
  double dt;
  double decay;  // over half a step
  bool ends_a_step;

  ORRERY_HD Vec3d closing_kick(size_t i) const { return (velocity[i] + acceleration[i] * (dt / 2)) * decay; }

  // One pass ends the last step and begins the next.
  ORRERY_HD void operator()(size_t i) const {
    const Vec3d start = ends_a_step ? closing_kick(i) : velocity[i];
    const Vec3d middle = start * decay + acceleration[i] * (dt / 2);
    velocity[i] = middle;
    position[i] += middle * dt;
  }
};

inline constexpr size_t kAllFinite = std::numeric_limits<size_t>::max();

// Ends the last step. Returns the first body that overflowed, or kAllFinite.
template <class Exec>
size_t close_step(Exec& exec, size_t count, const KickDrift& pass) {
  const auto kick = [=] ORRERY_HD(size_t i) {
    pass.velocity[i] = pass.closing_kick(i);
    return is_finite(pass.velocity[i]) && is_finite(pass.position[i]) ? size_t{kAllFinite} : i;
  };
  return exec.reduce(count, kAllFinite, kick, [] ORRERY_HD(size_t a, size_t b) { return a < b ? a : b; });
}

template <class Exec>
class Leapfrog final : public Integrator<Exec> {
 public:
  explicit Leapfrog(System<Exec> system) : system_(system), anchor_(system.clock) {}

  void advance(int64_t max_steps, double until) override {
    // A step that passes `until` by rounding alone still counts as ending there.
    const double reachable =
        std::floor((until - anchor_.time) / system_.plan.dt + 1e-9) - steps_since_anchor();
    int64_t left = reachable < static_cast<double>(max_steps) ? static_cast<int64_t>(std::max(reachable, 0.0))
                                                              : max_steps;
    for (int64_t batch = batch_size(); left > 0;) {
      const int64_t steps = std::min(batch, left);
      const size_t overflowed = try_steps(steps);
      if (overflowed == kAllFinite) {
        left -= steps;
      } else if (steps > 1) {
        batch = 1;  // go again one by one, to keep every good step
      } else {
        throw Overflow{overflowed};
      }
    }
  }

  void advance_copy(Bodies<Exec>& copy, double time) override {
    refresh_acceleration();
    Buffer<Vec3d, Exec> acceleration;
    acceleration.copy_from(system_.exec, acceleration_);
    const size_t overflowed = run(copy, acceleration.data(), time - system_.clock.time, 1);
    if (overflowed != kAllFinite) throw Overflow{overflowed};
  }

  void save(RestartState& state) override {
    state["leapfrog_anchor"] = {anchor_.time, static_cast<double>(anchor_.steps), system_.plan.dt};
  }

  void restore(const RestartState& state) override {
    const auto saved = state.find("leapfrog_anchor");
    if (saved == state.end() || saved->second.size() != 3 || saved->second[2] != system_.plan.dt) return;
    anchor_ = {saved->second[0], static_cast<int64_t>(saved->second[1])};
  }

 private:
  double steps_since_anchor() const { return static_cast<double>(system_.clock.steps - anchor_.steps); }

  // Steps in a batch share one backup and one wait for the device. A batch takes some milliseconds.
  int64_t batch_size() const {
    constexpr double kPairsPerBatch = Exec::kIsGpu ? 0x1p35 : 0x1p25;
    const double pairs = square(static_cast<double>(system_.bodies.size()));
    return static_cast<int64_t>(std::clamp(kPairsPerBatch / pairs, 1.0, 1024.0));
  }

  void refresh_acceleration() {
    if (acceleration_is_current_) return;
    system_.gravity.evaluate(system_.bodies, acceleration_.resize(system_.bodies.size()));
    acceleration_is_current_ = true;
  }

  size_t run(Bodies<Exec>& bodies, Vec3d* acceleration, double dt, int64_t steps) {
    const double decay = std::exp(-system_.plan.settings.damping * dt / 2);
    KickDrift pass{bodies.position.data(), bodies.velocity.data(), acceleration, dt, decay, false};
    for (int64_t step = 0; step < steps; ++step) {
      system_.exec.for_each(bodies.size(), pass);
      system_.gravity.evaluate(bodies, acceleration);
      pass.ends_a_step = true;
    }
    return close_step(system_.exec, bodies.size(), pass);
  }

  // Takes all of the steps or none.
  size_t try_steps(int64_t steps) {
    Bodies<Exec>& bodies = system_.bodies;
    system_.exec.yield(0);
    refresh_acceleration();
    position_before_.copy_from(system_.exec, bodies.position);
    velocity_before_.copy_from(system_.exec, bodies.velocity);
    const auto roll_back = [&] {
      acceleration_is_current_ = false;
      bodies.position.copy_from(system_.exec, position_before_);
      bodies.velocity.copy_from(system_.exec, velocity_before_);
    };
    size_t overflowed = kAllFinite;
    try {
      overflowed = run(bodies, acceleration_.data(), system_.plan.dt, steps);
    } catch (...) {
      roll_back();
      throw;
    }
    if (overflowed != kAllFinite) {
      roll_back();
      return overflowed;
    }
    system_.clock.steps += steps;
    system_.clock.time = anchor_.time + steps_since_anchor() * system_.plan.dt;
    return kAllFinite;
  }

  System<Exec> system_;
  Clock anchor_;  // time is counted in steps from here, so that rounding does not pile up
  Buffer<Vec3d, Exec> acceleration_;
  bool acceleration_is_current_ = false;
  Buffer<Vec3d, Exec> position_before_;
  Buffer<Vec3d, Exec> velocity_before_;
};

}  // namespace orrery
