#include "core/random.hpp"
#include "physics/systems.hpp"

using namespace orrery;
using namespace orrery::test;

namespace {

Snapshot only(const Snapshot& bodies, const std::vector<size_t>& indices) {
  Snapshot chosen;
  for (const size_t i : indices) chosen.add(bodies.mass[i], bodies.position[i], bodies.velocity[i]);
  return chosen;
}

// A unit mass at rest, and a swarm of tracers on one Kepler orbit.
Snapshot kepler_swarm(double eccentricity) {
  const Snapshot pair = kepler_pair(eccentricity, 0);
  Snapshot bodies = pair;
  while (bodies.size() <= kMostPointMasses) bodies.add(0, pair.position[1], pair.velocity[1]);
  return bodies;
}

double kepler_miss(double eccentricity, const SimulationSettings& settings) {
  Simulation simulation(kepler_swarm(eccentricity), settings);
  return norm(run_until(simulation, 8).position.back() - kepler_position(eccentricity, 8));
}

}  // namespace

TEST_CASE("Tracers feel the masses and pull nothing", "[gpu][sanitize]") {
  const Snapshot bodies = asteroid_belt(GENERATE(1, 300));
  Simulation simulation(bodies, {.device = each_device()});
  const Forces found = simulation.forces();
  double worst = 0;
  for (size_t i = 0; i < bodies.size(); ++i) {
    Vec3d acceleration{};
    double potential = 0;
    for (const size_t j : {bodies.size() / 2, bodies.size() - 1}) {
      if (j == i) continue;
      const Vec3d separation = bodies.position[j] - bodies.position[i];
      acceleration += separation * (bodies.mass[j] / std::pow(norm(separation), 3));
      potential -= bodies.mass[j] / norm(separation);
    }
    worst += norm(found.acceleration[i] - acceleration) / norm(acceleration) +
             std::abs(found.potential[i] / potential - 1);
  }
  CHECK(worst < 1e-11);
}

TEST_CASE("A swarm of tracers moves as a few of them would alone", "[gpu]") {
  SimulationSettings settings = each_integrator_and_device();
  // At its default of 0.025 hermite misses by 3.1e-7, and by just as much with the few alone. Here,
  // by 1.8e-8.
  if (settings.integrator == "hermite") settings.accuracy = 0.0125;
  const Snapshot start = asteroid_belt(300);
  const std::vector<size_t> few{0, 150, 151, 152, 300, 301};
  Simulation swarm(start, settings);
  Simulation exact(only(start, few), {});
  const double miss = farthest_apart(only(run_until(swarm, 10), few), run_until(exact, 10));
  CHECK(miss < (settings.integrator == "leapfrog" ? 1e-3 : settings.integrator == "hermite" ? 1e-7 : 1e-12));
}

TEST_CASE("Among a swarm, the planets are still right to rounding", "[gpu]") {
  const Snapshot start = asteroid_belt(120);
  const std::vector<size_t> masses{61, 121};
  Simulation swarm(start, {.device = each_device()});
  Simulation alone(only(start, masses), {});
  CHECK(farthest_apart(only(run_until(swarm, 200), masses), run_until(alone, 200)) < 1e-12);
}

TEST_CASE("A tracer in a swarm shortens its own steps near a mass", "[gpu]") {
  const SimulationSettings settings{.device = each_device(), .dt = 0.5};
  CHECK(kepler_miss(0.95, settings) < 1e-11);
}

TEST_CASE("The tracers of a swarm converge at twelfth order") {
  // So loose an accuracy leaves the step to dt.
  const double ratio =
      kepler_miss(0, {.dt = 2, .accuracy = 100}) / kepler_miss(0, {.dt = 1, .accuracy = 100});
  CHECK_THAT(std::log2(ratio), WithinAbs(12, 0.7));
}

TEST_CASE("Tracers that pass close to a planet end where they would without the swarm", "[gpu]") {
  Snapshot few;
  few.add(1, {}, {});
  few.add(3e-6, {1, 0, 0}, {0, 1, 0});
  few.add(2e-7, {0, 0.4, 0}, {-1.7, 0, 0.1});
  for (const double miss : {1e-4, -3e-4, 1e-3, 1e-2})
    few.add(0, {1 + miss, -0.02, 0.001}, {0.01, 1.3, -0.015});
  Snapshot many = few;
  many.append(only(asteroid_belt(300), std::vector<size_t>(200, 5)));
  Simulation alone(few, {});
  Simulation swarm(many, {.device = each_device()});
  Snapshot found = run_until(swarm, 20);
  found.position.resize(few.size());
  const Snapshot right = run_until(alone, 20);
  for (size_t i = 0; i < few.size(); ++i) CHECK(norm(found.position[i] - right.position[i]) < 1e-9);
}

TEST_CASE("Once tracers have left a planet, the steps grow", "[gpu]") {
  Snapshot bodies;
  bodies.add(3e-6, {}, {});
  Random random(5);
  for (int k = 0; k < 150; ++k) {
    const Vec3d up = random.direction();
    bodies.add(0, up * 4e-5, up * 0.5);
  }
  Simulation simulation(bodies, {.device = each_device()});
  const Snapshot end = run_until(simulation, 6);
  CHECK(simulation.time() / static_cast<double>(simulation.steps()) > 50 * simulation.plan().dt);
  CHECK_THAT(norm2(end.velocity.back()) / 2 - 3e-6 / norm(end.position.back()),
             WithinRel(0.125 - 3e-6 / 4e-5, 1e-11));
}
