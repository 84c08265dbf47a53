#pragma once

// Kick-drift-kick leapfrog: second order, symplectic and reversible, with one force evaluation a step.
// Damping is an exact decay for half a step on either side, which keeps the order.

#include <algorithm>
#include <functional>
#include <limits>

#include "core/arithmetic.hpp"
#include "sim/integrators/fixed_steps.hpp"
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

  // Fused by hand: left to the compiler, the rounding would depend on which pass closes a step.
  ORRERY_HD Vec3d kick(Vec3d v, size_t i) const {
    const Vec3d a = acceleration[i];
    return {std::fma(a.x, dt / 2, v.x), std::fma(a.y, dt / 2, v.y), std::fma(a.z, dt / 2, v.z)};
  }

  ORRERY_HD Vec3d closing_kick(size_t i) const { return kick(velocity[i], i) * decay; }

  // One pass ends the last step and begins the next.
  ORRERY_HD void operator()(size_t i) const {
    const Vec3d start = ends_a_step ? closing_kick(i) : velocity[i];
    const Vec3d middle = kick(start * decay, i);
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

struct DampedEnergy {
  Weights weight;
  const Vec3d* start;
  const Vec3d* end;
  double share_of_start;
  double share_of_end;

  ORRERY_HD double operator()(size_t i) const {
    return weight(i) * (share_of_start * norm2(start[i]) + share_of_end * norm2(end[i])) / 2;
  }
};

template <class Exec>
class Leapfrog final : public Integrator<Exec> {
 public:
  explicit Leapfrog(System<Exec> system) : system_(system), steps_(system.clock, system.plan.dt) {}

  void advance(int64_t max_steps, double until) override {
    int64_t left = steps_.fitting(max_steps, until);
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

  void release_scratch() override {
    position_before_ = {};
    velocity_before_ = {};
  }

  void save(RestartState& state) override { steps_.save(state); }
  void restore(const RestartState& state) override { steps_.restore(state); }

 private:
  // Steps in a batch share one backup and one wait for the device. A batch takes some milliseconds.
  int64_t batch_size() const {
    constexpr double kPairsPerBatch = Exec::kIsGpu ? 0x1p35 : 0x1p25;
    if (system_.plan.settings.damping > 0) return 1;  // what it takes is booked after each step
    // Moving a body costs as much as a few hundred pairs.
    const double pairs =
        static_cast<double>(system_.bodies.size()) * static_cast<double>(system_.bodies.massive_count + 256);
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
    const auto step = [&] {
      system_.exec.for_each(bodies.size(), pass);
      system_.gravity.evaluate(bodies, acceleration);
    };
    step();
    pass.ends_a_step = true;
    system_.gravity.repeat(bodies, steps - 1, step);
    return close_step(system_.exec, bodies.size(), pass);
  }

  // In the one step just taken: by the decay at its start, and by the one at its end.
  double energy_taken_by_damping() {
    const double exponent = std::min(system_.plan.settings.damping * system_.plan.dt, 700.0);
    const DampedEnergy term{system_.bodies.weights(), velocity_before_.data(), system_.bodies.velocity.data(),
                            -std::expm1(-exponent), std::expm1(exponent)};
    return system_.exec.reduce(system_.bodies.size(), 0.0, term, std::plus<>());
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
    if (system_.plan.settings.damping > 0) system_.clock.damped_energy += energy_taken_by_damping();
    steps_.count(steps);
    return kAllFinite;
  }

  System<Exec> system_;
  FixedSteps steps_;
  Buffer<Vec3d, Exec> acceleration_;
  bool acceleration_is_current_ = false;
  Buffer<Vec3d, Exec> position_before_;
  Buffer<Vec3d, Exec> velocity_before_;
};

}  // namespace orrery
