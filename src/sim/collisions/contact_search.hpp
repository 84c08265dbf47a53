#pragma once

// Finds the pairs that may touch within a step, in a time that grows as N.
//
// Over the step each body stays within a ball about the middle of its straight path, and only bodies whose
// balls overlap can touch. The balls are sorted into a hierarchical grid: those of ordinary size share fine
// cells, and each level up holds balls four times as large. A pair is found by its smaller level, so one huge
// or fast body costs the others one test each, and does not widen their cells.
//
// Coordinates are integers that wrap round, and a cell's bucket is linear in them. So the grid has no edge, a
// row of cells is one stretch of memory, and bodies that are next to each other read the same stretches.

#include <array>
#include <bit>
#include <cstring>

#include "exec/buffer.hpp"
#include "exec/sort.hpp"
#include "sim/collisions/contacts.hpp"
#include "sim/state/particles.hpp"

namespace orrery::collisions {

inline constexpr int kCellBits = 8;  // a finest cell is 256 of the grid's units across
inline constexpr int kLevels = 10;   // the last takes balls of any size
inline constexpr int kClasses = 2 * kLevels;

// From the bodies' frame to the grid's, in which a typical body is at rest at the origin.
struct GridFrame {
  Vec3d origin;
  Vec3d velocity;
  double per_length;
};

struct alignas(16) Ball {
  Vec3<uint32_t> center;
  float reach;

  ORRERY_HD int level() const {
    int level = 0;
    while (level < kLevels - 1 && reach > largest_reach(level)) ++level;
    return level;
  }

  ORRERY_HD static float largest_reach(int level) {
    return static_cast<float>(1U << (kCellBits + 2 * level));
  }

  // The wrapped distance is never more than the true one.
  ORRERY_HD Vec3f to(const Ball& other) const { return (other.center - center).as<int32_t>().as<float>(); }
};

struct alignas(16) Sweep {
  Vec3f half_step;
  float margin;  // the body's radius, its infall distance and the rounding of the grid
};

// At least the cube root, and within 9% of it: a third of the exponent, by integer division of the bits.
ORRERY_HD inline double cube_root_bound(double value) {
  uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  bits = bits / 3 + 0x2A9F7893782DA1CE;
  std::memcpy(&value, &bits, sizeof bits);
  return 1.05 * value;
}

ORRERY_HD inline double margin_of(const ContactTest& test, size_t slot) {
  return test.radius_of(slot) + cube_root_bound(test.infall3(test.mass[slot]));
}

// The balls of one level that have mass, or that have none, and their stretch of the buckets.
struct Class {
  int level = 0;
  bool is_tracers = false;
  int shift = 0;  // from a coordinate to its cell
  uint32_t first_bucket = 0;
  uint32_t mask = 0;  // 0 for a class that is one short list
  uint32_t y_stride = 0;
  uint32_t z_stride = 0;

  ORRERY_HD uint32_t bucket(uint32_t x, uint32_t y, uint32_t z) const {
    return (x + y * y_stride + z * z_stride) & mask;
  }
};

// A grid as kernels read it. Its arrays are in the order of the buckets.
struct GridView {
  size_t count;
  const Ball* balls;
  const Sweep* sweeps;
  const uint32_t* slots;
  const uint32_t* bucket_starts;
  const Class* classes;  // those that are not empty
  int class_count;
};

// Which levels of the other grid a ball looks in.
enum class Scope { OwnGrid, SameLevelAndUp, HigherLevels };

struct Seeker {
  uint32_t own;
  uint32_t member;  // of its team
};

struct Search {
  ContactTest test;
  GridView from;
  GridView among;
  Scope scope;
  int team_bits;  // two to this power of threads share a ball's candidates

  // The nearest that two straight paths come. A NaN, from a ball too large for the grid, lets the pair pass.
  ORRERY_HD void try_pair(size_t own, size_t other, Vec3f separation) const {
    const Sweep a = from.sweeps[own];
    const Sweep b = among.sweeps[other];
    const Vec3f drift = b.half_step - a.half_step;
    const float share = -dot(separation, drift) / (norm2(drift) + 1e-6F);
    const Vec3f nearest = separation + drift * (share < -1 ? -1 : share > 1 ? 1 : share);
    if (!(norm2(nearest) > square(a.margin + b.margin))) test(from.slots[own], among.slots[other]);
  }

