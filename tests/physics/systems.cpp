#include "physics/systems.hpp"

#include <catch2/generators/catch_generators_range.hpp>

#include "core/random.hpp"
#include "core/settings.hpp"

namespace orrery::test {

const IntegratorInfo& each_integrator() {
  return integrator_table()[GENERATE(range(size_t{0}, integrator_table().size()))];
}

SimulationSettings each_integrator_and_device() {
  SimulationSettings settings{.device = each_device(), .precision = "double"};
  settings.integrator = each_integrator().name;
  UNSCOPED_INFO(settings.integrator << " on " << settings.device);
  return settings;
}

Vec3d kepler_position(double eccentricity, double time) {
  double anomaly = time;
  for (int k = 0; k < 400; ++k) anomaly = time + eccentricity * std::sin(anomaly);
  return {std::cos(anomaly) - eccentricity, std::sqrt(1 - square(eccentricity)) * std::sin(anomaly), 0};
}

Snapshot kepler_pair(double eccentricity, double second_mass) {
  const Vec3d separation{1 - eccentricity, 0, 0};
  const Vec3d velocity{0, std::sqrt((1 + eccentricity) / (1 - eccentricity)), 0};
  Snapshot bodies;
  bodies.add(1 - second_mass, -second_mass * separation, -second_mass * velocity);
  bodies.add(second_mass, (1 - second_mass) * separation, (1 - second_mass) * velocity);
  return bodies;
}

Snapshot figure_eight() {
  const Vec3d position{0.97000436, -0.24308753, 0};
  const Vec3d velocity{0.93240737, 0.86473146, 0};
  Snapshot bodies;
  bodies.add(1, position, velocity / -2);
  bodies.add(1, -position, velocity / -2);
  bodies.add(1, {}, velocity);
  return bodies;
}

Snapshot asteroid_belt(size_t asteroids, double asteroid_mass) {
  Snapshot bodies;
  bodies.resize(asteroids + 2);
  Random random(5);
  for (size_t i = 0; i < bodies.size(); ++i) {
    const double radius = random.uniform(2, 3);
    const double angle = random.angle();
    const Vec3d outward{std::cos(angle), std::sin(angle), 0};
    bodies.mass[i] = asteroid_mass;
    bodies.position[i] = radius * outward;
    bodies.velocity[i] = (cross({0, 0, 1}, outward) + 0.1 * random.direction()) / std::sqrt(radius);
  }
  // Not first, since the user's order is free.
  const auto place = [&](size_t i, double mass, Vec3d position, Vec3d velocity) {
    bodies.mass[i] = mass;
    bodies.position[i] = position;
    bodies.velocity[i] = velocity;
  };
  place(bodies.size() / 2, 1, {}, {});
  place(bodies.size() - 1, 1e-3, {5, 0, 0}, {0, std::sqrt(0.2), 0});
  return bodies;
}

Snapshot run_until(Simulation& simulation, double time) {
  simulation.advance(Simulation::kAnySteps, time);
  return simulation.snapshot(time);
}

Health health_at(Simulation& simulation, double time) {
  simulation.health();
  simulation.advance(Simulation::kAnySteps, time);
  return simulation.health(time);
}

Simulation resume(const Snapshot& checkpoint, const std::string& device) {
  Settings settings;
  settings.set(checkpoint.settings, checkpoint.units);
  settings.simulation.device = device;
  return {checkpoint, settings.simulation};
}

double farthest_apart(const Snapshot& a, const Snapshot& b) {
  REQUIRE(a.size() == b.size());
  validate(a);
  validate(b);
  double farthest = 0;
  for (size_t i = 0; i < a.size(); ++i) farthest = std::max(farthest, norm(a.position[i] - b.position[i]));
  return farthest;
}

bool same_bits(const Snapshot& a, const Snapshot& b) {
  return a.time == b.time && a.mass == b.mass && a.position == b.position && a.velocity == b.velocity;
}

}  // namespace orrery::test
