// Terms that move, turn or dissipate, under every integrator. python/tests/test_terms.py compares with galpy.

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <numbers>

#include "core/arithmetic.hpp"
#include "physics/systems.hpp"

using namespace orrery;
using namespace orrery::test;

namespace {

// One body with mass, or a swarm of tracers, on one orbit.
Snapshot on_orbit(Vec3d position, Vec3d velocity, double mass) {
  Snapshot bodies;
  do {
    bodies.add(mass, position, velocity);
  } while (mass == 0 && bodies.size() <= kMostPointMasses);
  return bodies;
}

double allowance(const SimulationSettings& settings, double mass) {
  if (settings.integrator == "leapfrog") return 2e-4;
  return settings.integrator == "radau" && mass > 0 ? 1e-12 : 2e-6;
}

}  // namespace

TEST_CASE("An orbit in a moving potential is the same orbit, carried along", "[gpu]") {
  SimulationSettings settings = each_integrator_and_device();
  settings.potential = "plummer(mass=2.8284271247461903, radius=1, x=5, z=-2, vx=-0.7, vy=0.4)";
  settings.dt = 1.0 / 128;
  const double mass = GENERATE(1e-3, 0.0);
  const Vec3d center{5, 0, -2}, drift{-0.7, 0.4, 0};
  Snapshot start = on_orbit(center + 3 * drift + Vec3d{1, 0, 0}, drift + Vec3d{0, 1, 0}, mass);
  start.time = 3;
  Simulation simulation(start, settings);
  const Health health = health_at(simulation, 5);
  const Vec3d expected = center + 5 * drift + Vec3d{std::cos(2), std::sin(2), 0};
  CHECK(norm(simulation.snapshot(5).position.back() - expected) < allowance(settings, mass));
  CHECK(std::abs(health.work) > 0.05 * health.now.mass);
  CHECK(health.energy_error < allowance(settings, mass));
  CHECK_THAT(health.now.virial_ratio(), WithinRel(1, 1e-3));
}

TEST_CASE("In a turning bar the Jacobi integral holds, and the books have the bar's work", "[gpu]") {
  constexpr double kPatternSpeed = 0.8;
  SimulationSettings settings = each_integrator_and_device();
  settings.potential =
      "logarithmic(speed=1, radius=0.2) + bar(mass=0.5, half_length=1, width=0.2, height=0.1, angle=25, "
      "pattern_speed=0.8)";
  settings.dt = 1.0 / 256;
  const double mass = GENERATE(1e-3, 0.0);
  Simulation simulation(on_orbit({1.2, 0, 0.1}, {0, 0.9, 0}, mass), settings);
  const Diagnostics start = simulation.diagnostics();
  const Health health = health_at(simulation, 4);
  const double gained = health.now.energy() - start.energy();
  CHECK(std::abs(gained) > 0.01 * start.mass);
  CHECK(std::abs(gained - kPatternSpeed * (health.now.angular_momentum.z - start.angular_momentum.z)) <
        allowance(settings, mass) * start.mass);
  CHECK(std::abs(gained - health.work) < allowance(settings, mass) * start.mass);
  CHECK(health.verdict == "accurate");
}

// Binney and Tremaine (2008), section 8.1.1: r dr/dt = -0.428 ln(Lambda) G M / v, and X = 1.
TEST_CASE("A satellite sinks in an isothermal sphere at the textbook rate", "[gpu]") {
  SimulationSettings settings = each_integrator_and_device();
  const double mass = GENERATE(1e-4, 0.0);
  settings.potential = std::string("logarithmic(speed=1, y=7) + chandrasekhar(coulomb_log=5") +
                       (mass > 0 ? ")" : ", mass=1e-4)");
  settings.dt = 1.0 / 32;
  const double rate = (std::erf(1) - 2 * std::numbers::inv_sqrtpi / std::numbers::e) * 5 * 1e-4;
  Simulation simulation(on_orbit({1, 7, 0}, {-rate, 1, 0}, mass), settings);
  const Health health = health_at(simulation, 40);
  const Snapshot end = simulation.snapshot(40);
  // The angular momentum of a circular orbit gives its radius, free of any small epicycle.
  const double radius = cross(end.position.back() - Vec3d{0, 7, 0}, end.velocity.back()).z;
  CHECK_THAT(1 - square(radius), WithinRel(2 * rate * 40, 1e-3));
  CHECK(health.work < 0);
  CHECK(health.verdict == "accurate");
}

