#include "sim/diagnostics/mass_radii.hpp"

#include <algorithm>
#include <limits>

namespace orrery {

std::vector<double> mass_radii(std::span<const MassPoint> points, Vec3d center,
                               std::span<const double> fractions) {
  std::vector<std::pair<double, double>> shells;
  shells.reserve(points.size());
  double mass = 0;
  for (const MassPoint& point : points) {
    shells.emplace_back(norm2(point.position - center), point.mass);
    mass += point.mass;
  }
  std::ranges::sort(shells);
  std::vector<double> radii;
  double inside = 0;
  for (const auto& [radius2, shell_mass] : shells) {
    inside += shell_mass;
    while (radii.size() < fractions.size() && inside >= fractions[radii.size()] * mass)
      radii.push_back(std::sqrt(radius2));
  }
  radii.resize(fractions.size());
  return radii;
}

Vec3d inner_center(std::span<const MassPoint> points) {
  constexpr int kRounds = 4;
  Vec3d center{};
  double reach2 = std::numeric_limits<double>::infinity();
  std::vector<double> distances2(points.size());
  for (int round = 0; round < kRounds; ++round) {
    Vec3d moment{};
    double mass = 0;
    for (const MassPoint& point : points) {
      if (norm2(point.position - center) > reach2) continue;
      moment += point.mass * point.position;
      mass += point.mass;
    }
    if (mass == 0) break;
    center = moment / mass;
    for (size_t k = 0; k < points.size(); ++k) distances2[k] = norm2(points[k].position - center);
    const auto middle = distances2.begin() + static_cast<ptrdiff_t>(points.size() / 2);
    std::ranges::nth_element(distances2, middle);
    reach2 = *middle;
  }
  return center;
}

}  // namespace orrery
