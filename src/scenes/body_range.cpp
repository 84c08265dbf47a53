#include "scenes/body_range.hpp"

#include <numeric>

namespace orrery {

PointMass combine(const PointMass& a, const PointMass& b) {
  if (b.mass == 0) return a;
  const double mass = a.mass + b.mass;
  return {mass, (a.mass * a.position + b.mass * b.position) / mass,
          (a.mass * a.velocity + b.mass * b.velocity) / mass};
}

PointMass centre_of_mass(const BodyRange& bodies) {
  if (bodies.count == 0) return {};
  const Snapshot& scene = bodies.scene;
  std::vector<PointMass> chunks(divide_up(bodies.count, BodyRange::kChunk));
  parallel_chunks(bodies.count, BodyRange::kChunk, [&](size_t first, size_t last) {
    PointMass sum;
    for (size_t i = bodies.begin + first; i < bodies.begin + last; ++i) {
      sum.mass += scene.mass[i];
      sum.position += scene.mass[i] * scene.position[i];
      sum.velocity += scene.mass[i] * scene.velocity[i];
    }
    if (sum.mass > 0)
      chunks[first / BodyRange::kChunk] = {sum.mass, sum.position / sum.mass, sum.velocity / sum.mass};
  });
  return std::accumulate(chunks.begin(), chunks.end(), PointMass{}, combine);
}

void move_to_centre(const BodyRange& bodies) {
  const PointMass centre = centre_of_mass(bodies);
  bodies.for_each([&](size_t i) {
    bodies.scene.position[i] -= centre.position;
    bodies.scene.velocity[i] -= centre.velocity;
  });
}

void rescale(Snapshot& bodies, double mass_factor, double length_factor, const Units& units) {
  const double gravity_factor = units.gravitational_constant() / bodies.units.gravitational_constant();
  const double velocity_factor = std::sqrt(gravity_factor * mass_factor / length_factor);
  BodyRange{bodies, 0, bodies.size()}.for_each([&](size_t i) {
    bodies.mass[i] *= mass_factor;
    bodies.position[i] *= length_factor;
    bodies.velocity[i] *= velocity_factor;
  });
  for (double& radius : bodies.radius) radius *= length_factor;
  for (double& softening : bodies.softening) softening *= softening > 0 ? length_factor : 1;
  bodies.units = units;
}

std::vector<size_t> apportion(size_t total, std::span<const double> shares) {
  std::vector<size_t> counts(shares.size());
  for (size_t k = 0; k < shares.size() && total > 0; ++k) {
    counts[k] = shares[k] > 0 ? 1 : 0;
    total -= counts[k];
  }
  const double whole = std::accumulate(shares.begin(), shares.end(), 0.0);
  if (whole == 0) return counts;
  // Rounding the running sum, not each part, leaves nothing over.
  double so_far = 0;
  size_t given = 0;
  for (size_t k = 0; k < shares.size(); ++k) {
    so_far += shares[k];
    const auto due = static_cast<size_t>(std::llround(so_far / whole * static_cast<double>(total)));
    counts[k] += due - given;
    given = due;
  }
  return counts;
}

}  // namespace orrery
