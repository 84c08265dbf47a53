#pragma once

// Each body's straight path through the next step, in the units of a grid. Its coordinates are integers that
// wrap round, so they are as fine far from the origin as near it.

#include <algorithm>
#include <array>
#include <cstring>

#include "exec/buffer.hpp"
#include "sim/collisions/contacts.hpp"

namespace orrery::collisions {

inline constexpr int kLevels = 10;  // the last takes paths of any size
inline constexpr int kReachBits = 8;

// Each level holds paths that reach four times as far as those of the one below.
ORRERY_HD inline float largest_reach(int level) { return static_cast<float>(1U << (kReachBits + 2 * level)); }

// One whole sector of a GPU's memory, so that a scattered write needs no read.
struct alignas(32) Path {
  Vec3<uint32_t> middle;
  uint32_t slot;
  Vec3f half_step;
  float margin;  // the body's radius, its infall distance and the rounding of the grid

  // How far from its middle it can touch. Fused by hand, so that every kernel finds the same level.
  ORRERY_HD float reach() const {
    const Vec3f h = half_step;
    return margin + std::sqrt(std::fma(h.x, h.x, std::fma(h.y, h.y, h.z * h.z)));
  }

  ORRERY_HD int level() const {
    const float own = reach();
    int level = 0;
    while (level < kLevels - 1 && !(own <= largest_reach(level))) ++level;
    return level;
  }

  // Whether the two come within their margins. The wrapped distance is never more than the true one, and a
  // NaN, from a path too large for the grid, lets the pair pass.
  ORRERY_HD bool meets(const Path& other) const {
    const Vec3f separation = (other.middle - middle).as<int32_t>().as<float>();
    const Vec3f drift = other.half_step - half_step;
    const float approach = -dot(separation, drift);
    const float drift2 = norm2(drift) + 1e-6F;
#ifdef __CUDA_ARCH__
    const float nearest = fminf(fmaxf(approach * square(fast_rsqrt(drift2)), -1), 1);
#else
    const float nearest = std::min(std::max(approach / drift2, -1.0F), 1.0F);
#endif
    return !(norm2(separation + drift * nearest) > square(margin + other.margin));
  }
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

// From the bodies' frame to the grid's, in which a typical body is at rest at the origin.
struct GridFrame {
  Vec3d origin;
  Vec3d velocity;
  double per_length;

  ORRERY_HD Path path_of(const ContactTest& test, size_t slot) const {
    constexpr double kFarthest = 0x1p62;
    const Vec3d half_step = (test.velocity[slot] - velocity) * (test.horizon / 2 * per_length);
    const Vec3d middle = (test.position[slot] - origin) * per_length + half_step;
    const Vec3d bounded =
        lower(upper(middle, {-kFarthest, -kFarthest, -kFarthest}), {kFarthest, kFarthest, kFarthest});
    const float travel = norm(half_step.as<float>());
    const double rounding = 2 + 1e-15 * (std::fabs(middle.x) + std::fabs(middle.y) + std::fabs(middle.z));
    const float margin =
        static_cast<float>(1.00001 * margin_of(test, slot) * per_length + rounding) + 1e-5F * travel;
    return {bounded.as<int64_t>().as<uint32_t>(), static_cast<uint32_t>(slot), half_step.as<float>(),
            margin + travel < 0x1p29F ? margin : INFINITY};
  }
};

// Visits each number below `count` once, in an order that is spread evenly. The factor is a prime.
ORRERY_HD inline size_t scrambled(size_t k, size_t count) { return k * 2654435761U % count; }

// From the medians of a sample of the bodies with mass. It decides the speed of a search, never its result.
template <class Exec>
GridFrame choose_frame(Exec& exec, const ContactTest& test, Buffer<Vec3d, Exec>& buffer) {
  constexpr size_t kSample = 63;
  constexpr double kReachesInLowestLevel = 4;
  Vec3d* out = buffer.resize(3 * kSample);
  exec.for_each(kSample, [=] ORRERY_HD(size_t k) {
    const size_t slot = scrambled(k, test.massive_count);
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
  const double per_length = largest_reach(0) / std::fmax(kReachesInLowestLevel * reach, 1e-9 * size);
  frame.per_length = std::isnormal(per_length) ? per_length : 1;
  return frame;
}

}  // namespace orrery::collisions
