#include "support/exact_forces.hpp"

namespace orrery::test {
namespace {

using Wide = long double;

// Of a unit mass.
struct Law {
  Wide depth;
  Wide pull_per_distance;
};

Law softened_law(Wide distance2, Wide length, SofteningKernel kernel) {
  const Wide support = 2.8L * length;
  if (kernel == SofteningKernel::Plummer || distance2 >= support * support) {
    const Wide depth = 1 / std::sqrt(distance2 + (kernel == SofteningKernel::Plummer ? length * length : 0));
    return {depth, depth * depth * depth};
  }
  // Both halves of the spline's density, integrated term by term.
  const Wide u = std::sqrt(distance2) / support;
  const Wide u2 = u * u;
  const Wide u3 = u2 * u;
  const Wide depth = u < 0.5L ? 42 - 80 * u2 + 144 * u2 * u2 - 96 * u2 * u3
                              : 48 - 1 / u - 160 * u2 + 240 * u3 - 144 * u2 * u2 + 32 * u2 * u3;
  const Wide pull = u < 0.5L ? 160 - 576 * u2 + 480 * u3 : 320 - 1 / u3 - 720 * u + 576 * u2 - 160 * u3;
  return {depth / (15 * support), pull / (15 * support * support * support)};
}

}  // namespace

ExactForces exact_forces(const Snapshot& bodies, double softening, std::span<const size_t> chosen) {
  return exact_forces(bodies, Softening{softening}, chosen);
}

ExactForces exact_forces(const Snapshot& bodies, const Softening& softening, std::span<const size_t> chosen) {
  const double constant = bodies.units.gravitational_constant();
  ExactForces forces;
  for (const size_t i : chosen) {
    Vec3<Wide> acceleration{};
    Wide potential = 0;
    double sum_of_sizes = 0;
    for (size_t j = 0; j < bodies.size(); ++j) {
      if (j == i || bodies.mass[j] == 0) continue;
      const Vec3<Wide> separation = bodies.position[j].as<Wide>() - bodies.position[i].as<Wide>();
      const Law law =
          softened_law(norm2(separation), std::max(softening.of(i), softening.of(j)), softening.kernel);
      acceleration += separation * (bodies.mass[j] * law.pull_per_distance);
      potential -= bodies.mass[j] * law.depth;
      sum_of_sizes += bodies.mass[j] * static_cast<double>(law.pull_per_distance) *
                      norm(bodies.position[j] - bodies.position[i]);
    }
    forces.acceleration.push_back(constant * acceleration.as<double>());
    forces.potential.push_back(constant * static_cast<double>(potential));
    forces.sum_of_sizes.push_back(constant * sum_of_sizes);
  }
  return forces;
}

}  // namespace orrery::test
