#pragma once

// Kick-drift-kick leapfrog: second order, symplectic and reversible, with one force evaluation a step.
// Forces that depend on velocity act alone for half a step on either side, which keeps the order.
//
// This file takes the steps that all bodies share, many at a time. When a body wants a shorter one, the step
// goes to block_steps.hpp.

#include <algorithm>
#include <cmath>

#include "sim/integrators/leapfrog/block_steps.hpp"
#include "sim/integrators/look_ahead.hpp"

namespace orrery {
namespace leapfrog {

// The pair's own forces cancel in the mean, so a merged body inherits the right acceleration.
inline const ColumnOf<Vec3d> kAcceleration{{.name = "acceleration", .on_merge = OnMerge::MassWeighted}};

// After mergers the accelerations are inherited, not evaluated again, so a restart needs them.
struct Inherited {
  ForceLaw law;
  std::vector<Vec3d> acceleration;  // by slot

  static constexpr int64_t kVersion = 2;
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
  explicit Leapfrog(const System<Exec>& system)
      : system_(system), steps_(system.clock, system.plan.dt), blocks_(system), look_ahead_(system) {}

  void advance(int64_t max_steps, double until) override {
    for (bool may_batch = true; max_steps > 0 && system_.losses.empty();) {
      const int64_t steps = may_batch ? std::min(batch_size(), steps_.fitting(max_steps, until)) : 1;
      if (steps > 1) {
        // Otherwise they are taken again one by one, to keep every good step.
        const bool held = try_batch(steps);
        max_steps -= held ? steps : 0;
        may_batch = held || adapts();
        continue;
      }
      const double dt = adapted_step().value_or(system_.plan.dt);
      if (!steps_.fits(dt, until)) return look_for_losses(dt, until);
      take_step(dt);
      --max_steps;
    }
  }

  void advance_copy(Particles<Exec>& copy, double time) override {
    step_copy(copy, time - system_.clock.time, time);
  }

  // Contacts are looked for between whole steps, so those must follow the approach of every pair.
  std::optional<double> adapted_step() override {
    constexpr double kMostStepsOfAPair = 20;
    if (!adapts() || !system_.plan.settings.merge || blocks_.lookout()) return {};
    if (!next_step_) {
      const double steps2 = blocks_.census(system_.bodies, acceleration(), system_.plan.dt).pair_steps2;
      const double excess = std::sqrt(steps2) / kMostStepsOfAPair;
      next_step_ =
          excess > 1 ? std::ldexp(system_.plan.dt, -1 - std::min(std::ilogb(excess), 30)) : system_.plan.dt;
    }
    return next_step_;
  }

  void release_scratch() override {
    position_before_ = {};
    velocity_before_ = {};
    acceleration_before_ = {};
    blocks_.release_scratch();
  }

  const Vec3d* before_mergers() override { return acceleration(); }
  void after_mergers(bool accelerations_hold) noexcept override {
    state_ = accelerations_hold ? State::Inherited : State::Unknown;
    before_losses(nullptr);
  }

