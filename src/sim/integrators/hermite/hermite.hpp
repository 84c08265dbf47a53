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

#include "sim/integrators/hermite/contact_watch.hpp"
#include "sim/integrators/hermite/stalls.hpp"

namespace orrery {
namespace hermite {

struct Speed2 {
  const Vec3d* velocity;
  ORRERY_HD double operator()(size_t body) const { return norm2(velocity[body]); }
};

// A NaN if any body has overflowed.
template <class Exec>
double total_work(Exec& exec, size_t count, const Stars& stars) {
  constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
  const auto term = [=] ORRERY_HD(size_t slot) {
    return is_finite(stars.position[slot]) && is_finite(stars.velocity[slot]) ? stars.work[slot]
                                                                              : double{kNan};
  };
  return exec.reduce(count, 0.0, term, [] ORRERY_HD(double a, double b) { return a + b; });
}

struct Saved {
  // The memory holds only under the same law and accuracy.
  ForceLaw law;
  double accuracy = 0;
  std::vector<double> memory;  // a Memory for each slot

  static constexpr int64_t kVersion = 2;
  template <class Self, class Field>
  static void visit(Self& self, Field& field) {
    ForceLaw::visit(self.law, field);
    field("accuracy", self.accuracy);
    field("memory", self.memory);
  }
};

}  // namespace hermite

template <class Exec>
class Hermite final : public Integrator<Exec> {
 public:
  explicit Hermite(const System<Exec>& system) : system_(system), spans_(system), watch_(system) {}

  void advance(int64_t max_steps, double until) override {
    spans_.advance(
        max_steps, until, [&] { return system_.plan.dt; },
        [&](double span) { return integrate(system_.bodies, span, system_.plan.settings.merge); },
        [&] {
          put(system_.bodies);
          remembered_.swap(memory_);
        });
  }

  void advance_copy(Particles<Exec>& copy, double time) override {
    // A time that a step passed by rounding alone has been reached.
    if (time <= system_.clock.time) return;
    integrate(copy, time - system_.clock.time, false);
    put(copy);
  }

  void after_mergers(bool /*accelerations_hold*/) noexcept override {
    remembered_.resize(0);
    sum_.reset();
    spans_.forget();
  }

  void before_losses(const uint8_t* is_kept) override {
    const size_t count = remembered_.size();
    if (count == 0) return;
    const size_t kept = select_flagged(system_.exec, is_kept, count, active_.resize(count));
    gather(system_.exec, kept, remembered_.data(), {active_.data()}, memory_.resize(kept));
    remembered_.swap(memory_);
    sum_.reset();
  }

  std::optional<double> contact_horizon() override { return spans_.contact_horizon(); }

  void save(Archive& archive) override {
    spans_.save(archive);
    if (remembered_.size() == 0) return;
    hermite::Saved saved{system_.plan.law(), system_.plan.accuracy,
                         std::vector<double>(remembered_.size() * kNumbersPerBody)};
    system_.exec.copy(saved.memory.data(), reinterpret_cast<const double*>(remembered_.data()),
                      saved.memory.size());
    system_.exec.synchronize();
    archive.put("hermite", saved);
  }

