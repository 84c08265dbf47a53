#include "sim/simulation.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "core/settings.hpp"
#include "support/environment.hpp"
#include "support/shapes.hpp"

using namespace orrery;
using Catch::Matchers::ContainsSubstring;

TEST_CASE("The bits do not depend on batches, outputs or threads", "[gpu]") {
  SimulationSettings settings{.device = test::each_device(), .integrator = "leapfrog", .damping = 0.1};
  Simulation whole(test::plummer_sphere(700), settings);
  whole.advance(150);

  settings.threads = 1;
  Simulation pieces(test::plummer_sphere(700), settings);
  for (const int steps : {1, 2, 80, 67}) {
    pieces.advance(steps);
    pieces.diagnostics(pieces.time() + pieces.plan().dt / 3);
  }
  CHECK(pieces.time() == whole.time());
  CHECK((pieces.snapshot().position == whole.snapshot().position));
  CHECK((pieces.snapshot().velocity == whole.snapshot().velocity));
}

TEST_CASE("A snapshot between two steps restarts with the same bits", "[gpu][sanitize]") {
  Simulation unbroken(test::plummer_sphere(300),
                      {.device = test::each_device(), .integrator = "leapfrog", .dt = 0.03});
  CHECK(unbroken.advance(Simulation::kAnySteps, 0.5) == 16);
  const Snapshot checkpoint = unbroken.snapshot(0.5);
  CHECK(checkpoint.time == 0.5);

  Settings settings;
  settings.set(checkpoint.settings);
  settings.simulation.device = unbroken.plan().device.name();
  Simulation resumed(checkpoint, settings.simulation);
  unbroken.advance(10);
  resumed.advance(10);
  CHECK(resumed.time() == unbroken.time());
  CHECK((resumed.snapshot().position == unbroken.snapshot().position));
}

TEST_CASE("An overflow stops the run and keeps the last good step", "[gpu]") {
  Snapshot bodies = test::plummer_sphere(3);
  bodies.velocity[1].x = 4e307;
  Simulation simulation(bodies, {.device = test::each_device(), .integrator = "leapfrog", .dt = 1});
  CHECK_THROWS_WITH(simulation.advance(100), ContainsSubstring("overflowed"));
  CHECK(simulation.steps() == 4);
  CHECK_NOTHROW(validate(simulation.snapshot()));
}

TEST_CASE("Refused settings change nothing", "[sanitize]") {
  Simulation simulation(test::plummer_sphere(200), {.dt = 0.01});
  CHECK_THROWS_WITH(simulation.configure({.solver = "referense", .dt = 0.5}),
                    ContainsSubstring("'reference'"));
  CHECK(simulation.plan().dt == 0.01);
  CHECK(simulation.advance(2) == 2);
}
