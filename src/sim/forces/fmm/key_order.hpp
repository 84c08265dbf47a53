#pragma once

// Sorts the bodies along a Morton curve. What the tree needs of the keys is one byte for each body: the
// depth, in the binary subdivision of space, of the cut between it and the body before it.

#include <algorithm>
#include <bit>

#include "exec/atomic.hpp"
#include "exec/sort.hpp"
#include "sim/forces/fmm/cells.hpp"
#include "sim/forces/scaling.hpp"

namespace orrery::tree {

// The sources, then any separate targets as bodies without mass.
struct Input {
  Sources sources;
  Points extra;
  Softening source_softening;
  Softening extra_softening;

  explicit Input(const ForceRequest& request)
      : sources(request.sources),
        extra(request.separate_targets.value_or(Points{})),
        source_softening(request.source_softening()),
        extra_softening(request.target_softening()) {}

  ORRERY_HD size_t count() const { return sources.count + extra.count; }
  ORRERY_HD Vec3d position(size_t i) const {
    return i < sources.count ? sources.position[i] : extra.position[i - sources.count];
  }
  ORRERY_HD double mass(size_t i) const { return i < sources.count ? sources.mass[i] : 0; }
  ORRERY_HD double width(size_t i) const {
    return i < sources.count ? source_softening.width_of(i) : extra_softening.width_of(i - sources.count);
  }

  ORRERY_HD Vec3d middle() const {
    Vec3d sample[5];
    for (size_t k = 0; k < 5; ++k) sample[k] = sources.position[(2 * k + 1) * sources.count / 10];
    return detail::median_of_five(sample);
  }
};

// From the request's coordinates to the tree's.
struct Scaling {
  Vec3d origin;  // among the bodies, so that positions are most precise there and not near an outlier
  Vec3d corner;
  double inverse_side;
  double length_scale;
  double mass_scale;

  ORRERY_HD Vec3d scaled(Vec3d position) const { return (position - origin) * length_scale; }
  ORRERY_HD Vec3d unscaled(Vec3d position) const { return position / length_scale + origin; }
};

struct Extent {
  Box<double> box;
  Vec3d origin;
};

// Its origin is not finite if any position is not.
template <class Exec>
Scaling measure_scaling(Exec& exec, const Input& input, double softening) {
  const auto of_body = [=] ORRERY_HD(size_t i) {
    const Vec3d position = input.position(i);
    // The first body brings the origin. The others add zero, or spoil it if they are not finite.
    return Extent{{position, position}, position * 0.0 + (i == 0 ? input.middle() : Vec3d{})};
  };
  const auto join = []
      ORRERY_HD(const Extent& a, const Extent& b) { return Extent{a.box.with(b.box), a.origin + b.origin}; };
  const Extent extent = exec.reduce(input.count(), Extent{Box<double>::empty(), {}}, of_body, join);
  const Vec3d sides = extent.box.high - extent.box.low;
  const double side = std::max({sides.x, sides.y, sides.z});
  const auto scale_for = [](double size) {
    return std::isnormal(size) ? std::ldexp(1.0, kScaleExponent - 1 - std::ilogb(size)) : 1;
  };
  return {.origin = extent.origin,
          .corner = extent.box.low,
          .inverse_side = side > 0 ? (1 - 0x1p-40) / side : 0,
          .length_scale = scale_for(std::max(side, softening)),
          .mass_scale = scale_for(input.sources.total_mass)};
}

// Moves bit k to bit 3k.
ORRERY_HD inline uint64_t spread_bits(uint64_t bits) {
  bits = (bits | bits << 32) & 0x001f00000000ffff;
  bits = (bits | bits << 16) & 0x001f0000ff0000ff;
  bits = (bits | bits << 8) & 0x100f00f00f00f00f;
  bits = (bits | bits << 4) & 0x10c30c30c30c30c3;
  return (bits | bits << 2) & 0x1249249249249249;
}

ORRERY_HD inline int leading_zeros(uint64_t bits) {
#ifdef __CUDA_ARCH__
  return __clzll(static_cast<long long>(bits));
#else
  return std::countl_zero(bits);
#endif
}

// A stretch of the Morton key: the halvings [done, done + count) of each axis.
struct KeyDigits {
  static constexpr int kAll = 54;
  // Bodies with equal keys are told apart by the bits of their index, at depths beyond the keys' own.
  static constexpr int kTiedDepth = 3 * kAll + 1;
  int done;
  int count;

