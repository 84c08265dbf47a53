#include "support/exact_forces.hpp"

namespace orrery::test {

Forces exact_forces(const Snapshot& bodies, double softening, std::span<const size_t> chosen) {
  using Wide = long double;
  const double constant = bodies.units.gravitational_constant();
  Forces forces;
  for (const size_t i : chosen) {
    Vec3<Wide> acceleration{};
    Wide potential = 0;
    for (size_t j = 0; j < bodies.size(); ++j) {
      if (j == i || bodies.mass[j] == 0) continue;
      const Vec3<Wide> separation = bodies.position[j].as<Wide>() - bodies.position[i].as<Wide>();
      const Wide distance = std::sqrt(norm2(separation) + Wide{softening} * softening);
      acceleration += separation * (bodies.mass[j] / (distance * distance * distance));
      potential -= bodies.mass[j] / distance;
    }
    forces.acceleration.push_back(constant * acceleration.as<double>());
    forces.potential.push_back(constant * static_cast<double>(potential));
  }
  return forces;
}

}  // namespace orrery::test