  // Balls that reach further than `most_reach` will find this one themselves.
  ORRERY_HD void scan(Seeker seeker, const Ball& ball, float most_reach, uint32_t first_bucket,
                      uint32_t end_bucket) const {
    const uint32_t end = among.bucket_starts[end_bucket];
    const uint32_t own = seeker.own;
    for (uint32_t k = among.bucket_starts[first_bucket] + seeker.member; k < end; k += 1U << team_bits) {
      const Ball other = among.balls[k];
      const Vec3f separation = ball.to(other);
      const bool is_self = scope == Scope::OwnGrid && k == own;
      if ((norm2(separation) <= square(ball.reach + other.reach)) & (other.reach <= most_reach) & !is_self)
        try_pair(own, k, separation);
    }
  }

  ORRERY_HD void look_in(const Class& kind, Seeker seeker, const Ball& ball, float most_reach) const {
    if (kind.mask == 0) return scan(seeker, ball, most_reach, kind.first_bucket, kind.first_bucket + 1);
    const float largest = Ball::largest_reach(kind.level);
    const auto range = static_cast<uint32_t>(ball.reach + (most_reach < largest ? most_reach : largest)) + 1;
    const Vec3<uint32_t> low = ball.center - Vec3<uint32_t>{range, range, range};
    const auto cells = [&](uint32_t start) {
      return (((start & ((1U << kind.shift) - 1)) + 2 * range) >> kind.shift) + 1;
    };
    for (uint32_t z = 0; z < cells(low.z); ++z) {
      for (uint32_t y = 0; y < cells(low.y); ++y) {
        const uint32_t first =
            kind.bucket(low.x >> kind.shift, (low.y >> kind.shift) + y, (low.z >> kind.shift) + z);
        const uint32_t end = first + cells(low.x);
        const bool wraps = end > kind.mask + 1;
        scan(seeker, ball, most_reach, kind.first_bucket + first,
             kind.first_bucket + (wraps ? kind.mask + 1 : end));
        if (wraps) scan(seeker, ball, most_reach, kind.first_bucket, kind.first_bucket + (end & kind.mask));
      }
    }
  }

  ORRERY_HD void operator()(size_t item) const {
    const auto own = static_cast<uint32_t>(item >> team_bits);
    const Seeker seeker{own, static_cast<uint32_t>(item) & ((1U << team_bits) - 1)};
    const Ball ball = from.balls[own];
    const int level = ball.level();
    const bool is_tracer = from.slots[own] >= test.massive_count;
    for (int c = 0; c < among.class_count; ++c) {
      const Class kind = among.classes[c];
      if (kind.level < level + (scope == Scope::HigherLevels ? 1 : 0) || (is_tracer && kind.is_tracers))
        continue;
      // Within one level of one grid, the larger ball finds the pair, or else the tracer does.
      const bool is_peer = scope == Scope::OwnGrid && kind.level == level;
      if (is_peer && kind.is_tracers) continue;
      look_in(kind, seeker, ball, is_peer && !is_tracer ? ball.reach : INFINITY);
    }
  }
};

// The passes that build a grid: a counting sort by bucket.
struct Entry {
  Ball ball;
  Sweep sweep;
};

struct Place {
  uint32_t bucket;
  uint32_t rank;
};

struct Input {
  ContactTest test;
  Lookup slots;

  ORRERY_HD int class_of(size_t k, const Ball& ball) const {
    return 2 * ball.level() + (slots(k) >= test.massive_count ? 1 : 0);
  }
};

struct MakeEntry : Input {
  GridFrame frame;
  Entry* entries;
  uint32_t* class_sizes;  // of all but the lowest level, which is the rest

  ORRERY_HD void operator()(size_t k) const {
    constexpr double kFarthest = 0x1p62;
    const size_t slot = slots(k);
    const Vec3d half_step = (test.velocity[slot] - frame.velocity) * (test.horizon / 2 * frame.per_length);
    const Vec3d middle = (test.position[slot] - frame.origin) * frame.per_length + half_step;
    const Vec3d bounded =
        lower(upper(middle, {-kFarthest, -kFarthest, -kFarthest}), {kFarthest, kFarthest, kFarthest});
    const float travel = norm(half_step.as<float>());
    const double rounding = 2 + 1e-15 * (std::fabs(middle.x) + std::fabs(middle.y) + std::fabs(middle.z));
    float margin =
        static_cast<float>(1.00001 * margin_of(test, slot) * frame.per_length + rounding) + 1e-5F * travel;
    if (!(margin + travel < 0x1p29F)) margin = INFINITY;
    const Ball ball{bounded.as<int64_t>().as<uint32_t>(), margin < INFINITY ? margin + travel : INFINITY};
    entries[k] = {ball, {half_step.as<float>(), margin}};
    if (ball.level() > 0) atomic_add(class_sizes + class_of(k, ball), 1U);
  }
};

struct CountInBucket : Input {
  const Entry* entries;
  const Class* classes;  // all of them
  uint32_t* bucket_sizes;
  Place* places;