  ORRERY_HD static Vec3<uint64_t> on_grid(Vec3d position, const Scaling& scaling) {
    return ((position - scaling.corner) * (scaling.inverse_side * 0x1p54)).as<uint64_t>();
  }
  ORRERY_HD static int tied_depth(size_t i) { return kTiedDepth + leading_zeros((i - 1) ^ i); }

  ORRERY_HD uint64_t of(Vec3d position, const Scaling& scaling) const {
    const Vec3<uint64_t> grid = on_grid(position, scaling);
    const auto digits = [&](uint64_t coordinate) {
      return spread_bits(coordinate >> (kAll - done - count) & ((1U << count) - 1));
    };
    return digits(grid.x) << 2 | digits(grid.y) << 1 | digits(grid.z);
  }

  ORRERY_HD uint8_t depth_between(const uint64_t* keys, size_t i) const {
    const uint64_t difference = keys[i - 1] ^ keys[i];
    return static_cast<uint8_t>(difference == 0 ? tied_depth(i)
                                                : 3 * (done + count) - 63 + leading_zeros(difference));
  }
};

ORRERY_HD inline uint64_t first_with_same_key(const uint64_t* keys, size_t i) {
  size_t first = i;
  for (size_t step = size_t{1} << 30; step > 0; step /= 2) {
    if (step <= first && keys[first - step] == keys[i]) first -= step;
  }
  return first;
}

// Leaves the order in `arrays.values`, and returns the depth that the keys reach. Where more than a leaf's
// worth of bodies share a key, as when an outlier stretches the box, they are sorted again by the next
// digits.
template <class Exec>
int sort_bodies(Exec& exec, const Input& input, const Scaling& scaling, SortArrays& arrays, uint8_t* depth,
                uint32_t* crowded) {
  constexpr int kFirstDigits = 21;
  constexpr int kLaterDigits = 11;  // leaves 30 bits for the place reached so far
  const size_t count = input.count();
  for (KeyDigits digits{0, kFirstDigits}; digits.done < KeyDigits::kAll;
       digits = {digits.done + digits.count, kLaterDigits}) {
    const SortArrays before = arrays;
    exec.for_each(count, [=] ORRERY_HD(size_t i) {
      if (digits.done == 0) before.values[i] = static_cast<uint32_t>(i);
      const uint64_t place = digits.done == 0 ? 0 : first_with_same_key(before.keys, i);
      before.spare_keys[i] = place << 3 * kLaterDigits | digits.of(input.position(before.values[i]), scaling);
      if (i == 0) *crowded = 0;
    });
    std::swap(arrays.keys, arrays.spare_keys);
    sort_pairs(exec, arrays, count, 3 * kFirstDigits);
    const uint64_t* keys = arrays.keys;
    exec.for_each(count, [=] ORRERY_HD(size_t i) {
      if (digits.done == 0 || depth[i] >= KeyDigits::kTiedDepth)
        depth[i] = i == 0 ? 0 : digits.depth_between(keys, i);
      const bool starts_run = i == 0 || keys[i - 1] != keys[i];
      if (starts_run && i + kLeafSize < count && keys[i] == keys[i + kLeafSize]) atomic_swap(crowded, 1U);
    });
    if (exec.read(crowded) == 0) return 3 * (digits.done + digits.count);
    exec.yield(0);
  }
  return 3 * KeyDigits::kAll;
}

}  // namespace orrery::tree
