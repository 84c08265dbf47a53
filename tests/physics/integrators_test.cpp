#include <numbers>

#include "physics/systems.hpp"

using namespace orrery;
using namespace orrery::test;

namespace {

// How far a method's default step may leave it from a smooth orbit.
double allowance(const SimulationSettings& settings) {
  return settings.integrator == "radau" ? 1e-13 : settings.integrator == "hermite" ? 2e-7 : 1e-3;
}

double kepler_miss(const SimulationSettings& settings, double eccentricity, double time) {
  Simulation simulation(kepler_pair(eccentricity), settings);
  const Snapshot end = run_until(simulation, time);
  return norm(end.position[1] - end.position[0] - kepler_position(eccentricity, time));
}

}  // namespace

TEST_CASE("Every integrator follows a Kepler orbit", "[gpu]") {
  const SimulationSettings settings = each_integrator_and_device();
  CHECK(kepler_miss(settings, 0.6, 8) < allowance(settings));
}

TEST_CASE("Every integrator closes the figure eight", "[gpu]") {
  const SimulationSettings settings = each_integrator_and_device();
  Simulation simulation(figure_eight(), settings);
  // The published start has eight digits.
  CHECK(farthest_apart(run_until(simulation, kFigureEightPeriod), figure_eight()) <
        1e-7 + allowance(settings));
}

TEST_CASE("Every integrator converges at its order", "[gpu]") {
  SimulationSettings settings = each_integrator_and_device();
  settings.accuracy = 100;  // so that dt alone sets the step
  const int order = Simulation(kepler_pair(0), settings).plan().integrator->order;
  const double step = order > 4 ? 2 : 1.0 / 32;
  const auto miss = [&](double dt) {
    settings.dt = dt;
    return kepler_miss(settings, order > 4 ? 0 : 0.2, 4);
  };
  const double found = std::log(miss(step) / miss(step * 2 / 3)) / std::log(1.5);
  CHECK_THAT(found, WithinRel(order, 0.1));
}

TEST_CASE("Every integrator retraces its path when the velocities are reversed", "[gpu]") {
  SimulationSettings settings = each_integrator_and_device();
  settings.softening = 0.2;
  settings.dt = 1.0 / 32;
  const Snapshot start = plummer_sphere(20);
  Simulation forward(start, settings);
  Snapshot turned = run_until(forward, 2);
  CHECK(farthest_apart(turned, start) > 0.5);
  turned.restart.clear();
  for (Vec3d& velocity : turned.velocity) velocity = -velocity;
  Simulation backward(turned, settings);
  // Hermite's steps are not symmetric in time, so it comes back only to its own error.
  CHECK(farthest_apart(run_until(backward, 4), start) < (settings.integrator == "hermite" ? 1e-7 : 1e-13));
}

TEST_CASE("Every integrator conserves energy, momentum and angular momentum", "[gpu]") {
  SimulationSettings settings = each_integrator_and_device();
  settings.softening = 0.1;
  Snapshot bodies = plummer_sphere(33);
  for (size_t i = 0; i < bodies.size(); ++i) bodies.mass[i] *= 0.25 + static_cast<double>(i % 4) / 2;
  Simulation simulation(bodies, settings);
  const Diagnostics start = simulation.diagnostics();
  run_until(simulation, 3);
  const Diagnostics end = simulation.diagnostics();
  const double rounding = settings.integrator == "hermite" ? 1e-8 : 1e-14;
  CHECK_THAT(end.energy(), WithinRel(start.energy(), allowance(settings)));
  CHECK(norm(end.momentum - start.momentum) < rounding);
  CHECK(norm(end.angular_momentum - start.angular_momentum) < rounding);
}

TEST_CASE("The energy has the softening of the forces", "[gpu]") {
  SimulationSettings settings = each_integrator_and_device();
  settings.softening = 0.5;
  Snapshot bodies;
  bodies.add(1, {-0.5, 0, 0}, {});
  bodies.add(1, {0.5, 0, 0}, {});
  Simulation simulation(bodies, settings);
  CHECK_THAT(simulation.diagnostics().energy(), WithinRel(-1 / std::sqrt(1.25), 1e-13));
  // By then they are passing through each other.
  const Health health = health_at(simulation, 1.1);
  CHECK(health.now.kinetic_energy > 0.5);
  CHECK(health.energy_error < allowance(settings));
}

