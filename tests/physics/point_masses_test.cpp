#include <numbers>
#include <sstream>

#include "io/formats.hpp"
#include "physics/systems.hpp"

using namespace orrery;
using namespace orrery::test;

namespace {

Snapshot outside_bodies(const std::string& path, const char* units = "nbody") {
  return read_snapshot(outside_file(path), {.units = units}).snapshot;
}

// Bodies 7 and 8 are a binary far too tight to follow.
Snapshot cluster_with_hard_binary() {
  Snapshot bodies = plummer_sphere(200);
  bodies.position[7] = bodies.position[6] + Vec3d{1e-9, 0, 0};
  bodies.velocity[6] = {0, 0.5 * std::sqrt(0.01 / 1e-9), 0};
  bodies.velocity[7] = -bodies.velocity[6];
  return bodies;
}

Snapshot cluster_with_eccentric_binary() {
  Snapshot bodies = plummer_sphere(120);
  const Snapshot binary = kepler_pair(0.7, 0.5);
  constexpr double kSize = 1e-3;
  for (size_t i = 0; i < 2; ++i) {
    bodies.position[i] = Vec3d{0, 0, 1} + kSize * binary.position[i];
    bodies.velocity[i] = std::sqrt(2 * bodies.mass[i] / kSize) * binary.velocity[i];
  }
  return bodies;
}

}  // namespace

TEST_CASE("With no settings, the reference orbits end within their tolerances") {
  std::istringstream cases(read_text(outside_file("orbits/cases.tsv")));
  std::string rest;
  std::getline(cases, rest);
  std::string name;
  int count = 0;
  for (double time = 0, tolerance = 0; cases >> name >> time >> tolerance && std::getline(cases, rest);
       ++count) {
    CAPTURE(name);
    Simulation simulation(outside_bodies("orbits/" + name + ".start.csv"), {});
    CHECK(farthest_apart(run_until(simulation, time), outside_bodies("orbits/" + name + ".end.csv")) <
          tolerance);
  }
  CHECK(count >= 5);
}

TEST_CASE("With no settings, the Pythagorean problem ends where quadruple precision says") {
  Snapshot bodies;
  bodies.add(3, {1, 3, 0}, {});
  bodies.add(4, {-2, -1, 0}, {});
  bodies.add(5, {1, -1, 0}, {});
  Simulation simulation(bodies, {});
  CHECK(norm(run_until(simulation, 70).position[0] - Vec3d{6.933463599012, 20.261804305952, 0}) < 1e-3);
}

TEST_CASE("An eccentric orbit closes in any units and at any place") {
  const double length = GENERATE(1e-8, 1.0, 1.5e11);
  const double mass = GENERATE(1e-6, 2e30);
  const double speed = std::sqrt(mass / length);
  Snapshot start = kepler_pair(0.999);
  for (size_t i = 0; i < 2; ++i) {
    start.mass[i] *= mass;
    start.position[i] = (start.position[i] + Vec3d{0, 0, 1e5}) * length;
    start.velocity[i] *= speed;
  }
  Simulation simulation(start, {});
  const Snapshot end = run_until(simulation, 21 * std::numbers::pi * length / speed);
  CHECK(norm((end.position[1] - end.position[0]) / length - Vec3d{-1.999, 0, 0}) < 1e-10);
}

TEST_CASE("A body on which the pulls cancel does not collapse the step", "[gpu]") {
  SimulationSettings settings{.device = each_device(), .integrator = GENERATE("hermite", "radau")};
  settings.precision = GENERATE("single", "double");
  Snapshot bodies;
  bodies.add(1, {}, {});
  for (int k = 0; k < 7; ++k) {
    const Vec3d outward{std::cos(k * 2 * std::numbers::pi / 7), std::sin(k * 2 * std::numbers::pi / 7), 0};
    bodies.add(1e-3, outward, cross({0, 0, 1}, outward));
  }
  Simulation simulation(bodies, settings);
  CHECK(norm(run_until(simulation, 3).position[0]) < 1e-6);

  settings.accuracy = 0.005;
  Simulation passing_through(figure_eight(), settings);
  CHECK(health_at(passing_through, 0.2).energy_error < 1e-6);
}