  ORRERY_HD void operator()(size_t k) const {
    const Ball ball = entries[k].ball;
    const Class kind = classes[class_of(k, ball)];
    const uint32_t bucket =
        kind.first_bucket +
        kind.bucket(ball.center.x >> kind.shift, ball.center.y >> kind.shift, ball.center.z >> kind.shift);
    places[k] = {bucket, atomic_add(bucket_sizes + bucket, 1U)};
  }
};

// Scattered writes cost several times what scattered reads do, so only the order is scattered.
struct PutInBucket {
  const Place* places;
  const uint32_t* bucket_starts;
  uint32_t* order;

  ORRERY_HD void operator()(size_t k) const {
    order[bucket_starts[places[k].bucket] + places[k].rank] = static_cast<uint32_t>(k);
  }
};

struct FetchEntry {
  Lookup slot_of;
  const Entry* entries;
  Ball* balls;
  Sweep* sweeps;
  uint32_t* slots;  // the order, until this pass

  ORRERY_HD void operator()(size_t place) const {
    const uint32_t k = slots[place];
    balls[place] = entries[k].ball;
    sweeps[place] = entries[k].sweep;
    slots[place] = static_cast<uint32_t>(slot_of(k));
  }
};

template <class Exec>
class Grid {
 public:
  // Of `count` bodies, of which `tracers` have no mass.
  GridView build(Exec& exec, const ContactTest& test, const GridFrame& frame, Lookup slots, size_t count,
                 size_t tracers) {
    const Input input{test, slots};
    exec.zero(class_sizes_.resize(1), 1);
    exec.for_each(count, MakeEntry{input, frame, entries_.resize(count), class_sizes_.data()->data()});
    Sizes sizes = exec.read(class_sizes_.data());
    sizes[0] = static_cast<uint32_t>(count - tracers);
    sizes[1] = static_cast<uint32_t>(tracers);
    for (int c = 2; c < kClasses; ++c) sizes[c % 2] -= sizes[c];

    // All the classes, and then again those that are not empty.
    std::vector<Class> classes(kClasses);
    uint32_t buckets = 0;
    for (int c = 0; c < kClasses; ++c) {
      if (sizes[c] == 0) continue;
      classes.push_back(classes[c] = lay_out(c, sizes[c], buckets));
      buckets += classes[c].mask + 1;
    }
    top_level_ = classes.back().level;
    exec.copy(classes_.resize(classes.size()), classes.data(), classes.size());

    exec.zero(bucket_starts_.resize(buckets + 1), buckets + 1);
    exec.for_each(count, CountInBucket{input, entries_.data(), classes_.data(), bucket_starts_.data(),
                                       places_.resize(count)});
    exclusive_scan(exec, bucket_starts_.data(), buckets + 1);
    exec.for_each(count, PutInBucket{places_.data(), bucket_starts_.data(), slots_.resize(count)});
    exec.for_each(count, FetchEntry{slots, entries_.data(), balls_.resize(count), sweeps_.resize(count),
                                    slots_.data()});
    return {count,
            balls_.data(),
            sweeps_.data(),
            slots_.data(),
            bucket_starts_.data(),
            classes_.data() + kClasses,
            static_cast<int>(classes.size()) - kClasses};
  }

  int top_level() const { return top_level_; }

 private:
  using Sizes = std::array<uint32_t, kClasses>;

  static Class lay_out(int number, uint32_t size, uint32_t first_bucket) {
    constexpr uint32_t kLongestList = 16;
    const int level = number / 2;
    // Every smaller body looks in a higher level, so its cells are wider, and a look takes fewer rows.
    Class kind{level, number % 2 == 1, kCellBits + 2 * level + (level > 0 ? 1 : 0), first_bucket};
    if (size <= kLongestList || level == kLevels - 1) return kind;
    // No more buckets than cells along an axis, so that the two wrap together.
    const uint32_t buckets = std::min(std::bit_ceil(size), 1U << (32 - kind.shift));
    kind.mask = buckets - 1;
    // Powers of the plastic number spread a lattice of rows most evenly over a line.
    kind.y_stride = static_cast<uint32_t>(0.7548776662466927 * buckets) | 1;
    kind.z_stride = static_cast<uint32_t>(0.5698402909980532 * buckets) | 1;
    return kind;
  }

