// Collisions on curved paths within long steps, tracers that fall into a point mass, and the log of both.

#include <numbers>

#include "physics/systems.hpp"

using namespace orrery;
using namespace orrery::test;

namespace {

constexpr double kPlanetMass = 3e-6;
constexpr double kRadius = 4e-5;
constexpr double kArrival = 3;

// A sun, a planet, and visitors that each come nearest to it at about kArrival, at these distances in its
// radii. They are found by going backwards from there, so the right answer needs no search for contacts.
Snapshot visitors(std::span<const double> distances, double mass) {
  Snapshot start;
  for (size_t k = 0; k < distances.size(); ++k) {
    const double when = kArrival + 0.01 * static_cast<double>(k);
    const double distance = distances[k] * kRadius;
    const Vec3d out{std::cos(when), std::sin(when), 0};
    const Vec3d along{-out.y, out.x, 0};
    const double speed = std::sqrt(0.05 + 2 * kPlanetMass / distance);
    Snapshot bodies;
    const double rate = std::sqrt(1 + kPlanetMass);
    const double share = kPlanetMass / (1 + kPlanetMass);
    bodies.add(1, out * -share, along * (share * rate));
    bodies.add(kPlanetMass, out * (1 - share), along * ((share - 1) * rate));
    bodies.add(0, bodies.position[1] + Vec3d{0, 0, distance}, bodies.velocity[1] + out * speed);
    Simulation backward(bodies, {});
    const Snapshot before = run_until(backward, when / rate);
    for (size_t i = k == 0 ? 0 : 2; i < 3; ++i)
      start.add(i == 2 ? mass : before.mass[i], before.position[i], -before.velocity[i]);
  }
  start.radius.assign(start.size(), 0);
  start.radius[1] = kRadius;
  start.name.resize(start.size());
  start.name[1] = "Earth";
  return start;
}

void add_belt(Snapshot& bodies) {
  for (int k = 0; k < 120; ++k) {
    Snapshot one;
    one.add(0, Vec3d{std::cos(k), std::sin(k), 0} * 4, Vec3d{-std::sin(k), std::cos(k), 0} / 2);
    bodies.append(one);
  }
}

}  // namespace

TEST_CASE("Those that graze a planet hit it, those that just miss go on, and each hit is logged",
          "[gpu][sanitize]") {
  SimulationSettings settings{.device = each_device(), .precision = "double", .merge = true};
  settings.integrator = GENERATE("radau", "hermite");
  if (settings.integrator == "hermite") settings.accuracy = 0.015;
  const double mass = GENERATE(0.0, 1e-18);
  const bool has_belt = GENERATE(false, true);
  CAPTURE(settings.integrator, mass, has_belt);
  Snapshot bodies = visitors(std::array{0.05, 1.02, 0.98, 3.0}, mass);
  if (has_belt) add_belt(bodies);
  Simulation simulation(bodies, settings);
  CHECK(run_until(simulation, kArrival - 0.002).size() == bodies.size());
  CHECK(run_until(simulation, kArrival + 0.002).size() == bodies.size() - 1);
  const Snapshot end = run_until(simulation, 4);
  const std::vector<Event>& events = simulation.log().events();
  REQUIRE(events.size() == 2);
  CHECK(end.size() == bodies.size() - 2);
  for (size_t k = 0; k < 2; ++k) {
    CHECK(
        (events[k].is_merger && events[k].id == bodies.id[2 + 2 * k] && events[k].other_id == bodies.id[1]));
    CHECK(simulation.log().name_of(events[k].other_id) == "Earth");
    CHECK_THAT(events[k].time, WithinAbs(kArrival + 0.02 * static_cast<double>(k), 1.5e-4));
    CHECK_THAT(events[k].speed, WithinRel(std::sqrt(0.05 + 2 * kPlanetMass / kRadius), 0.01));
  }
  CHECK(simulation.health(4).energy_error < 1e-8);

  // Where the run stopped on the way changed nothing.
  Simulation unbroken(bodies, settings);
  CHECK(same_bits(run_until(unbroken, 4), end));
}

TEST_CASE("A tracer that falls into a point mass is removed and logged, and the run goes on",
          "[gpu][sanitize]") {
  const SimulationSettings settings = each_integrator_and_device();
  Snapshot bodies;
  bodies.add(1, {}, {});
  bodies.add(0, {1, 0, 0}, {});
  bodies.add(0, {0, 4, 0}, {0.5, 0, 0});
  if (GENERATE(false, true)) add_belt(bodies);
  Simulation simulation(bodies, settings);
  const Snapshot end = run_until(simulation, 2);
  REQUIRE(simulation.log().events().size() == 1);
  const Event event = simulation.log().events()[0];
  CHECK((!event.is_merger && event.id == bodies.id[1] && event.other_id == bodies.id[0]));
  CHECK_THAT(event.time, WithinRel(std::numbers::pi / std::sqrt(8.0), 1e-3));
  REQUIRE(end.size() == bodies.size() - 1);
  CHECK(norm(end.position[1] - Vec3d{std::sin(0.25), std::cos(0.25), 0} * 4) < 1e-4);
  CHECK(simulation.health(2).accurate);
}

