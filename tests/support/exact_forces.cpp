#include "support/exact_forces.hpp"

#include "core/parallel.hpp"

namespace orrery::test {
namespace {

// Of a unit mass.
template <class Real>
struct Law {
  Real depth;
  Real pull_per_distance;
};

// Both halves of the spline's density, integrated term by term.
template <class Real>
Law<Real> within_spline(Real distance2, Real support) {
  const Real u = std::sqrt(distance2) / support;
  const Real u2 = u * u;
  const Real u3 = u2 * u;
  const Real depth = 2 * u < 1 ? 42 - 80 * u2 + 144 * u2 * u2 - 96 * u2 * u3
                               : 48 - 1 / u - 160 * u2 + 240 * u3 - 144 * u2 * u2 + 32 * u2 * u3;
  const Real pull = 2 * u < 1 ? 160 - 576 * u2 + 480 * u3 : 320 - 1 / u3 - 720 * u + 576 * u2 - 160 * u3;
  return {depth / (15 * support), pull / (15 * support * support * support)};
}

template <class Real>
ExactForces sum_in(const Snapshot& bodies, const Softening& softening, std::span<const size_t> chosen) {
  const double constant = bodies.units.gravitational_constant();
  const bool is_spline = softening.kernel == SofteningKernel::Spline;
  ExactForces forces;
  forces.acceleration.resize(chosen.size());
  forces.potential.resize(chosen.size());
  forces.sum_of_sizes.resize(chosen.size());
  const auto sum = [&](size_t k) {
    const size_t i = chosen[k];
    Vec3<Real> acceleration{};
    Real potential = 0;
    double sum_of_sizes = 0;
    for (size_t j = 0; j < bodies.size(); ++j) {
      if (j == i || bodies.mass[j] == 0) continue;
      const Vec3<Real> separation = bodies.position[j].as<Real>() - bodies.position[i].as<Real>();
      const Real length = std::max(softening.of(i), softening.of(j));
      const Real depth = 1 / std::sqrt(norm2(separation) + (is_spline ? 0 : length * length));
      const Real support = 14 * length / 5;
      const Law<Real> law = is_spline && norm2(separation) < support * support
                                ? within_spline(norm2(separation), support)
                                : Law<Real>{depth, depth * depth * depth};
      const Vec3<Real> pull = separation * (bodies.mass[j] * law.pull_per_distance);
      acceleration += pull;
      potential -= bodies.mass[j] * law.depth;
      sum_of_sizes += norm(pull.template as<double>());
    }
    forces.acceleration[k] = constant * acceleration.template as<double>();
    forces.potential[k] = constant * static_cast<double>(potential);
    forces.sum_of_sizes[k] = constant * sum_of_sizes;
  };
  parallel_chunks(chosen.size(), 16, [&](size_t begin, size_t end) {
    for (size_t k = begin; k < end; ++k) sum(k);
  });
  return forces;
}

}  // namespace

ExactForces exact_forces(const Snapshot& bodies, double softening, std::span<const size_t> chosen) {
  return exact_forces(bodies, Softening{softening}, chosen);
}

ExactForces exact_forces(const Snapshot& bodies, const Softening& softening, std::span<const size_t> chosen) {
  return sum_in<long double>(bodies, softening, chosen);
}

ExactForces forces_in_double(const Snapshot& bodies, const Softening& softening,
                             std::span<const size_t> chosen) {
  return sum_in<double>(bodies, softening, chosen);
}

}  // namespace orrery::test
