#pragma once

// Kick-drift-kick leapfrog: second order, symplectic and reversible, with one force evaluation a step.
// Forces that depend on velocity act alone for half a step on either side, which keeps the order.

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/arithmetic.hpp"
#include "sim/integrators/integrator.hpp"

namespace orrery {
namespace leapfrog {

// The pair's own forces cancel in the mean, so a merged body inherits the right acceleration.
inline const ColumnOf<Vec3d> kAcceleration{{.name = "acceleration", .on_merge = OnMerge::MassWeighted}};

// The work on each body between two force evaluations.
struct KickDrift {
  Vec3d* position;
  Vec3d* velocity;
  const Vec3d* acceleration;
  double dt;
  bool ends_a_step;

  // Fused by hand: left to the compiler, the rounding would depend on which pass closes a step.
  ORRERY_HD Vec3d kick(Vec3d v, size_t i) const {
    const Vec3d a = acceleration[i];
    return {std::fma(a.x, dt / 2, v.x), std::fma(a.y, dt / 2, v.y), std::fma(a.z, dt / 2, v.z)};
  }

  // One pass ends the last step and begins the next.
  ORRERY_HD void operator()(size_t i) const {
    const Vec3d middle = kick(ends_a_step ? kick(velocity[i], i) : velocity[i], i);
    velocity[i] = middle;
    position[i] += middle * dt;
  }
};

inline constexpr size_t kAllFinite = std::numeric_limits<size_t>::max();

// Ends the last step. Returns the first body that overflowed, or kAllFinite.
template <class Exec>
size_t close_step(Exec& exec, size_t count, const KickDrift& pass) {
  const auto kick = [=] ORRERY_HD(size_t i) {
    pass.velocity[i] = pass.kick(pass.velocity[i], i);
    return is_finite(pass.velocity[i]) && is_finite(pass.position[i]) ? size_t{kAllFinite} : i;
  };
  return exec.reduce(count, kAllFinite, kick, [] ORRERY_HD(size_t a, size_t b) { return a < b ? a : b; });
}

// Lets the dissipative terms act for a time h at one end of a step. Returns the work that they do, with that
// of the moving potentials by the trapezoid rule.
template <class Exec>
double dissipate(Exec& exec, Particles<Exec>& bodies, const terms::TermSum& terms, bool terms_move,
                 double time, double h) {
  const Weights weight = bodies.weights();
  const double* mass = bodies.mass();
  const Vec3d* position = bodies.position();
  Vec3d* velocity = bodies.velocity();
  const auto work = [=] ORRERY_HD(size_t i) {
    const Vec3d before = velocity[i];
    const Vec3d after = velocity[i] = terms.dissipate(position[i], before, mass[i], time, h);
    if (weight(i) == 0) return 0.0;
    const double power = terms_move ? terms.potentials(position[i], time).power : 0;
    return weight(i) * (dot(after - before, after + before) / 2 + h * power);
  };
  return exec.reduce(bodies.size(), 0.0, work, std::plus<>());
}

// After mergers the accelerations are inherited, not evaluated again, so a restart needs them.
struct Inherited {
  ForceLaw law;
  std::vector<Vec3d> acceleration;  // by slot

  static constexpr int64_t kVersion = 1;
  template <class Self, class Field>
  static void visit(Self& self, Field& field) {
    ForceLaw::visit(self.law, field);
    field("acceleration", self.acceleration);
  }
};

}  // namespace leapfrog

template <class Exec>
class Leapfrog final : public Integrator<Exec> {
 public:
  explicit Leapfrog(const System<Exec>& system) : system_(system), steps_(system.clock, system.plan.dt) {}

  void advance(int64_t max_steps, double until) override {
    int64_t left = steps_.fitting(max_steps, until);
    for (int64_t batch = batch_size(); left > 0;) {
      const int64_t steps = std::min(batch, left);
      const size_t overflowed = try_steps(steps);
      if (overflowed == leapfrog::kAllFinite) {
        left -= steps;
      } else if (steps > 1) {
        batch = 1;  // go again one by one, to keep every good step
      } else {
        throw Overflow{overflowed};
      }
    }
  }

  void advance_copy(Particles<Exec>& copy, double time) override {
    const Vec3d* now = acceleration();
    system_.exec.copy(copy.scratch(leapfrog::kAcceleration), now, copy.size());
    const size_t overflowed = run(copy, time - system_.clock.time, 1).overflowed;
    if (overflowed != leapfrog::kAllFinite) throw Overflow{overflowed};
  }

  void release_scratch() override {
    position_before_ = {};
    velocity_before_ = {};
    acceleration_before_ = {};
  }

  const Vec3d* before_mergers() override { return acceleration(); }
  void after_mergers(bool accelerations_hold) noexcept override {
    state_ = accelerations_hold ? State::Inherited : State::Unknown;
  }

