#include <numbers>

#include "core/random.hpp"
#include "physics/systems.hpp"

using namespace orrery;
using namespace orrery::test;

TEST_CASE("Each fixed potential has its textbook depth") {
  const auto depth = [](const char* text) { return -parse_potential(text, {}).at({3, 0, 4}).potential; };
  CHECK_THAT(depth("point(mass=2)"), WithinRel(2.0 / 5));
  CHECK_THAT(depth("hernquist(mass=2, radius=3)"), WithinRel(2.0 / 8));
  CHECK_THAT(depth("nfw(radius=2.5, mass=2)"), WithinRel(2 * std::log(3) / 5));
  CHECK_THAT(depth("miyamoto-nagai(mass=2, radius=1, height=3)"), WithinRel(2 / std::hypot(3, 6)));
  CHECK_THAT(depth(" point( mass = 1e+1 )+point(mass=5) "), WithinRel(3.0));
  CHECK(depth("none") == 0);
}

TEST_CASE("A fixed potential's pull and jerk are its derivatives") {
  const FixedPotential fixed =
      parse_potential(GENERATE("point(mass=2)", "hernquist(mass=2, radius=0.7)", "nfw(mass=2, radius=0.7)",
                               "miyamoto-nagai(mass=2, radius=0.7, height=0.2)"),
                      {});
  Random random(1);
  for (int k = 0; k < 20; ++k) {
    const Vec3d x = random.direction() * std::pow(10, random.uniform(-2, 2));
    const Vec3d v = random.direction();
    const double h = 1e-5 * std::min(norm(x), 1.0);
    const FixedField here = fixed.at(x, v);
    const FixedField ahead = fixed.at(x + h * v);
    const FixedField behind = fixed.at(x - h * v);
    CHECK(std::abs((behind.potential - ahead.potential) / (2 * h) - dot(here.acceleration, v)) <
          1e-6 * norm(here.acceleration));
    CHECK(norm((ahead.acceleration - behind.acceleration) / (2 * h) - here.jerk) < 1e-6 * norm(here.jerk));
  }
}

TEST_CASE("The Milky Way turns at about 230 km/s at the Sun, in any units") {
  const Units units = parse_units(GENERATE("galactic", "cluster", "si"));
  const double radius = parse_quantity("8.2 kpc", Dimension::Length, units);
  const double speed =
      std::sqrt(radius * norm(parse_potential("milky-way", units).at({radius, 0, 0}).acceleration));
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
