#pragma once

// Finds contacts on the real paths. After each block step, the bodies that took it look for a mass that they
// will touch within their next. A tracer that does is lost. Two masses end the span there, and merge before
// the next.

#include <bit>

#include "sim/collisions/approach.hpp"
#include "sim/integrators/hermite/hermite_passes.hpp"
#include "sim/integrators/spans.hpp"

namespace orrery::hermite {

// A tracer's hit is a time in its upper bits and a slot in its lower ones, so that the earliest is the least.
// Its speed is kept in the same way, as the leading bits of a float.
inline constexpr int kSlotBits = 30;
inline constexpr int kDroppedBits = 17;

struct Cut {
  Tick time = kNoTick;
  Tick step = kNoTick;  // the shortest in which a contact was found

  ORRERY_HD bool stops(Tick block) const { return time < kSpanTicks && block >= time; }
};

struct Watch {
  Stars stars;
  collisions::Radii radii;
  const uint32_t* active;
  Block* block;
  Vec3d* position;  // of the masses, at the block's time
  Vec3d* velocity;
  Tick* next_look;  // before which nothing can come near
  uint8_t* is_looking;
  Tick* hit;
  Tick* hit_speed;
  Cut* cut;
  double accuracy;
};

struct StartWatch : Watch {
  ORRERY_HD void operator()(size_t slot) const {
    next_look[slot] = 0;
    hit[slot] = hit_speed[slot] = kNoTick;
    if (slot == 0) *cut = {};
  }
};

struct Locate : Watch {
  ORRERY_HD void operator()(size_t slot) const {
    const Tick now = block->time;
    if (now >= kSpanTicks) return;
    const Tick since = now - (stars.due[slot] - stars.step[slot]);
    const bool looks = since == 0 && stars.due[slot] >= next_look[slot] && hit[slot] == kNoTick;
    is_looking[slot] = looks ? 1 : 0;
    // Over longer than a fifth of its time scale, its path would bend too much to be foreseen.
    if (looks) next_look[slot] = now + static_cast<Tick>(std::fmin(0.2 / accuracy, 64.0)) * stars.step[slot];
    if (slot >= radii.massive_count) return;
    const double h = stars.time_since_step(slot, now);
    position[slot] = stars.position_after(slot, h);
    velocity[slot] = stars.velocity_after(slot, h);
  }
};

// Item k is one of `lanes` that share the masses, for every `stride`-th body of the block.
struct Look : Watch {
  size_t lanes;
  size_t stride;
  size_t everyone;  // at the start of a span, their number; otherwise 0

  ORRERY_HD void operator()(size_t item) const {
    if (block->time >= kSpanTicks) return;
    const size_t count = everyone > 0 ? everyone : block->active;
    for (size_t k = item / lanes; k < count; k += stride) {
      const size_t slot = everyone > 0 ? k : active[k];
      if (is_looking[slot] != 0) look(slot, item % lanes);
    }
  }

  ORRERY_HD void look(size_t slot, size_t lane) const {
    const Vec3d x = stars.position[slot];
    const Vec3d v = stars.velocity[slot];
    const double own_radius = radii(slot);
    const double step = static_cast<double>(static_cast<int64_t>(stars.step[slot])) * stars.tick;
    // The least squared time in which a mass could cover its distance, as a quotient.
    double distance2 = 1;
    double speed2 = 0;
    for (size_t j = lane; j < radii.massive_count; j += lanes) {
      const double apart2 = norm2(x - position[j]);
      const double closing2 = norm2(v - velocity[j]);
      const double contact = own_radius + radii(j);
      if (j == slot) continue;
      if (apart2 < 16 * (square(contact) + closing2 * square(step))) {
        try_contact(slot, j, contact, step);
        distance2 = 0;
      } else if (closing2 * distance2 > speed2 * apart2) {
        distance2 = apart2;
        speed2 = closing2;
      }
    }
    const double ticks = distance2 == 0 ? 0 : std::sqrt(distance2 / speed2) / (4 * stars.tick);
    if (ticks < static_cast<double>(kSpanTicks))
      atomic_min(next_look + slot, block->time + static_cast<Tick>(ticks));
  }

