#include "core/settings.hpp"
#include "physics/systems.hpp"

using namespace orrery;
using namespace orrery::test;

namespace {

void apply(Simulation& simulation, const SettingsText& changes) {
  Settings settings{.simulation = simulation.plan().settings};
  settings.set(changes);
  simulation.configure(settings.simulation);
}

}  // namespace

TEST_CASE("What damping takes is not an error", "[gpu]") {
  SimulationSettings settings = each_integrator_and_device();
  settings.damping = 0.2;
  settings.softening = 0.2;
  Simulation simulation(plummer_sphere(30), settings);
  const double start = simulation.diagnostics().energy();
  health_at(simulation, 3);
  const Health health = simulation.health();
  CHECK(-health.work > 0.2 * std::abs(start));
  CHECK_THAT(-health.work,
             WithinRel(start - health.now.energy(),
                       simulation.plan().integrator->rules->tolerance(simulation.statistics())));
  CHECK(health.verdict == "accurate");

  // Hermite's bodies step at different times, so their pulls cancel only to its truncation error. That
  // is 1.1e-7 in angular momentum at the default accuracy of 0.025, and 1.5e-9 at a quarter of it.
  if (settings.integrator == "hermite") {
    CHECK(std::max(health.momentum_error, health.angular_momentum_error) < 2e-7);
    settings.accuracy = simulation.plan().accuracy / 4;
    simulation = Simulation(plummer_sphere(30), settings);
    health_at(simulation, 3);
  }
  CHECK(simulation.health().momentum_error < 1e-8);
  CHECK(simulation.health().angular_momentum_error < 1e-8);
}

TEST_CASE("A change of the force law is booked, and hides no error") {
  const SettingsText change =
      GENERATE(SettingsText{{"softening", "0.3"}}, SettingsText{{"damping", "0.1"}},
               SettingsText{{"potential", "miyamoto-nagai(mass=1, radius=1, height=1)"}});
  Simulation exact(figure_eight(), {});
  health_at(exact, 1);
  apply(exact, change);
  exact.advance(20);
  apply(exact, {{"softening", "0"}, {"damping", "0"}, {"potential", "none"}});
  const Health health = health_at(exact, exact.time() + 1);
  CHECK(std::abs(health.edited_energy) - health.work > 1e-3);
  CHECK(health.energy_error + health.momentum_error + health.angular_momentum_error < 1e-13);

  Simulation coarse(figure_eight(), {.integrator = "leapfrog", .dt = 0.25});
  coarse.health();
  apply(coarse, change);
  coarse.advance(2);
  CHECK(coarse.health().energy_error > 1e-3);
}

TEST_CASE("The error carries on through a restart and an edit", "[sanitize]") {
  Simulation first(figure_eight(), {.integrator = "leapfrog", .dt = 0.125});
  const double error = health_at(first, 0.5).energy_error;
  REQUIRE(error > 1e-4);
  Snapshot bodies = first.snapshot();
  CHECK(resume(bodies, "cpu").health().energy_error == error);

  bodies.restart.clear();
  bodies.velocity[0] *= 1.1;
  Simulation edited(bodies, first.plan().settings);
  edited.inherit_health(first);
  const Health health = edited.health();
  CHECK_THAT(health.energy_error, WithinRel(error, 1e-9));
  CHECK_THAT(health.edited_energy, WithinRel(first.diagnostics().energy() - health.now.energy(), 1e-12));
}

TEST_CASE("A parabolic orbit and a cold start have errors of sensible size") {
  Snapshot start;
  start.add(1, {-1, 0, 0}, {0.5, -0.5, 0});
  start.add(1, {1, 0, 0}, {-0.5, 0.5, 0});
  if (GENERATE(false, true)) start.velocity = {{}, {}};
  Simulation simulation(start, {});
  const Health health = health_at(simulation, 2);
  CHECK(health.energy_error + health.momentum_error + health.angular_momentum_error < 1e-14);
}

TEST_CASE("The verdict names the trouble, and its cure mends it") {
  struct Case {
    Snapshot bodies;
    SimulationSettings settings;
    const char* verdict;
  };
  const Case sick = GENERATE(
      Case{kepler_pair(0.8),
           {.integrator = "leapfrog", .dt = 0.05},
           "the step is too long for the closest pair"},
      Case{plummer_sphere(300), {.integrator = "leapfrog", .dt = 0.25, .softening = 0}, "closest pair"},
      Case{plummer_sphere(300), {.dt = 0.5, .softening = 0.1}, "densest part"},
      Case{plummer_sphere(300), {.dt = 0.5, .accuracy = 0.9}, "closest pairs"},
      Case{kepler_pair(0.9), {.accuracy = 2}, "closest pair"});
  CAPTURE(sick.bodies.size(), sick.verdict);
  Simulation simulation(sick.bodies, sick.settings);
  const Health before = health_at(simulation, 4);
  CHECK_FALSE(before.accurate);
  CHECK_THAT(before.verdict, ContainsSubstring(sick.verdict));
  apply(simulation, before.cure);
  const Health after = health_at(simulation, 8);
  CHECK(after.accurate);
  CHECK(after.cure.empty());
}

TEST_CASE("The Lagrangian radii are a Plummer sphere's, wherever it is and whatever has escaped", "[gpu]") {
  Snapshot bodies = plummer_sphere(10'000);
  for (Vec3d& position : bodies.position) position.y += 500;
  for (size_t i = 0; i < 10; ++i) bodies.position[i].x += 1e4;
  const Health health = Simulation(bodies, {.device = each_device()}).health();
  for (size_t k = 0; k < kLagrangianFractions.size(); ++k) {
    const double expected = 1 / std::sqrt(std::pow(kLagrangianFractions[k], -2.0 / 3) - 1);
    CHECK_THAT(health.lagrangian_radii[k], WithinRel(expected, 0.04));
  }
}

TEST_CASE("Where no body has mass, the books are kept for unit masses", "[gpu]") {
  SimulationSettings settings = each_integrator_and_device();
  settings.potential = "hernquist(mass=4, radius=1)";
  settings.damping = 0.05;
  Snapshot start;
  const size_t count = GENERATE(3, 101);
  while (start.size() < count) start.add(0, {1, 0, 0}, {0, 0.9, 0});
  Simulation simulation(start, settings);
  const Health health = health_at(simulation, 4);
  CHECK(-health.work > 0.1 * static_cast<double>(count));
  CHECK(health.verdict == "accurate");
}