  void before_losses(const uint8_t* /*is_kept*/) noexcept override {
    blocks_.forget();
    next_step_.reset();
    look_ahead_.forget();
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

  using Outcome = leapfrog::Outcome;

  bool adapts() const { return system_.plan.accuracy > 0; }

  // Steps in a batch share one backup and one wait for the device. A batch takes some milliseconds.
  int64_t batch_size() {
    constexpr double kPairsPerBatch = Exec::kIsGpu ? 0x1p35 : 0x1p25;
    if (system_.plan.terms.do_work()) return 1;  // it is booked after each step
    if (adapts() && !blocks_.lookout()) return 1;
    // Moving a body costs as much as a few hundred pairs.
    const double pairs = static_cast<double>(system_.bodies.size()) *
                         static_cast<double>(system_.bodies.massive_count() + 256);
    // A batch in which a body wants a shorter step is wasted.
    const double likely = adapts() ? static_cast<double>(shared_steps_) / 16 : 1024;
    return static_cast<int64_t>(std::clamp(std::min(kPairsPerBatch / pairs, likely), 1.0, 1024.0));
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

  // There is only one step if the terms do work, or else nothing depends on the time. `end` is the very time
  // that a restart would evaluate the forces at.
  Outcome share_steps(Particles<Exec>& bodies, double dt, double end, int64_t steps,
                      const leapfrog::Lookout& lookout = {}) {
    Exec& exec = system_.exec;
    Vec3d* acceleration = bodies.scratch(leapfrog::kAcceleration);
    leapfrog::KickDrift pass{bodies.position(), bodies.velocity(), acceleration, dt};
    const auto step = [&] {
      lookout.has_found != nullptr ? exec.for_each(bodies.size(), leapfrog::WatchfulKickDrift{pass, lookout})
                                   : exec.for_each(bodies.size(), pass);
      system_.forces.evaluate(bodies, end, acceleration);
    };
    const double work = blocks_.dissipate(bodies, nullptr, system_.clock.time, dt / 2);
    step();
    pass.ends_a_step = true;
    system_.forces.repeat(bodies, steps - 1, step);
    const size_t overflowed =
        exec.reduce(bodies.size(), leapfrog::kAllFinite, leapfrog::CloseStep{pass}, leapfrog::Least{});
    return {overflowed, work + blocks_.dissipate(bodies, nullptr, end, dt / 2)};
  }

  Outcome step_once(Particles<Exec>& bodies, double dt, double end) {
    Vec3d* acceleration = bodies.scratch(leapfrog::kAcceleration);
    const leapfrog::Census found =
        adapts() && dt > 0 ? blocks_.census(bodies, acceleration, dt) : leapfrog::Census{};
    if (found.wanting == 0) return share_steps(bodies, dt, end, 1);
    shared_steps_ = 0;
    return blocks_.step(bodies, acceleration, found, dt, end);
  }

  // Lost tracers go back to where they were, so that nothing senseless is shown or booked.
  void put_back(const Outcome& outcome, Particles<Exec>& bodies, const Vec3d* position,
                const Vec3d* velocity) {
    for (const Loss& loss : outcome.losses) {
      system_.exec.copy(bodies.position() + loss.tracer, position + loss.tracer, 1);
      system_.exec.copy(bodies.velocity() + loss.tracer, velocity + loss.tracer, 1);
    }
  }

  std::vector<Loss> step_copy(Particles<Exec>& copy, double dt, double end) {
    const Vec3d* now = acceleration();
    system_.exec.copy(copy.scratch(leapfrog::kAcceleration), now, copy.size());
    Outcome outcome = step_once(copy, dt, end);
    if (outcome.overflowed != leapfrog::kAllFinite) throw Overflow{outcome.overflowed};
    put_back(outcome, copy, system_.bodies.position(), system_.bodies.velocity());
    return std::move(outcome.losses);
  }

  void look_for_losses(double dt, double until) {
    if (!adapts() || system_.bodies.tracer_count() == 0 || blocks_.lookout()) return;
    look_ahead_(steps_, dt, until, [&](double length) {
      if (blocks_.census(system_.bodies, acceleration(), length).wanting == 0) return Attempt{length};
      Particles<Exec> copy = system_.bodies.copy(system_.exec);
      return Attempt{.length = length, .losses = step_copy(copy, length, steps_.end_of(length))};
    });
  }

  void take_step(double dt) {
    Outcome outcome;
    const bool held = all_or_nothing([&] {
      outcome = step_once(system_.bodies, dt, steps_.end_of(dt));
      if (outcome.overflowed != leapfrog::kAllFinite) return false;
      system_.report(outcome.losses);
      return true;
    });
    if (!held) throw Overflow{outcome.overflowed};
    put_back(outcome, system_.bodies, position_before_.data(), velocity_before_.data());
    system_.clock.work += outcome.work;
    steps_.count_one(dt);
    ++shared_steps_;
  }

  bool try_batch(int64_t steps) {
    Exec& exec = system_.exec;
    leapfrog::Lookout lookout;
    if (adapts()) {
      lookout = *blocks_.lookout();
      exec.zero(lookout.has_found = has_found_.resize(1), 1);
    }
    const bool held = all_or_nothing([&] {
      const Outcome outcome =
          share_steps(system_.bodies, system_.plan.dt, steps_.time_after(1), steps, lookout);
      return outcome.overflowed == leapfrog::kAllFinite && !(adapts() && exec.read(lookout.has_found) != 0);
    });
    shared_steps_ = held ? shared_steps_ + steps : 0;
    if (held) steps_.count(steps);
    return held;
  }

  // Puts the bodies back if `work` throws or returns false.
  template <class Work>
  bool all_or_nothing(const Work& work) {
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
    bool held = false;
    try {
      held = work();
    } catch (...) {
      roll_back();
      throw;
    }
    if (held) {
      state_ = State::Evaluated;
      next_step_.reset();
      look_ahead_.forget();
    } else {
      roll_back();
    }
    return held;
  }

  System<Exec> system_;
  FixedSteps steps_;
  leapfrog::BlockSteps<Exec> blocks_;
  LookAhead<Exec> look_ahead_;
  std::optional<double> next_step_;
  int64_t shared_steps_ = 256;  // in a row, or so it is hoped at first
  Buffer<uint32_t, Exec> has_found_;
  State state_ = State::Unknown;
  std::vector<Vec3d> restored_;
  Buffer<Vec3d, Exec> position_before_;
  Buffer<Vec3d, Exec> velocity_before_;
  Buffer<Vec3d, Exec> acceleration_before_;
};

}  // namespace orrery
