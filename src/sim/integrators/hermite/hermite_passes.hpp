#pragma once

// The work on each body in a block step of the Hermite scheme (Makino and Aarseth 1992).
//
// A span of time is counted in ticks. Each body's step is a power of two, and ends on a multiple of itself,
// so bodies fall due together in blocks, and all are due at the end of the span. A body that is not due has
// a longer step than any that is, so the next block's time is the least among the bodies just corrected.

#include "exec/atomic.hpp"
#include "sim/forces/direct/jerk_sum.hpp"
#include "sim/forces/terms/term_table.hpp"
#include "sim/state/particles.hpp"

namespace orrery::hermite {

using Tick = unsigned long long;
inline constexpr Tick kSpanTicks = Tick{1} << 50;
inline constexpr Tick kNoTick = ~Tick{0};

struct Block {
  Tick time = kNoTick;
  uint32_t active = 0;
  uint32_t has_stuck = 0;
  // If any step is very short, its exponent and then the body's slot. Separations are measured from that
  // body, so that its close partner is not lost in the rounding of their coordinates.
  Tick finest = kNoTick;
};

// What a body carries from one step to the next, beside its position and velocity.
struct Memory {
  Derivatives last;
  double wanted_step = 0;
  double recent_steps = 0;  // a count that fades over a crossing time
};

// Arrays by slot, with each body at its own time.
struct Stars {
  const double* mass;
  Vec3d* position;
  Vec3d* position_low;  // what rounding has taken from it
  Vec3d* velocity;
  Memory* memory;
  Tick* due;
  Tick* step;  // 0 until the first force is known
  double* work;
  double start_time;
  double tick;
  uint8_t* is_stuck;  // it has wanted less than a tick

  ORRERY_HD double time_since_step(size_t slot, Tick now) const {
    return static_cast<double>(static_cast<int64_t>(now - (due[slot] - step[slot]))) * tick;
  }

  ORRERY_HD Vec3d travel(size_t slot, double h) const {
    const Derivatives& last = memory[slot].last;
    return h * (velocity[slot] + (h / 2) * (last.acceleration + (h * (1.0 / 3)) * last.jerk));
  }

  ORRERY_HD Vec3d position_after(size_t slot, double h) const { return position[slot] + travel(slot, h); }

  ORRERY_HD Vec3d velocity_after(size_t slot, double h) const {
    const Derivatives& last = memory[slot].last;
    return velocity[slot] + h * (last.acceleration + (h / 2) * last.jerk);
  }

  ORRERY_HD void schedule(size_t slot, Tick now, Block* next) const {
    const double wanted = memory[slot].wanted_step / tick;
    Tick ticks = now == 0 ? kSpanTicks : now & (~now + 1);
    // A NaN keeps the longest step, and is found at the end of the span.
    if (wanted < static_cast<double>(ticks)) ticks = wanted >= 1 ? Tick{1} << std::ilogb(wanted) : 1;
    if (wanted < 1) {
      is_stuck[slot] = 1;
      atomic_swap(&next->has_stuck, 1U);
    }
    if (ticks < kSpanTicks >> 14)
      atomic_min(&next->finest, static_cast<Tick>(std::ilogb(static_cast<double>(ticks))) << 32 | slot);
    step[slot] = ticks;
    due[slot] = now + ticks;
    atomic_min(&next->time, now + ticks);
  }
};

struct Load {
  Stars stars;
  const Vec3d* position;
  const Vec3d* velocity;
  const Memory* memory;  // null if the forces are not known yet
  Block* first;

  ORRERY_HD void operator()(size_t slot) const {
    stars.position[slot] = position[slot];
    stars.velocity[slot] = velocity[slot];
    stars.position_low[slot] = {};
    stars.work[slot] = 0;
    stars.is_stuck[slot] = 0;
    stars.memory[slot] = memory != nullptr ? memory[slot] : Memory{};
    if (memory != nullptr) return stars.schedule(slot, 0, first);
    stars.due[slot] = stars.step[slot] = 0;
    if (slot == 0) first->time = 0;
  }
};

// Lists the bodies that are due, and brings them and every source to the block's time.
template <class Store>
struct Predict {
  Stars stars;
  Store store;
  size_t sources;
  uint32_t* active;
  Block* block;

  ORRERY_HD void operator()(size_t slot) const {
    const Tick now = block->time;
    if (now > kSpanTicks) return;
    const Tick due = stars.due[slot];
    if (due != now && slot >= sources) return;
    if (due == now) active[atomic_add(&block->active, 1U)] = static_cast<uint32_t>(slot);
    const double h = stars.time_since_step(slot, now);
    Vec3d place = stars.position[slot];
    Vec3d travel = stars.travel(slot, h);
    if (const Tick finest = block->finest; finest != kNoTick) {
      place -= stars.position[static_cast<uint32_t>(finest)];
      travel += stars.position_low[slot];
    }
    store(slot, stars.mass[slot], place + travel, stars.velocity_after(slot, h));
  }
};

// Terms and contacts are compiled out where there are none, since their registers would slow the GPU's
// kernel.
template <bool kHasTerms>
struct Correct {
  Stars stars;
  Weights weight;
  terms::TermSum terms;
  bool terms_do_work;
  double accuracy;
  double longest_step;
  double fading_rate;
  double many_steps;
  double mean_gm;  // G times the mean mass
  double typical_acceleration;
  double rounding;  // of the forces
  Block* block;
  const Tick* hit;  // kNoTick, or else the body has hit another and rests. Null if none can