TEST_CASE("A tracer that falls into a fixed point mass leaves the books in order") {
  Snapshot bodies;
  bodies.add(0, {1, 0, 0}, {});
  add_belt(bodies);
  Simulation simulation(bodies, {.potential = "point(mass=1)"});
  CHECK(health_at(simulation, 2).energy_error < 1e-12);
  REQUIRE(simulation.log().events().size() == 1);
  CHECK_FALSE(simulation.log().events()[0].other_id);
}

TEST_CASE("Many tracers fall in, at any outputs, and each is logged with its time and speed", "[gpu]") {
  const SimulationSettings settings = each_integrator_and_device();
  Snapshot bodies;
  bodies.add(1, {}, {});
  for (int k = 0; k < 12; ++k)
    bodies.add(0, Vec3d{std::cos(k), std::sin(k), 0} * (k < 6 ? 1 : 1 + 1e-4 * k), {});
  add_belt(bodies);
  Simulation simulation(bodies, settings);
  const double fall = std::numbers::pi / std::sqrt(8.0);
  CHECK(run_until(simulation, fall - 1e-3).size() == bodies.size());
  CHECK(run_until(simulation, fall + 5e-4).size() == bodies.size() - 6);
  CHECK(run_until(simulation, 2).size() == bodies.size() - 12);
  for (const Event& event : simulation.log().events()) {
    CHECK_THAT(event.time, WithinRel(fall, 3e-3));
    CHECK((event.speed > 1e3 && event.other_id == bodies.id[0]));
  }
}

TEST_CASE("A tracer on a tight orbit is kept, however slow the others are", "[gpu]") {
  const SimulationSettings settings = each_integrator_and_device();
  Snapshot bodies;
  bodies.add(1, {}, {});
  add_belt(bodies);
  bodies.add(0, {1e-6, 0, 0}, {0, 1e3, 0});
  Simulation simulation(bodies, settings);
  const Snapshot end = run_until(simulation, 3e-8);
  REQUIRE(end.size() == bodies.size());
  CHECK(norm(end.position.back() - Vec3d{std::cos(30.0), std::sin(30.0), 0} * 1e-6) < 1e-8);
}

TEST_CASE("Two light masses that cross each other's path fast never pass through", "[gpu]") {
  SimulationSettings settings{.device = each_device(), .precision = "double", .merge = true};
  settings.integrator = GENERATE("radau", "hermite");
  for (int k = 0; k < 48; ++k) {
    const double meeting = 1 + k / 48.0;
    CAPTURE(settings.integrator, meeting);
    const double c = std::cos(meeting), s = std::sin(meeting);
    Snapshot bodies;
    bodies.add(1, {}, {});
    bodies.add(1e-15, {c, -s, 0}, {s, c, 0});
    bodies.add(1e-15, {c, 0, -s}, {s, 0, c});
    bodies.radius = {0, 1e-5, 1e-5};
    if (k % 4 == 0) add_belt(bodies);
    Simulation simulation(bodies, settings);
    REQUIRE(run_until(simulation, 2.1).size() == bodies.size() - 1);
  }
}

TEST_CASE("A distant star does not make a planet touch its sun") {
  Snapshot bodies = asteroid_belt(0);
  bodies.add(1, {3e5, 0, 0}, {});
  Simulation simulation(bodies, {.merge = true});
  CHECK(run_until(simulation, 1).size() == bodies.size());
}

TEST_CASE("A softening or a step that spoils one flyby among many tracers is found") {
  Snapshot bodies = visitors(std::array{3.0}, 0);
  for (int k = 0; k < 200; ++k) {
    Snapshot one;
    one.add(0, Vec3d{std::cos(k), std::sin(k), 0} * 0.64, Vec3d{-std::sin(k), std::cos(k), 0} * 1.25);
    bodies.append(one);
  }
  const auto verdict = [&](const SimulationSettings& settings) {
    Simulation simulation(bodies, settings);
    return health_at(simulation, 5).verdict;
  };
  CHECK(verdict({}) == "accurate");
  CHECK_THAT(verdict({.softening = 2e-4}), ContainsSubstring("the softening changes"));
  CHECK_THAT(verdict({.integrator = "leapfrog", .dt = 2e-3}), ContainsSubstring("the steps are too long"));
}