  ORRERY_HD void try_contact(size_t slot, size_t j, double contact, double step) const {
    const Tick now = block->time;
    const Derivatives& own = stars.memory[slot].last;
    const Derivatives& other = stars.memory[j].last;
    const double since = stars.time_since_step(j, now);
    const collisions::Approach approach{
        stars.position[slot] - position[j], stars.velocity[slot] - velocity[j],
        own.acceleration - other.acceleration - since * other.jerk, own.jerk - other.jerk};
    const double time = approach.time_of_contact(contact, step);
    if (!(time <= step)) return;
    if (slot < radii.massive_count) {
      atomic_min(&cut->time, now + 1 + static_cast<Tick>(approach.time_to_stop(contact, step) / stars.tick));
      atomic_min(&cut->step, stars.step[slot]);
      return;
    }
    const Tick when = (now + static_cast<Tick>(time / stars.tick)) >> kDroppedBits << kSlotBits;
    // In units of the span, which keeps it within a float's range.
    const auto speed =
        static_cast<float>(norm(approach.velocity_at(time)) * (stars.tick * kSpanTicks / contact));
    atomic_min(hit + slot, when | j);
    atomic_min(hit_speed + slot, when | std::bit_cast<uint32_t>(speed) >> 2);
  }
};

// The blocks at and after a cut do nothing.
struct StopAtCut : Watch {
  ORRERY_HD void operator()(size_t /*one*/) const {
    if (cut->stops(block->time)) block->time = kNoTick;
  }
};

struct FallDue : Watch {
  Tick time;

  ORRERY_HD void operator()(size_t slot) const {
    if (stars.due[slot] == kNoTick) return;
    stars.step[slot] -= stars.due[slot] - time;
    stars.due[slot] = time;
  }
};

struct FlagHit {
  const Tick* hit;
  uint8_t* flags;

  ORRERY_HD void operator()(size_t slot) const { flags[slot] = hit[slot] != kNoTick ? 1 : 0; }
};

struct ReadHit : Watch {
  const uint32_t* slots;
  Loss* losses;

  ORRERY_HD void operator()(size_t k) const {
    constexpr Tick kLowBits = (Tick{1} << kSlotBits) - 1;
    const size_t slot = slots[k];
    const size_t partner = hit[slot] & kLowBits;
    const double time = static_cast<double>(hit[slot] >> kSlotBits << kDroppedBits) * stars.tick;
    const auto speed = std::bit_cast<float>(static_cast<uint32_t>(hit_speed[slot] & kLowBits) << 2);
    losses[k] = {slot, partner, stars.start_time + time,
                 speed * (radii(slot) + radii(partner)) / (stars.tick * kSpanTicks), true};
  }
};

template <class Exec>
class ContactWatch {
 public:
  explicit ContactWatch(const System<Exec>& system) : system_(system) {}

  const Tick* hits() const { return hit_.data(); }

  void start(const Stars& stars, const uint32_t* active) {
    const Particles<Exec>& bodies = system_.bodies;
    const size_t count = bodies.size();
    const size_t massive = bodies.massive_count();
    watch_ = {stars,
              {bodies.find(kRadiusColumn), system_.plan.merge_radius, massive},
              active,
              nullptr,
              position_.resize(massive),
              velocity_.resize(massive),
              next_look_.resize(count),
              flags_.resize(count),
              hit_.resize(count),
              hit_speed_.resize(count),
              cut_.resize(1),
              system_.plan.accuracy};
    system_.exec.for_each(count, StartWatch{watch_});
  }

  // After the block step `done`, before the one at `next`. With `everyone`, all bodies are at that time.
  void look(Block* done, Block* next, bool everyone) {
    constexpr size_t kLanes = Exec::kIsGpu ? 64 : 1;
    Exec& exec = system_.exec;
    const size_t count = system_.bodies.size();
    const size_t stride = Exec::kIsGpu ? std::min<size_t>(count, 2048)
                          : everyone   ? count
                                       : exec.read(done).active;
    watch_.block = done;
    exec.for_each(count, Locate{watch_});
    exec.for_each(stride * kLanes, Look{watch_, kLanes, stride, everyone ? count : 0},
                  divide_up(size_t{1} << 15, watch_.radii.massive_count + 16));
    watch_.block = next;
    exec.for_each(1, StopAtCut{watch_});
  }

  Cut cut() { return system_.exec.read(cut_.data()); }
  void make_all_due(Tick time) { system_.exec.for_each(system_.bodies.size(), FallDue{watch_, time}); }

  void add_losses(std::vector<Loss>& losses) {
    Exec& exec = system_.exec;
    const size_t count = system_.bodies.size();
    if (system_.bodies.tracer_count() == 0) return;
    exec.for_each(count, FlagHit{hit_.data(), flags_.data()});
    const size_t lost = select_flagged(exec, flags_.data(), count, lost_.resize(count));
    if (lost == 0) return;
    const Buffer<Loss, Exec> found(lost);
    exec.for_each(lost, ReadHit{watch_, lost_.data(), found.data()});
    std::ranges::copy(found.download(exec), std::back_inserter(losses));
  }

 private:
  System<Exec> system_;
  Watch watch_{};
  Buffer<Vec3d, Exec> position_;
  Buffer<Vec3d, Exec> velocity_;
  Buffer<Tick, Exec> next_look_;
  Buffer<uint8_t, Exec> flags_;
  Buffer<Tick, Exec> hit_;
  Buffer<Tick, Exec> hit_speed_;
  Buffer<Cut, Exec> cut_;
  Buffer<uint32_t, Exec> lost_;
};

}  // namespace orrery::hermite
