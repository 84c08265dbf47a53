#pragma once

#include <span>
#include <vector>

#include "core/vec3.hpp"

namespace orrery {

// Of |a - a_exact| / |a_exact| over bodies. A value that is not finite makes all three infinite.
struct ForceError {
  double median = 0;
  double p99 = 0;
  double max = 0;
};

ForceError compare_forces(std::span<const Vec3d> found, std::span<const Vec3d> exact);

// Up to `wanted` different indices below `count`, spread over all of them, and the same on every call.
std::vector<size_t> sample_indices(size_t count, size_t wanted);

}  // namespace orrery
