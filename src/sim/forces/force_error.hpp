#pragma once

#include <span>
#include <vector>

#include "core/vec3.hpp"

namespace orrery {

// Where the pulls on a body cancel, no solver can give what is left to a relative error. There an error of
// this share of their summed sizes is allowed.
inline constexpr double kErrorFloor = 1e-6;

// Of the bodies' relative errors. A value that is not finite makes all three infinite.
struct ForceError {
  double median = 0;
  double p99 = 0;
  double max = 0;
};

// Of |a - a_exact| / |a_exact|.
ForceError compare_forces(std::span<const Vec3d> found, std::span<const Vec3d> exact);

// The same with the floor, given the summed sizes of the pulls on each body. A body's error is then below
// `force_error` if it is within that share of its acceleration, or within the floor.
ForceError compare_forces(std::span<const Vec3d> found, std::span<const Vec3d> exact,
                          std::span<const double> sums_of_sizes, double force_error);

// Up to `wanted` different indices below `count`, spread over all of them, and the same on every call.
std::vector<size_t> sample_indices(size_t count, size_t wanted);

}  // namespace orrery