TEST_CASE("Point masses that meet head on are named, and the last good state is kept", "[gpu]") {
  Snapshot bodies;
  bodies.add(0, {0, 9, 0}, {});
  bodies.add(1, {-1, 0, 0}, {});
  bodies.add(1, {1, 0, 0}, {});
  Simulation simulation(bodies, {.device = each_device(), .integrator = GENERATE("hermite", "radau")});
  CHECK_THROWS_WITH(run_until(simulation, 5), ContainsSubstring("body 2 and body 3"));
  CHECK_THAT(simulation.time(), WithinRel(std::numbers::pi / std::numbers::sqrt2, 0.1));
  CHECK_NOTHROW(validate(simulation.snapshot()));
}

TEST_CASE("Hermite agrees with radau on a cluster of any size", "[gpu]") {
  const Snapshot start = plummer_sphere(GENERATE(2, 31, 33, 257, 600));
  const SimulationSettings settings{.device = each_device(),
                                    .precision = GENERATE("single", "double"),
                                    .integrator = "hermite",
                                    .accuracy = 0.05};
  Simulation hermite(start, settings);
  Simulation radau(start, {.device = "cpu", .integrator = "radau"});
  CHECK(farthest_apart(run_until(hermite, 0.06), run_until(radau, 0.06)) < 1e-8);
}

TEST_CASE("Hermite on a GPU agrees with the CPU, and with itself, when the list of targets is cut", "[gpu]") {
  require_gpu();
  const Snapshot start = plummer_sphere(100'003);
  const auto one_step = [&](const char* device, const char* integrator) {
    Simulation simulation(start, {.device = device,
                                  .solver = "direct",
                                  .precision = "double",
                                  .integrator = integrator,
                                  .dt = 1e-6,
                                  .softening = 0.01});
    simulation.advance(1);
    return simulation.snapshot();
  };
  const Snapshot found = one_step("gpu", "hermite");
  CHECK(same_bits(found, one_step("gpu", "hermite")));
  const Snapshot expected = one_step("cpu", "leapfrog");
  double worst = 0;
  for (size_t i = 0; i < start.size(); ++i)
    worst = std::max(worst, norm(found.velocity[i] - expected.velocity[i]));
  CHECK(worst < 1e-14);
}

TEST_CASE("With no settings, NBabel's cluster keeps its energy to 1e-6", "[gpu]") {
  Simulation simulation(outside_bodies("samples/input1k"), {.device = each_device(), .threads = 1});
  const Health health = health_at(simulation, 1);
  CHECK(simulation.plan().softening == 0);
  CHECK(health.energy_error < 1e-6);
  CHECK(health.verdict == "accurate");
}

TEST_CASE("A hard binary is named, and the cure lets the cluster run") {
  Simulation simulation(cluster_with_hard_binary(), {});
  const Health held_up = simulation.health();
  CHECK_THAT(held_up.verdict, ContainsSubstring("bodies 7 and 8"));
  CHECK_THROWS_WITH(simulation.advance(1), ContainsSubstring("body 7 and body 8"));
  REQUIRE(held_up.cure == SettingsText{{"merge", "true"}});
  simulation.configure({.merge = true});
  CHECK(health_at(simulation, 0.5).verdict == "accurate");
  CHECK(simulation.size() == 199);
}

TEST_CASE("McLuster's binaries get double precision, and the tightest is named") {
  Simulation simulation(outside_bodies("samples/N1kb.dat.10", "cluster"), {.threads = 1});
  CHECK(simulation.plan().solver_options.precision == Precision::Double);
  CHECK(simulation.force_error(1000).max < 1e-5);
  CHECK_THROWS_WITH(simulation.advance(1), ContainsSubstring("body 809 and body 810"));
}

TEST_CASE("A binary in a cluster keeps its energy over a thousand orbits") {
  Simulation simulation(cluster_with_eccentric_binary(), {.device = "cpu"});
  REQUIRE(simulation.plan().integrator->name == "hermite");
  REQUIRE(simulation.plan().solver_options.precision == Precision::Double);
  CHECK(health_at(simulation, 1.6).energy_error < 1e-5);
}

TEST_CASE("A binary in a cluster keeps its energy in single precision too", "[gpu]") {
  require_gpu();  // only there does hermite have single precision
  Simulation simulation(cluster_with_eccentric_binary(), {.device = "gpu", .precision = "single"});
  REQUIRE(simulation.plan().integrator->name == "hermite");
  REQUIRE(simulation.plan().solver_options.precision == Precision::Single);
  CHECK(health_at(simulation, 1.6).energy_error < 1e-5);
}