TEST_CASE("Damping slows a free body exponentially", "[gpu]") {
  SimulationSettings settings = each_integrator_and_device();
  settings.damping = 0.5;
  settings.dt = 1.0 / 64;
  Snapshot bodies;
  bodies.add(2, {}, {3, 0, 0});
  Simulation simulation(bodies, settings);
  const Snapshot end = run_until(simulation, 2);
  CHECK_THAT(end.velocity[0].x, WithinRel(3 / std::numbers::e, allowance(settings)));
  CHECK_THAT(end.position[0].x, WithinRel(6 * (1 - 1 / std::numbers::e), allowance(settings)));
}

TEST_CASE("A switch of integrator mid-run keeps the orbit", "[gpu]") {
  SimulationSettings settings = each_integrator_and_device();
  const double first_allowance = allowance(settings);
  Simulation simulation(kepler_pair(0.3), settings);
  simulation.advance(Simulation::kAnySteps, 1);
  const Snapshot before = simulation.snapshot();
  settings.integrator = integrator_table()[GENERATE(0, 1, 2)].name;
  simulation.configure(settings);
  CHECK(same_bits(simulation.snapshot(), before));
  const Snapshot end = run_until(simulation, 2);
  CHECK(norm(end.position[1] - end.position[0] - kepler_position(0.3, 2)) <
        first_allowance + allowance(settings));
}

TEST_CASE("A switch of device mid-run keeps the state and the trajectory", "[gpu]") {
  require_gpu();
  SimulationSettings settings{.device = "gpu", .precision = "double", .softening = 0.05};
  settings.integrator = each_integrator().name;
  Simulation switched(plummer_sphere(257), settings);
  settings.device = "cpu";
  Simulation steady(plummer_sphere(257), settings);
  switched.health();
  for (const char* device : {"cpu", "gpu"}) {
    switched.advance(5);
    const Snapshot before = switched.snapshot();
    settings.device = device;
    switched.configure(settings);
    CHECK(same_bits(switched.snapshot(), before));
  }
  switched.advance(5);
  steady.advance(15);
  CHECK(farthest_apart(switched.snapshot(), steady.snapshot()) < 1e-10);
  CHECK(switched.health().accurate);
}

TEST_CASE("Every integrator gives the same bits after a restart, and with any threads and outputs", "[gpu]") {
  SimulationSettings settings = each_integrator_and_device();
  settings.precision = "auto";
  settings.damping = 0.01;
  const Snapshot start = GENERATE(figure_eight(), plummer_sphere(200), asteroid_belt(700));
  CAPTURE(settings.integrator, start.size());
  Simulation unbroken(start, settings);
  unbroken.advance(12);

  settings.threads = 1;
  Simulation first_half(start, settings);
  first_half.diagnostics(first_half.plan().dt / 100);
  first_half.advance(1);
  first_half.advance(4);
  Simulation second_half =
      resume(first_half.snapshot(first_half.time() + first_half.plan().dt / 100), settings.device);
  second_half.advance(7);
  CHECK(same_bits(second_half.snapshot(), unbroken.snapshot()));
}

TEST_CASE("A cancelled step is discarded whole", "[gpu][sanitize]") {
  const SimulationSettings settings = each_integrator_and_device();
  Simulation unbroken(asteroid_belt(200), settings);
  unbroken.advance(4);
  Simulation stopped(asteroid_belt(200), settings);
  WorkControl control;
  stopped.set_control(&control);
  stopped.advance(2);
  control.stop_requested = true;
  CHECK_THROWS_AS(stopped.advance(2), Cancelled);
  control.stop_requested = false;
  stopped.advance(2);
  CHECK(same_bits(stopped.snapshot(), unbroken.snapshot()));
}

TEST_CASE("An overflow names its body and keeps a good state", "[gpu][sanitize]") {
  SimulationSettings settings = each_integrator_and_device();
  settings.dt = 1;
  Snapshot bodies;
  bodies.add(0, {}, {});
  bodies.add(0, {1, 0, 0}, {4e307, 0, 0});
  Simulation simulation(bodies, settings);
  CHECK_THROWS_WITH(simulation.advance(100), ContainsSubstring("body 2 overflowed"));
  CHECK_NOTHROW(validate(simulation.snapshot()));
}