  void restore(Archive& archive) override {
    spans_.restore(archive);
    const std::optional saved = archive.get<hermite::Saved>("hermite");
    if (!saved || saved->law != system_.plan.law() || saved->accuracy != system_.plan.accuracy) return;
    const size_t count = system_.bodies.size();
    require_sound_state(saved->memory.size() == count * kNumbersPerBody, "hermite",
                        "it does not match the number of bodies");
    system_.exec.copy(reinterpret_cast<double*>(remembered_.resize(count)), saved->memory.data(),
                      saved->memory.size());
    system_.exec.synchronize();
    archive.sections.erase("hermite");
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

  void put(Particles<Exec>& bodies) {
    system_.exec.copy(bodies.position(), position_.data(), bodies.size());
    system_.exec.copy(bodies.velocity(), velocity_.data(), bodies.size());
  }

  Attempt integrate(const Particles<Exec>& bodies, double span, bool watches) {
    return system_.forces.terms().empty() && !watches ? integrate<false>(bodies, span, watches)
                                                      : integrate<true>(bodies, span, watches);
  }

  template <bool kHasTerms>
  Attempt integrate(const Particles<Exec>& bodies, double span, bool watches) {
    Exec& exec = system_.exec;
    const size_t count = bodies.size();
    const hermite::Stars stars{bodies.mass(),
                               position_.resize(count),
                               position_low_.resize(count),
                               velocity_.resize(count),
                               memory_.resize(count),
                               due_.resize(count),
                               step_.resize(count),
                               work_.resize(count),
                               system_.clock.time,
                               span / hermite::kSpanTicks,
                               is_stuck_.resize(count)};
    Block* const first = queue_.resize(1)->data();
    if (!sum_) sum_.emplace(system_.forces.make_jerk_sum());
    Predict predict{stars, sum_->prepare(bodies.sources(), count, system_.forces.softening(bodies)),
                    bodies.massive_count(), active_.resize(count)};
    hermite::Correct<kHasTerms> correct = corrector<kHasTerms>(stars);

    Queue queue;
    exec.copy(queue_.data(), &queue, 1);
    exec.for_each(count, hermite::Load{stars, bodies.position(), bodies.velocity(),
                                       remembered_.size() > 0 ? remembered_.data() : nullptr, first});
    if (watches) {
      watch_.start(stars, active_.data());
      correct.hit = watch_.hits();
      // With no forces yet, the first block is at the start and takes in everyone.
      const Block start{0};
      exec.copy(start_.resize(1), &start, 1);
      if (remembered_.size() > 0) watch_.look(start_.data(), first, true);
    }
    Attempt attempt{span};
    for (size_t taken = kQueued;; taken += kQueued) {
      for (size_t k = 0; k < kQueued; ++k) {
        predict.block = correct.block = first + k;
        if (!block_step(predict, correct)) break;
        if (watches) watch_.look(first + k, first + k + 1, false);
      }
      queue = exec.read(queue_.data());
      const double done = static_cast<double>(queue.back().time) / hermite::kSpanTicks;
      const bool is_endless = taken % kTrialBlocks == 0 && static_cast<double>(taken) > done * kMostBlocks;
      if (std::ranges::any_of(queue, &Block::has_stuck) ||
          (is_endless && hermite::give_up_on_busiest(system_, stars))) {
        const Tick now = std::ranges::max(queue, {}, [](const Block& block) {
                           return block.active > 0 ? block.time : 0;
                         }).time;
        hermite::set_aside_stuck(system_, bodies, stars, now, attempt.losses);
        if (queue.back().time <= hermite::kSpanTicks) {
          const Tick next = hermite::earliest_due(exec, count, stars.due);
          queue.back().time = watches && watch_.cut().stops(next) ? hermite::kNoTick : next;
        }
        queue.back().has_stuck = 0;
      }
      if (queue.back().time > hermite::kSpanTicks) break;
      exec.yield(done);
      queue = {queue.back()};
      exec.copy(queue_.data(), &queue, 1);
    }

    if (const hermite::Cut cut = watches ? watch_.cut() : hermite::Cut{}; cut.step != hermite::kNoTick) {
      attempt.contact_horizon = static_cast<double>(cut.step) * stars.tick * collisions::kHorizonShare;
      if (cut.time < hermite::kSpanTicks) {
        attempt.length = static_cast<double>(cut.time) * stars.tick;
        watch_.make_all_due(cut.time);
        queue = {Block{cut.time}};
        exec.copy(queue_.data(), &queue, 1);
        predict.block = correct.block = first;
        block_step(predict, correct);
      }
    }
    if (watches) watch_.add_losses(attempt.losses);
    attempt.work = hermite::total_work(exec, count, stars);
    if (!std::isfinite(attempt.work))
      throw Overflow{index_of_greatest(exec, count, hermite::Speed2{bodies.velocity()})};
    exec.yield(1);
    return attempt;
  }

  // Returns false if the span is known to have ended.
  template <class Correct>
  bool block_step(const Predict& predict, const Correct& correct) {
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
      sum_->run(targets, correct);
    }
    exec.mark("integration");
    return length > 0;
  }

  template <bool kHasTerms>
  hermite::Correct<kHasTerms> corrector(const hermite::Stars& stars) const {
    const Plan& plan = system_.plan;
    const Particles<Exec>& bodies = system_.bodies;
    const double gm = plan.gravitational_constant * bodies.total_mass();
    const bool is_single = plan.solver_options.precision == Precision::Single;
    return {.stars = stars,
            .weight = bodies.weights(),
            .terms = system_.forces.terms(),
            .terms_do_work = plan.terms.do_work(),
            .accuracy = plan.accuracy,
            .longest_step = plan.dt,
            .fading_rate = 1 / plan.scales.time,
            .many_steps = 50 * std::cbrt(std::max<double>(bodies.massive_count(), 64)),
            .mean_gm = gm / std::max<double>(bodies.massive_count(), 1),
            .typical_acceleration = gm / square(plan.scales.length),
            .rounding = is_single ? 0x1p-24 : 0x1p-53,
            .block = nullptr,
            .hit = nullptr};
  }

  System<Exec> system_;
  Spans<Exec> spans_;
  hermite::ContactWatch<Exec> watch_;
  std::optional<JerkSum<Exec>> sum_;
  Buffer<hermite::Memory, Exec> remembered_;  // at the end of the last whole step; empty before the first

  Buffer<Vec3d, Exec> position_;
  Buffer<Vec3d, Exec> position_low_;
  Buffer<Vec3d, Exec> velocity_;
  Buffer<hermite::Memory, Exec> memory_;
  Buffer<Tick, Exec> due_;
  Buffer<Tick, Exec> step_;
  Buffer<double, Exec> work_;
  Buffer<uint8_t, Exec> is_stuck_;
  Buffer<uint32_t, Exec> active_;
  Buffer<Queue, Exec> queue_;
  Buffer<Block, Exec> start_;
};

}  // namespace orrery
