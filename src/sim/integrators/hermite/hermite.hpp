#pragma once

// Fourth-order Hermite with individual block steps. One of its whole steps is a span of the plan's dt, at
// whose end all bodies are at the same time. It works on arrays of its own, so a span is taken whole or not
// at all.
//
// A block step is three passes: predict, sum, correct. Its time and its number of bodies stay in the Exec's
// memory, where each pass reads what the one before it left. So the host queues many block steps for a GPU
// without waiting, and those past the end of the span do nothing.

#include <array>
#include <cstring>

#include "exec/greatest.hpp"
#include "sim/integrators/fixed_steps.hpp"
#include "sim/integrators/hermite/hermite_passes.hpp"
#include "sim/integrators/integrator.hpp"

namespace orrery {
namespace hermite {

struct Shortness {
  const Memory* memory;
  ORRERY_HD double operator()(size_t slot) const { return 1 / memory[slot].wanted_step; }
};

struct TideOn {
  Stars stars;
  size_t target;
  ORRERY_HD double operator()(size_t slot) const {
    const double distance = norm(stars.position[slot] - stars.position[target]);
    return slot == target ? 0 : stars.mass[stars.slots.body(slot)] / (distance * distance * distance);
  }
};

struct Haste {
  const Vec3d* velocity;
  ORRERY_HD double operator()(size_t body) const { return norm2(velocity[body]); }
};

// A NaN if any body has overflowed.
template <class Exec>
double damped_energy(Exec& exec, size_t count, const Stars& stars) {
  constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
  const auto term = [=] ORRERY_HD(size_t slot) {
    return is_finite(stars.position[slot]) && is_finite(stars.velocity[slot]) ? stars.damped_energy[slot]
                                                                              : double{kNan};
  };
  return exec.reduce(count, 0.0, term, [] ORRERY_HD(double a, double b) { return a + b; });
}

}  // namespace hermite

template <class Exec>
class Hermite final : public Integrator<Exec> {
 public:
  explicit Hermite(System<Exec> system)
      : system_(system),
        steps_(system.clock, system.plan.dt),
        sum_(system.exec,
             {system.plan.gravitational_constant, system.plan.softening, system.plan.solver_options.precision,
              system.plan.length_scale, system.plan.time_scale}) {}

  void advance(int64_t max_steps, double until) override {
    for (int64_t left = steps_.fitting(max_steps, until); left > 0; --left) {
      system_.clock.damped_energy += integrate(system_.bodies, system_.plan.dt);
      remembered_.swap(memory_);
      steps_.count(1);
    }
  }

  void advance_copy(Bodies<Exec>& copy, double time) override {
    // A time that a step passed by rounding alone has been reached.
    if (time > system_.clock.time) integrate(copy, time - system_.clock.time);
  }

  void save(RestartState& state) override {
    steps_.save(state);
    if (remembered_.size() == 0) return;
    std::vector<double>& numbers = state["hermite_memory"];
    numbers.resize(remembered_.size() * kNumbersPerBody);
    system_.exec.copy(numbers.data(), reinterpret_cast<const double*>(remembered_.data()), numbers.size());
    system_.exec.synchronize();
    state["hermite_setup"] = setup();
  }

  void restore(const RestartState& state) override {
    steps_.restore(state);
    const auto numbers = state.find("hermite_memory");
    const auto saved_setup = state.find("hermite_setup");
    if (numbers == state.end() || numbers->second.size() != system_.bodies.size() * kNumbersPerBody ||
        saved_setup == state.end() || saved_setup->second != setup())
      return;
    system_.exec.copy(reinterpret_cast<double*>(remembered_.resize(system_.bodies.size())),
                      numbers->second.data(), numbers->second.size());
    system_.exec.synchronize();
  }

 private:
  using Block = hermite::Block;
  using Tick = hermite::Tick;
  using Predict = hermite::Predict<typename JerkSum<Exec>::Store>;

  static constexpr size_t kNumbersPerBody = sizeof(hermite::Memory) / sizeof(double);
  static constexpr size_t kQueued = 32;
  static constexpr double kPairsPerLaunch = Exec::kIsGpu ? 0x1p33 : 0x1p25;
  // A span that is on course for more block steps than this, after a fair trial, has stalled.
  static constexpr double kMostBlocks = 0x1p24;
  static constexpr size_t kTrialBlocks = size_t{1} << 16;

  using Queue = std::array<Block, kQueued + 1>;

  // What the remembered pulls and steps depend on.
  std::vector<double> setup() const {
    std::vector<double> numbers = system_.plan.law().numbers();
    numbers.push_back(system_.plan.accuracy);
    return numbers;
  }

