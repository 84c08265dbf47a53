#include <numbers>

#include "core/random.hpp"
#include "physics/systems.hpp"
#include "sim/forces/terms/term_table.hpp"

using namespace orrery;
using namespace orrery::test;

TEST_CASE("Each fixed potential has its textbook depth") {
  const auto depth = [](const char* text) {
    return -ForceTerms(text, 0, {}).sum().potentials({3, 0, 4}, 0).potential;
  };
  CHECK_THAT(depth("point(mass=2)"), WithinRel(2.0 / 5));
  CHECK_THAT(depth("hernquist(mass=2, radius=3)"), WithinRel(2.0 / 8));
  CHECK_THAT(depth("nfw(radius=2.5, mass=2)"), WithinRel(2 * std::log(3) / 5));
  CHECK_THAT(depth("miyamoto-nagai(mass=2, radius=1, height=3)"), WithinRel(2 / std::hypot(3, 6)));
  CHECK_THAT(depth(" point( mass = 1e+1 )+point(mass=5) "), WithinRel(3.0));
  CHECK_THAT(depth("plummer(mass=2, radius=12)"), WithinRel(2.0 / 13));
  CHECK_THAT(depth("logarithmic(speed=2, radius=1, qz=0.5)"), WithinRel(-2 * std::log(74)));
  CHECK_THAT(depth("point(mass=2, x=3, y=1, z=4)"), WithinRel(2.0));
  CHECK(depth("none") == 0);
}

TEST_CASE("Each term's acceleration, jerk and power are the derivatives that they should be", "[sanitize]") {
  const std::string shape = GENERATE(
      "point(mass=2", "plummer(mass=2, radius=0.7", "hernquist(mass=2, radius=0.7", "nfw(mass=2, radius=0.7",
      "logarithmic(speed=1, radius=0.3, qy=0.9, qz=0.7", "miyamoto-nagai(mass=2, radius=0.7, height=0.2",
      "bar(mass=2, half_length=1, width=0.3, height=0.2", "drag(rate=0.3",
      "nfw(mass=2, radius=0.7) + chandrasekhar(mass=1e-3, radius=0.01");
  const bool is_placed = GENERATE(false, true) && shape.find('+') == std::string::npos;
  const ForceTerms forces(
      shape + (is_placed ? ", x=1e-3, vy=0.3, vz=-0.1, angle=20, pattern_speed=0.02)" : ")"), 0, {});
  const terms::TermSum sum = forces.sum();
  CAPTURE(shape, is_placed);
  Random random(1);
  for (int k = 0; k < 20; ++k) {
    const Vec3d x = random.direction() * std::pow(10, random.uniform(-2, 2));
    const Vec3d v = random.direction();
    const Vec3d a = random.direction();
    const double h = 1e-5 * std::min(norm(x), 1.0);
    const auto at = [&](double t) { return sum.effect(terms::Which::All, x + t * v, v + t * a, 1, t); };
    const terms::Effect<Dual> here = sum.along_path(x, v, a, 1, 0);
    const Vec3d acceleration = value_of(here.acceleration);
    const Vec3d jerk = rate_of(here.acceleration);
    // The energy of a unit mass changes at the rate of the power.
    CHECK(std::abs((at(h).potential - at(-h).potential) / (2 * h) + dot(acceleration, v) - here.power.value) <
          1e-6 * norm(acceleration));
    CHECK(norm((at(h).acceleration - at(-h).acceleration) / (2 * h) - jerk) < 1e-6 * norm(jerk));
  }
}

TEST_CASE("The Milky Way turns at about 230 km/s at the Sun, in any units") {
  const Units units = parse_units(GENERATE("galactic", "cluster", "si"));
  const double radius = parse_quantity("8.2 kpc", Dimension::Length, units);
  const double speed =
      std::sqrt(radius * norm(ForceTerms("milky-way", 0, units).acceleration_at({radius, 0, 0}, 0)));
  CHECK_THAT(speed * units.velocity_in_m_per_s, WithinAbs(230e3, 3e3));
}

TEST_CASE("A faulty potential gets a message that names the fault", "[sanitize]") {
  const auto [text, message] = GENERATE(table<const char*, const char*>({
      {"hernqvist(mass=1, radius=1)", "'hernquist'"},
      {"nfw(mass=1, raduis=1)", "'radius'"},
      {"nfw(mass=1)", "needs a radius"},
      {"point(mass=-1)", "above 0"},
      {"point(mass=1", "bracket"},
      {"point(mass=1))+point(mass=1)", "1))"},
      {"point(1)", "key=value"},
      {"point(mass=1) +", "unknown model"},
      {"milky-way", "physical units"},
      {"point(mass=1, mass=2)", "twice"},
      {"chandrasekhar(mass=1)", "needs a potential before it"},
      {"nfw(mass=1, radius=1) + chandrasekhar(x=1)", "needs a potential before it"},
  }));
  CHECK_THROWS_WITH(Simulation(figure_eight(), {.potential = text}), ContainsSubstring(message));
}

TEST_CASE("Every integrator follows a circular orbit in a fixed potential", "[gpu]") {
  SimulationSettings settings = each_integrator_and_device();
  settings.potential = "hernquist(mass=4, radius=1)";
  Snapshot start;
  for (const int count = GENERATE(1, 101); std::ssize(start.mass) < count;)
    start.add(0, {1, 0, 0}, {0, 1, 0});
  Simulation simulation(start, settings);
  CHECK(simulation.forces().acceleration[0] == Vec3d{-1, 0, 0});
  const double miss = norm(run_until(simulation, std::numbers::pi).position.back() - Vec3d{-1, 0, 0});
  CHECK(miss < (settings.integrator == "leapfrog" ? 1e-3 : 1e-7));
}

TEST_CASE("A cluster in a disc keeps its energy and its angular momentum about the axis", "[gpu]") {
  SimulationSettings settings = each_integrator_and_device();
  settings.potential = "miyamoto-nagai(mass=100, radius=3, height=1) + nfw(mass=300, radius=10)";
  settings.softening = 0.1;
  Snapshot start = plummer_sphere(40);
  for (size_t i = 0; i < start.size(); ++i) {
    start.position[i] += {10, 0, 2};
    start.velocity[i] += {0, 3, 0};
  }
  Simulation simulation(start, settings);
  const Health health = health_at(simulation, 5);
  CHECK(health.now.momentum.x < -1);
  CHECK(health.verdict == "accurate");
  CHECK(health.momentum_error == 0);
  CHECK(health.angular_momentum_error < 1e-8);
}
