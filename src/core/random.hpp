#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>

#include "core/vec3.hpp"

namespace orrery {

// SplitMix64 (Steele, Lea and Flood 2014). The standard library's distributions differ between vendors,
// so they would not give the same scene everywhere. One stream for each body makes a scene independent of
// how it is shared among threads.
class Random {
 public:
  explicit Random(uint64_t seed, uint64_t stream = 0) : state_(mix(mix(seed + kGolden) + stream)) {}

  uint64_t bits() { return mix(state_ += kGolden); }

  // Strictly between 0 and 1.
  double uniform() { return (static_cast<double>(bits() >> 12) + 0.5) * 0x1p-52; }
  double uniform(double low, double high) { return low + (high - low) * uniform(); }
  double angle() { return 2 * std::numbers::pi * uniform(); }

  double normal() {
    const double radius = std::sqrt(-2 * std::log(uniform()));
    return radius * std::cos(angle());
  }

  Vec3d direction() {
    const double z = uniform(-1, 1);
    const double phi = angle();
    const double radius = std::sqrt(1 - z * z);
    return {radius * std::cos(phi), radius * std::sin(phi), z};
  }

 private:
  static constexpr uint64_t kGolden = 0x9e3779b97f4a7c15;

  static uint64_t mix(uint64_t z) {
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
  }

  uint64_t state_;
};

}  // namespace orrery