  // Returns the energy that damping took.
  double integrate(Bodies<Exec>& bodies, double span) {
    Exec& exec = system_.exec;
    const size_t count = bodies.size();
    const hermite::Stars stars{bodies.slots(),          bodies.mass.data(),    position_.resize(count),
                               velocity_.resize(count), memory_.resize(count), due_.resize(count),
                               step_.resize(count),     damped_.resize(count), span / hermite::kSpanTicks};
    Block* const first = queue_.resize(1)->data();
    Predict predict{stars,
                    sum_.prepare({.count = bodies.massive_count, .total_mass = bodies.total_mass}, count),
                    bodies.massive_count, active_.resize(count)};
    hermite::Correct correct = corrector(stars);

    Queue queue;
    exec.copy(queue_.data(), &queue, 1);
    exec.for_each(count, hermite::Load{stars, bodies.position.data(), bodies.velocity.data(),
                                       remembered_.size() > 0 ? remembered_.data() : nullptr, first});
    for (size_t taken = kQueued;; taken += kQueued) {
      for (size_t k = 0; k < kQueued; ++k) {
        predict.block = correct.block = first + k;
        if (!block_step(predict, correct)) break;
      }
      queue = exec.read(queue_.data());
      const double done = static_cast<double>(queue.back().time) / hermite::kSpanTicks;
      const bool is_stuck = std::ranges::min(queue, {}, &Block::stuck).stuck != hermite::kNoSlot;
      if (is_stuck || (taken >= kTrialBlocks && static_cast<double>(taken) > done * kMostBlocks))
        throw stall(stars);
      if (queue.back().time > hermite::kSpanTicks) break;
      exec.yield(done);
      queue = {queue.back()};
      exec.copy(queue_.data(), &queue, 1);
    }

    const double damped_energy = hermite::damped_energy(exec, count, stars);
    if (!std::isfinite(damped_energy))
      throw Overflow{index_of_greatest(exec, count, hermite::Haste{bodies.velocity.data()})};
    exec.yield(1);
    exec.for_each(count, hermite::Unload{stars, bodies.position.data(), bodies.velocity.data()});
    return damped_energy;
  }

  // Returns false if the span is known to have ended.
  bool block_step(const Predict& predict, const hermite::Correct& correct) {
    Exec& exec = system_.exec;
    const size_t count = system_.bodies.size();
    const auto most = static_cast<uint32_t>(std::clamp(
        kPairsPerLaunch / static_cast<double>(predict.sources + 256), 1.0, static_cast<double>(count)));
    TargetList targets{predict.active, &predict.block->active, 0, most};
    exec.for_each(count, predict);
    // The host waits for the length of the list only if that is free, or if the list may need cutting.
    const uint32_t length = Exec::kIsGpu && most == count ? most : exec.read(targets.length);
    exec.mark("force");
    for (; targets.first < length; targets.first += most) {
      if (!Exec::kIsGpu || length > most) exec.yield(static_cast<double>(targets.first) / length);
      sum_.run(targets, correct);
    }
    exec.mark("integration");
    return length > 0;
  }

  hermite::Correct corrector(const hermite::Stars& stars) const {
    const Plan& plan = system_.plan;
    const Bodies<Exec>& bodies = system_.bodies;
    const double strength = plan.gravitational_constant * bodies.total_mass;
    const bool is_single = Exec::kIsGpu && plan.solver_options.precision == Precision::Single;
    return {.stars = stars,
            .weight = bodies.weights(),
            .law = plan.law(),
            .accuracy = plan.accuracy,
            .longest_step = plan.dt,
            .fading_rate = 1 / plan.time_scale,
            .many_steps = 50 * std::cbrt(std::max<double>(bodies.massive_count, 64)),
            .mean_strength = strength / std::max<double>(bodies.massive_count, 1),
            .typical_acceleration = strength / square(plan.length_scale),
            .rounding = is_single ? 0x1p-24 : 0x1p-53};
  }

  Stall stall(const hermite::Stars& stars) {
    Exec& exec = system_.exec;
    const size_t slot = index_of_greatest(exec, system_.bodies.size(), hermite::Shortness{stars.memory});
    const size_t sources = system_.bodies.massive_count;
    const size_t partner =
        sources > 0 ? index_of_greatest(exec, sources, hermite::TideOn{stars, slot}) : slot;
    const auto body = [&](size_t k) -> size_t {
      return stars.slots.order != nullptr ? exec.read(stars.slots.order + k) : k;
    };
    return {body(slot), body(partner)};
  }

  System<Exec> system_;
  FixedSteps steps_;
  JerkSum<Exec> sum_;
  Buffer<hermite::Memory, Exec> remembered_;  // at the end of the last whole step; empty before the first

  Buffer<Vec3d, Exec> position_;
  Buffer<Vec3d, Exec> velocity_;
  Buffer<hermite::Memory, Exec> memory_;
  Buffer<Tick, Exec> due_;
  Buffer<Tick, Exec> step_;
  Buffer<double, Exec> damped_;
  Buffer<uint32_t, Exec> active_;
  Buffer<Queue, Exec> queue_;
};

}  // namespace orrery
