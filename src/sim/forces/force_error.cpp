#include "sim/forces/force_error.hpp"

#include <algorithm>
#include <limits>

#include "core/random.hpp"

namespace orrery {

ForceError compare_forces(std::span<const Vec3d> found, std::span<const Vec3d> exact) {
  return compare_forces(found, exact, std::vector<double>(exact.size()), 1);
}

ForceError compare_forces(std::span<const Vec3d> found, std::span<const Vec3d> exact,
                          std::span<const double> sums_of_sizes, double force_error) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  if (found.empty() || found.size() != exact.size()) return {kInfinity, kInfinity, kInfinity};
  // Where that leaves nothing to divide by, an error is measured against the largest acceleration.
  double largest = std::numeric_limits<double>::min();
  for (const Vec3d a : exact) largest = std::max(largest, norm(a));
  std::vector<double> errors;
  for (size_t i = 0; i < found.size(); ++i) {
    const double size = std::max(norm(exact[i]), sums_of_sizes[i] * kErrorFloor / force_error);
    errors.push_back(norm(found[i] - exact[i]) / (size > 0 ? size : largest));
    if (!std::isfinite(errors.back())) return {kInfinity, kInfinity, kInfinity};
  }
  std::ranges::sort(errors);
  return {errors[errors.size() / 2], errors[errors.size() * 99 / 100], errors.back()};
}

std::vector<size_t> sample_indices(size_t count, size_t wanted) {
  std::vector<size_t> indices(std::min(count, wanted));
  Random random(count);
  for (size_t k = 0; k < indices.size(); ++k) {
    const size_t begin = k * count / indices.size();
    const size_t end = (k + 1) * count / indices.size();
    indices[k] = begin + random.bits() % (end - begin);
  }
  return indices;
}

}  // namespace orrery