TEST_CASE("Friction spares tracers, and lets a sunken body rest") {
  const std::string potential = "hernquist(mass=1, radius=1)";
  Snapshot start = on_orbit({1, 0, 0}, {0, 0.5, 0}, 0);
  Simulation with(start, {.potential = potential + " + chandrasekhar(coulomb_log=3)"});
  Simulation without(start, {.potential = potential});
  CHECK(same_bits(run_until(with, 10), run_until(without, 10)));

  Simulation sinking(on_orbit({1, 0, 0}, {0, 0.5, 0}, 0.02), with.plan().settings);
  sinking.advance(100'000, 300);
  CHECK(sinking.steps() < 100'000);
  CHECK(norm(sinking.body(0).position) < 0.2);
  CHECK(sinking.health().accurate);
}

TEST_CASE("With every kind of term, a restart gives the same bits and the same books", "[gpu][sanitize]") {
  SimulationSettings settings = each_integrator_and_device();
  settings.potential =
      "nfw(mass=3, radius=2, z=1, vx=0.1) + chandrasekhar(mass=0.01) + bar(mass=0.3, half_length=1, "
      "width=0.2, "
      "height=0.1, pattern_speed=0.7) + drag(rate=0.01, vy=1)";
  settings.softening = 0.05;
  const Snapshot start = GENERATE(figure_eight(), asteroid_belt(110));
  Simulation unbroken(start, settings);
  unbroken.advance(9);
  Simulation first_half(start, settings);
  first_half.advance(4);
  Simulation second_half = resume(first_half.snapshot(first_half.time() + 1e-4), settings.device);
  CHECK(second_half.notes().empty());
  second_half.advance(5);
  CHECK(same_bits(second_half.snapshot(), unbroken.snapshot()));
  CHECK(second_half.health().work == unbroken.health().work);
  CHECK(second_half.health().energy_error == unbroken.health().energy_error);
  CHECK(unbroken.health().accurate);
}

TEST_CASE("Angular momentum is judged about a potential's own centre, and only where it is conserved") {
  const auto [potential, is_conserved] = GENERATE(table<const char*, bool>({
      {"plummer(mass=5, radius=1, x=4, y=-3, z=1)", true},
      {"plummer(mass=5, radius=1, x=4, y=-3, z=1) + point(mass=1, x=4, y=-3, z=9)", true},
      {"plummer(mass=5, radius=1, x=4) + point(mass=1, y=9)", false},
      {"logarithmic(speed=1, radius=1, qy=0.7)", false},
  }));
  Snapshot start = figure_eight();
  for (Vec3d& position : start.position) position.z += 2;
  Simulation simulation(start, {.damping = 0.01, .potential = potential});
  const Health health = health_at(simulation, 2);
  CHECK(health.angular_momentum_error < 1e-12);
  CHECK((simulation.plan().terms.conservation().angular_momentum != Conservation::AngularMomentum::None) ==
        is_conserved);
}

TEST_CASE("Travelling with a potential does not make an energy error look smaller") {
  const std::string shape = GENERATE("hernquist(mass=5, radius=1", "logarithmic(speed=1, radius=0.1");
  const auto error_at = [&](double speed) {
    Simulation simulation(on_orbit({3, 0, 0}, {speed, 0.3, 0}, 0.01),
                          {.device = "cpu",
                           .integrator = "leapfrog",
                           .dt = 0.5,
                           .potential = shape + ", vx=" + std::to_string(speed) + ")"});
    return health_at(simulation, 30).energy_error;
  };
  const double at_rest = error_at(0);
  CHECK(at_rest > 1e-3);
  CHECK(error_at(50) > at_rest / 2);
}

TEST_CASE("The default step follows a potential that is yet to fly by") {
  const auto end_with = [](const std::string& integrator) {
    Simulation simulation(on_orbit({}, {}, 1e-6),
                          {.device = "cpu",
                           .integrator = integrator,
                           .potential = "plummer(mass=1, radius=0.1, x=-100, y=0.5, vx=20)"});
    simulation.advance(Simulation::kAnySteps, 10);
    return simulation.snapshot(10).position[0];
  };
  CHECK(norm(end_with(GENERATE("leapfrog", "hermite")) - end_with("radau")) < 1e-3);
}

TEST_CASE("Friction in a host with no density is refused") {
  CHECK_THROWS_AS(ForceTerms("nfw(mass=5, radius=1) + point(mass=1, x=8) + chandrasekhar", 0, {}),
                  UsageError);
}
