#include "core/random.hpp"
#include "physics/systems.hpp"

using namespace orrery;
using namespace orrery::test;

TEST_CASE("Bodies that meet become one, and the energy lost is booked", "[gpu][sanitize]") {
  SimulationSettings settings = each_integrator_and_device();
  settings.merge = true;
  settings.dt = 1.0 / 256;  // leapfrog's default, for a head-on fall, is 3,000 times shorter
  Snapshot start;
  start.add(1, {-1.5, 0, 0}, {0, 0, 1});
  start.add(3, {0.5, 0, 0}, {0, 0, 1}, Kind::Planet);
  start.name = {"small", "large"};
  start.radius = {0.3, 0.4};
  Simulation simulation(start, settings);
  const Health health = health_at(simulation, 3);
  const Snapshot end = simulation.snapshot(3);

  REQUIRE(end.size() == 1);
  CHECK(end.mass[0] == 4);
  CHECK(norm(end.position[0] - Vec3d{0, 0, 3}) < 1e-9);
  CHECK(norm(end.velocity[0] - Vec3d{0, 0, 1}) < 1e-9);
  CHECK_THAT(end.radius[0], WithinRel(std::cbrt(0.027 + 0.064), 1e-14));
  CHECK((end.name[0] == "large" && end.id[0] == start.id[1] && end.kind[0] == Kind::Planet));
  // All the energy of the pair's own orbit.
  CHECK_THAT(health.merged_energy, WithinRel(-1.5, 1e-3));
  CHECK(health.verdict == "accurate");
}

TEST_CASE("A fast pair merges if its closest approach is within contact, even between steps", "[gpu]") {
  SimulationSettings settings = each_integrator_and_device();
  settings.merge = true;
  settings.merge_radius = 1e-3;
  settings.dt = 0.3;
  const double miss = GENERATE(1.9e-3, 2.1e-3);
  Snapshot start;
  start.add(1e-9, {}, {});
  start.add(1e-9, {-1, miss, 0}, {1, 0, 0});
  Simulation simulation(start, settings);
  CHECK(run_until(simulation, 2).size() == (miss < 2e-3 ? 1 : 2));
}

TEST_CASE("A mass swallows a tracer, and tracers pass through each other", "[gpu][sanitize]") {
  Snapshot start = asteroid_belt(200);
  start.velocity[3] = {};
  start.position[5] = start.position[4];
  Simulation simulation(start, {.device = each_device(), .merge = true, .merge_radius = 0.05});
  const Snapshot end = run_until(simulation, 7);
  CHECK(end.size() == start.size() - 1);
  CHECK(end.id[3] == start.id[4]);
}

TEST_CASE("The grid finds the same contacts as a look at every pair", "[gpu][sanitize]") {
  constexpr double kRadius = 0.012;
  Snapshot start;
  start.resize(1500);
  Random random(GENERATE(1, 2));
  for (size_t i = 0; i < start.size(); ++i) {
    start.mass[i] = 1e-20;
    start.position[i] = {random.uniform(-0.5, 0.5), random.uniform(-0.5, 0.5), random.uniform(-0.5, 0.5)};
  }
  Simulation simulation(start, {.device = each_device(),
                                .integrator = "leapfrog",
                                .dt = 1e-3,
                                .merge = true,
                                .merge_radius = kRadius});
  simulation.advance(0);
  const Snapshot end = simulation.snapshot();
  const auto contacts = [&](const Snapshot& bodies) {
    size_t count = 0;
    for (size_t i = 0; i < bodies.size(); ++i) {
      for (size_t j = 0; j < i; ++j)
        count += norm2(bodies.position[i] - bodies.position[j]) <= square(2 * kRadius) ? 1 : 0;
    }
    return static_cast<double>(count);
  };
  CHECK(contacts(end) == 0);
  // Three in a chain can make one merger more or less than there are pairs.
  CHECK_THAT(static_cast<double>(start.size() - end.size()), WithinAbs(contacts(start), 3));
  CHECK(contacts(start) > 30);
}

TEST_CASE("A cluster with mergers keeps its mass and momentum, and restarts with the same bits", "[gpu]") {
  SimulationSettings settings = each_integrator_and_device();
  settings.merge = true;
  settings.merge_radius = 0.06;
  const Snapshot start = plummer_sphere(110);
  Simulation unbroken(start, settings);
  const Diagnostics before = unbroken.diagnostics();
  const Health health = health_at(unbroken, 2);
  CHECK(unbroken.size() < 100);
  CHECK_THAT(health.now.mass, WithinRel(1, 1e-14));
  CHECK(norm(health.now.momentum - before.momentum) < 1e-7);
  CHECK(health.angular_momentum_error < 1e-6);
  CHECK(health.accurate);

  Simulation first_half(start, settings);
  Simulation second_half = resume(run_until(first_half, 0.7), settings.device);
  CHECK(same_bits(run_until(second_half, 2), unbroken.snapshot(2)));
}