  void save(Archive& archive) override {
    steps_.save(archive);
    if (state_ != State::Inherited && restored_.empty()) return;
    leapfrog::Inherited inherited{system_.plan.law(), std::vector<Vec3d>(system_.bodies.size())};
    system_.exec.copy(inherited.acceleration.data(), acceleration(), system_.bodies.size());
    system_.exec.synchronize();
    archive.put("leapfrog", inherited);
  }

  void restore(Archive& archive) override {
    steps_.restore(archive);
    std::optional inherited = archive.take<leapfrog::Inherited>("leapfrog");
    if (!inherited || inherited->law != system_.plan.law()) return;
    require_sound_state(inherited->acceleration.size() == system_.bodies.size(), "leapfrog",
                        "it does not match the number of bodies");
    restored_ = std::move(inherited->acceleration);
  }

 private:
  // Of the column of accelerations.
  enum class State { Unknown, Evaluated, Inherited };

  struct Outcome {
    size_t overflowed;
    double work;
  };

  // Steps in a batch share one backup and one wait for the device. A batch takes some milliseconds.
  int64_t batch_size() const {
    constexpr double kPairsPerBatch = Exec::kIsGpu ? 0x1p35 : 0x1p25;
    if (system_.plan.terms.do_work()) return 1;  // it is booked after each step
    // Moving a body costs as much as a few hundred pairs.
    const double pairs = static_cast<double>(system_.bodies.size()) *
                         static_cast<double>(system_.bodies.massive_count() + 256);
    return static_cast<int64_t>(std::clamp(kPairsPerBatch / pairs, 1.0, 1024.0));
  }

  // At the end of the last whole step.
  Vec3d* acceleration() {
    Vec3d* column = system_.bodies.scratch(leapfrog::kAcceleration);
    if (!restored_.empty()) {
      system_.exec.copy(column, restored_.data(), restored_.size());
      system_.exec.synchronize();
      restored_ = std::vector<Vec3d>();
      state_ = State::Inherited;
    } else if (state_ == State::Unknown) {
      system_.forces.evaluate(system_.bodies, system_.clock.time, column);
      state_ = State::Evaluated;
    }
    return column;
  }

  // There is only one step if the terms do work, or else nothing depends on the time.
  Outcome run(Particles<Exec>& bodies, double dt, int64_t steps) {
    Exec& exec = system_.exec;
    const ForceTerms& terms = system_.plan.terms;
    const double start = system_.clock.time;
    // The very time that a restart would evaluate these forces at.
    const double end = &bodies == &system_.bodies ? steps_.time_after(1) : start + dt;
    const auto dissipate = [&](double time) {
      return terms.do_work()
                 ? leapfrog::dissipate(exec, bodies, system_.forces.terms(), terms.move(), time, dt / 2)
                 : 0;
    };
    Vec3d* acceleration = bodies.scratch(leapfrog::kAcceleration);
    leapfrog::KickDrift pass{bodies.position(), bodies.velocity(), acceleration, dt, false};
    const auto step = [&] {
      exec.for_each(bodies.size(), pass);
      system_.forces.evaluate(bodies, end, acceleration);
    };
    const double work = dissipate(start);
    step();
    pass.ends_a_step = true;
    system_.forces.repeat(bodies, steps - 1, step);
    const size_t overflowed = leapfrog::close_step(exec, bodies.size(), pass);
    return {overflowed, work + dissipate(end)};
  }

  // Takes all of the steps or none.
  size_t try_steps(int64_t steps) {
    Exec& exec = system_.exec;
    Particles<Exec>& bodies = system_.bodies;
    const size_t count = bodies.size();
    exec.yield(0);
    Vec3d* column = acceleration();
    exec.copy(position_before_.resize(count), bodies.position(), count);
    exec.copy(velocity_before_.resize(count), bodies.velocity(), count);
    if (state_ == State::Inherited) exec.copy(acceleration_before_.resize(count), column, count);
    const auto roll_back = [&] {
      exec.copy(bodies.position(), position_before_.data(), count);
      exec.copy(bodies.velocity(), velocity_before_.data(), count);
      if (state_ == State::Inherited) return exec.copy(column, acceleration_before_.data(), count);
      state_ = State::Unknown;
    };
    Outcome outcome{};
    try {
      outcome = run(bodies, system_.plan.dt, steps);
    } catch (...) {
      roll_back();
      throw;
    }
    if (outcome.overflowed != leapfrog::kAllFinite) {
      roll_back();
      return outcome.overflowed;
    }
    state_ = State::Evaluated;
    system_.clock.work += outcome.work;
    steps_.count(steps);
    return leapfrog::kAllFinite;
  }

  System<Exec> system_;
  FixedSteps steps_;
  State state_ = State::Unknown;
  std::vector<Vec3d> restored_;
  Buffer<Vec3d, Exec> position_before_;
  Buffer<Vec3d, Exec> velocity_before_;
  Buffer<Vec3d, Exec> acceleration_before_;
};

}  // namespace orrery
