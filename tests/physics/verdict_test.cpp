// Faults that the total energy does not show.

#include "physics/compositions.hpp"

using namespace orrery;
using namespace orrery::test;

namespace {

Health health_after(const Snapshot& bodies, const SimulationSettings& settings, double time) {
  Simulation simulation(bodies, settings);
  return health_at(simulation, time);
}

bool is_hidden_fault(const Health& health) { return !health.accurate && health.checks.at(0).holds(); }

}  // namespace

TEST_CASE("A boost changes neither the energy error nor the verdict") {
  const SimulationSettings settings{.integrator = "leapfrog", .dt = 0.05};
  Snapshot bodies = kepler_pair(0.8);
  const Health at_rest = health_after(bodies, settings, 2);
  for (Vec3d& velocity : bodies.velocity) velocity.x += 300;
  const Health moving = health_after(bodies, settings, 2);
  CHECK_FALSE(moving.accurate);
  CHECK_THAT(moving.energy_error, WithinRel(at_rest.energy_error, 1e-6));
}

TEST_CASE("A cluster's orbital energy does not hide a step that boils it away", "[gpu]") {
  Snapshot bodies = plummer_sphere(200);
  for (size_t i = 0; i < bodies.size(); ++i) {
    bodies.position[i].x += 1e4;
    bodies.velocity[i].y += 300;
  }
  SimulationSettings settings{
      .device = each_device(), .dt = 0.3, .softening = 0.02, .potential = "logarithmic(speed=300)"};
  const Health boiled = health_after(bodies, settings, 30);
  CHECK(is_hidden_fault(boiled));
  CHECK_THAT(boiled.verdict, ContainsSubstring("too long for body 1 and the 199 like it"));
  settings.dt.reset();
  CHECK(health_after(bodies, settings, 10).accurate);
}

TEST_CASE("A step that is too long for a moon, or for tracers, is found") {
  Random random(11);
  Composition system;
  system.add(PartType::Moons, random);
  const Health moon = health_after(system.bodies, {.integrator = "leapfrog", .dt = 0.04}, 30);
  CHECK(is_hidden_fault(moon));
  CHECK_THAT(moon.verdict, ContainsSubstring("the orbit of body"));

  Snapshot star;
  star.add(1, {}, {});
  while (star.size() < 200) star.add(0, {1, 0, 0}, {0, 1.1, 0});
  CHECK(is_hidden_fault(health_after(star, {.integrator = "leapfrog", .dt = 0.2}, 20)));
  CHECK(is_hidden_fault(health_after(star, {.dt = 8, .accuracy = 20}, 20)));
  CHECK(health_after(star, {}, 20).accurate);
}

TEST_CASE("A softening that reaches across an orbit or a nucleus is named, and its cure mends it") {
  const Health orbit = health_after(asteroid_belt(150, 1e-12), {.softening = 0.2}, 20);
  CHECK_THAT(orbit.verdict, ContainsSubstring("the softening changes the orbit of"));
  CHECK(orbit.cure.at("softening") == "auto");
  CHECK_THAT(health_after(plummer_sphere(500), {.softening = 0.8}, 1).verdict,
             ContainsSubstring("the softening is too large"));
  CHECK(health_after(plummer_sphere(500), {.softening = 0.1}, 1).accurate);
}

TEST_CASE("Nothing is called accurate before a step is taken with the present settings") {
  Simulation simulation(plummer_sphere(200), {.dt = 0.5, .softening = 0.02});
  CHECK_FALSE((simulation.health().accurate || simulation.health().is_judged));
  REQUIRE(health_at(simulation, 5.004).energy_error > 0.01);
  simulation.configure({.dt = 0.01, .softening = 0.1}, 5.004);
  CHECK_FALSE(simulation.health(5.004).is_judged);
  const Health later = health_at(simulation, 5.2);
  CHECK((later.accurate && later.inherits_a_fault));
  CHECK_THAT(describe(later.checks),
             ContainsSubstring("the total energy") && ContainsSubstring("exact sums"));
}

TEST_CASE("A hidden fault lasts through a restart, and is inherited after its cure") {
  Simulation simulation(asteroid_belt(3), {.integrator = "leapfrog", .dt = 0.8});
  const Health before = health_at(simulation, 80);
  REQUIRE(is_hidden_fault(before));
  Simulation resumed = resume(simulation.snapshot(), "cpu");
  CHECK(resumed.health().verdict == before.verdict);
  resumed.configure({.integrator = "leapfrog"});
  CHECK(health_at(resumed, 90).verdict ==
        "accurate since the settings last changed; the earlier steps were not accurate");
}

TEST_CASE("A hidden fault is found even if nobody looked before the restart or the cure") {
  Simulation simulation(asteroid_belt(3), {.integrator = "leapfrog", .dt = 0.8});
  simulation.advance(100);
  CHECK(is_hidden_fault(resume(simulation.snapshot(), "cpu").health()));
  simulation.configure({.integrator = "leapfrog"});
  CHECK(health_at(simulation, 90).inherits_a_fault);
}

TEST_CASE("A boiled cluster is found among many that are loose") {
  Snapshot bodies;
  for (int k = 0; k < 20; ++k) {
    Snapshot cluster = plummer_sphere(k == 19 ? 200 : 60, k + 1);
    const double size = k == 19 ? 1 : 16;
    const Vec3d out{std::cos(0.3 * k), std::sin(0.3 * k), 0};
    for (size_t i = 0; i < cluster.size(); ++i) {
      cluster.position[i] = cluster.position[i] * size + out * 1e5;
      cluster.velocity[i] = cluster.velocity[i] / std::sqrt(size) + Vec3d{-out.y, out.x, 0} * 300;
    }
    bodies.append(cluster);
  }
  CHECK(is_hidden_fault(
      health_after(bodies, {.dt = 0.3, .softening = 0.02, .potential = "logarithmic(speed=300)"}, 30)));
}