  Buffer<Sizes, Exec> class_sizes_;
  Buffer<Class, Exec> classes_;
  Buffer<Entry, Exec> entries_;
  Buffer<Place, Exec> places_;
  Buffer<uint32_t, Exec> bucket_starts_;
  Buffer<Ball, Exec> balls_;
  Buffer<Sweep, Exec> sweeps_;
  Buffer<uint32_t, Exec> slots_;
  int top_level_ = 0;
};

// From the medians of a sample of the bodies with mass. It decides the speed of a search, never its result.
template <class Exec>
GridFrame choose_frame(Exec& exec, const ContactTest& test, Buffer<Vec3d, Exec>& buffer) {
  constexpr size_t kSample = 63;
  constexpr double kReachesInCell = 4;
  Vec3d* out = buffer.resize(3 * kSample);
  exec.for_each(kSample, [=] ORRERY_HD(size_t k) {
    const size_t slot = (k * 2654435761U) % test.massive_count;
    out[k] = test.position[slot];
    out[kSample + k] = test.velocity[slot];
    out[2 * kSample + k] = {margin_of(test, slot), 0, 0};
  });
  const std::vector<Vec3d> sample = buffer.download(exec);
  const auto median = [&](const auto& value) {
    std::array<double, kSample> values{};
    for (size_t k = 0; k < kSample; ++k) values[k] = value(k);
    std::ranges::nth_element(values, values.begin() + kSample / 2);
    return values[kSample / 2];
  };
  GridFrame frame{};
  for (int axis = 0; axis < 3; ++axis) {
    frame.origin[axis] = median([&](size_t k) { return sample[k][axis]; });
    frame.velocity[axis] = median([&](size_t k) { return sample[kSample + k][axis]; });
  }
  const double reach = median([&](size_t k) {
    return norm(sample[kSample + k] - frame.velocity) * test.horizon / 2 + sample[2 * kSample + k].x;
  });
  const double size = median([&](size_t k) { return norm(sample[k] - frame.origin); });
  // Far finer cells than this would lose their place to rounding.
  const double cell = std::fmax(kReachesInCell * reach, 1e-9 * size);
  frame.per_length = std::isnormal((1 << kCellBits) / cell) ? (1 << kCellBits) / cell : 1;
  return frame;
}

// With few masses, each body simply tries them all.
struct TryEveryMass {
  ContactTest test;

  ORRERY_HD void operator()(size_t slot) const {
    const size_t end = slot < test.massive_count ? slot : test.massive_count;
    for (uint32_t other = 0; other < end; ++other) test(other, static_cast<uint32_t>(slot));
  }
};

template <class Exec>
class ContactSearch {
 public:
  // Puts every pair that touches in the test's groups.
  void find_all(Exec& exec, const ContactTest& test, size_t count) {
    count_ = count;
    if (test.massive_count <= kMostWithoutGrid) return exec.for_each(count, TryEveryMass{test}, kGrain);
    frame_ = choose_frame(exec, test, sample_);
    everyone_ = grid_.build(exec, test, frame_, {}, count, count - test.massive_count);
    exec.for_each(count, Search{test, everyone_, everyone_, Scope::OwnGrid, 0}, kGrain);
  }

  // The same, when only these bodies have changed since find_all. Their old balls stay in the first grid,
  // which does no harm, since the test itself reads the bodies as they are.
  void find_again(Exec& exec, const ContactTest& test, const uint32_t* changed, size_t changed_count) {
    if (test.massive_count <= kMostWithoutGrid) return find_all(exec, test, count_);
    const GridView few = changed_grid_.build(exec, test, frame_, {changed}, changed_count, 0);
    exec.for_each(changed_count, Search{test, few, few, Scope::OwnGrid, 0}, kGrain);
    exec.for_each(changed_count << kWarpBits, Search{test, few, everyone_, Scope::SameLevelAndUp, kWarpBits},
                  kGrain / 4);
    if (changed_grid_.top_level() > 0)
      exec.for_each(count_, Search{test, everyone_, few, Scope::HigherLevels, 0}, 4 * kGrain);
  }

 private:
  static constexpr size_t kMostWithoutGrid = 32;
  static constexpr size_t kGrain = 1024;
  // A few balls fill a GPU only with a warp each.
  static constexpr int kWarpBits = Exec::kIsGpu ? 5 : 0;

  size_t count_ = 0;
  Buffer<Vec3d, Exec> sample_;
  GridFrame frame_{};
  Grid<Exec> grid_;
  GridView everyone_{};
  Grid<Exec> changed_grid_;
};

}  // namespace orrery::collisions