  ORRERY_HD void operator()(uint32_t slot, Derivatives end) const {
    if (kHasTerms && hit != nullptr && hit[slot] != kNoTick) {
      stars.memory[slot].wanted_step = INFINITY;
      return stars.schedule(slot, block->time, block + 1);
    }
    const double h = static_cast<double>(static_cast<int64_t>(stars.step[slot])) * stars.tick;
    if constexpr (kHasTerms) add_terms(slot, h, end);
    const Derivatives start = stars.memory[slot].last;
    if (h > 0) move(slot, start, end, h);
    const double recent_steps = stars.memory[slot].recent_steps * std::fmax(1 - h * fading_rate, 0.0) + 1;
    double wanted = h > 0 ? next_step(start, end, h, recent_steps) : first_step(end);
    // The derivatives give no warning of a cusp.
    if (kHasTerms && !terms.empty()) {
      const double rate2 = terms.rate2(stars.position[slot], stars.velocity[slot], stars.mass[slot], now());
      if (square(wanted) * rate2 > square(4 * accuracy)) wanted = 4 * accuracy / std::sqrt(rate2);
    }
    stars.memory[slot] = {end, wanted, recent_steps};
    stars.schedule(slot, block->time, block + 1);
  }

  ORRERY_HD double now() const { return stars.start_time + static_cast<double>(block->time) * stars.tick; }

  // The jerk of a force that depends on velocity needs the whole acceleration, so that comes first.
  ORRERY_HD void add_terms(uint32_t slot, double h, Derivatives& end) const {
    using terms::Which;
    const Vec3d x = stars.position_after(slot, h);
    const Vec3d v = stars.velocity_after(slot, h);
    const Vec3d whole =
        terms.has_dissipation
            ? end.acceleration + terms.effect(Which::All, x, v, stars.mass[slot], now()).acceleration
            : Vec3d{};
    const Vec3<Dual> added = terms.along_path(x, v, whole, stars.mass[slot], now()).acceleration;
    end += {value_of(added), rate_of(added)};
  }

  ORRERY_HD Dual power(uint32_t slot, Vec3d acceleration, double time) const {
    return terms.along_path(stars.position[slot], stars.velocity[slot], acceleration, stars.mass[slot], time)
        .power;
  }

  // The two-point rule that is exact for cubics, applied to the velocity, the position and the terms' power.
  ORRERY_HD void move(uint32_t slot, const Derivatives& start, const Derivatives& end, double h) const {
    const double bend = h * h * (1.0 / 12);
    const bool books_work = kHasTerms && terms_do_work && weight(slot) > 0;
    const Dual first = books_work ? power(slot, start.acceleration, now() - h) : 0;
    const Vec3d v0 = stars.velocity[slot];
    const Vec3d v1 =
        v0 + ((h / 2) * (start.acceleration + end.acceleration) + bend * (start.jerk - end.jerk));
    const Vec3d before = stars.position[slot];
    const Vec3d travel =
        stars.position_low[slot] + ((h / 2) * (v0 + v1) + bend * (start.acceleration - end.acceleration));
    const Vec3d after = stars.position[slot] = before + travel;
    stars.position_low[slot] = travel - (after - before);
    stars.velocity[slot] = v1;
    if (!books_work) return;
    const Dual last = power(slot, end.acceleration, now());
    stars.work[slot] += weight(slot) * (h / 2 * (first.value + last.value) + bend * (first.rate - last.rate));
  }

  // Aarseth's rule, with each derivative of the acceleration multiplied by that power of h.
  ORRERY_HD double next_step(const Derivatives& start, const Derivatives& end, double h,
                             double recent_steps) const {
    const Vec3d change = start.acceleration - end.acceleration;
    const double jerk = h * norm(end.jerk);
    const double acceleration = norm(end.acceleration);
    // What rounding alone could give is left out, or a body on which the forces cancel would chase it for
    // ever.
    const double noise = 32 * rounding * (acceleration + typical_acceleration);
    const double snap = std::fmax(norm(6 * change + h * (2 * start.jerk + 4 * end.jerk)) - noise, 0.0);
    const double crackle = std::fmax(norm(12 * change + (6 * h) * (start.jerk + end.jerk)) - 2 * noise, 0.0);
    // A binary makes the same error on each of its many orbits, so a body that is always busy takes more
    // care.
    const double care = recent_steps > many_steps ? std::fmax(std::cbrt(many_steps / recent_steps), 0.2) : 1;
    const double growth =
        care * accuracy * std::sqrt((acceleration * snap + jerk * jerk) / (jerk * crackle + snap * snap));
    return h * (growth < 2 ? growth : 2);
  }

  // Only two derivatives are known. A body at rest has no jerk, so the time to fall onto a mass that pulls
  // this hard stands in for the third.
  ORRERY_HD double first_step(const Derivatives& last) const {
    const double acceleration = norm(last.acceleration) + 1e-3 * typical_acceleration;
    double time = longest_step / accuracy;
    if (const double jerk = norm(last.jerk); acceleration < time * jerk) {
      // Where the pulls cancel, an orbit with this jerk stands in.
      const double orbit = std::exp2((std::log2(mean_gm) - 3 * std::log2(jerk)) / 7);
      time = std::fmin(time, std::fmax(acceleration / jerk, 1e-4 * orbit));
    }
    const double fall = std::sqrt(std::sqrt(mean_gm / acceleration) / acceleration);
    if (fall > 0 && fall < time) time = fall;
    return accuracy * time / 8;
  }
};

}  // namespace orrery::hermite
