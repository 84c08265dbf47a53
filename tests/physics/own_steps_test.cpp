// Each body's own softening and step.

#include <numeric>
#include "core/quantile.hpp"

#include "physics/compositions.hpp"

using namespace orrery;
using namespace orrery::test;

namespace {

// A small dense cluster with a heavy body at its centre, in a halo that is softened as widely as the cluster
// is large.
Snapshot nucleus_in_halo(size_t halo_count = 400) {
  Snapshot bodies = plummer_sphere(150);
  for (size_t i = 0; i < bodies.size(); ++i) {
    bodies.mass[i] *= 0.01;
    bodies.position[i] *= 0.01;
  }
  bodies.add(1e-3, {}, {}, Kind::BlackHole);
  bodies.softening.assign(bodies.size(), 2e-3);
  bodies.softening.back() = 0;
  Snapshot halo = plummer_sphere(halo_count);
  halo.softening.assign(halo.size(), 0.15);
  bodies.append(halo);
  return bodies;
}

}  // namespace

TEST_CASE("A pair takes the larger of its softenings, with either kernel and every integrator", "[gpu]") {
  SimulationSettings settings = each_integrator_and_device();
  settings.softening_kernel = GENERATE("plummer", "spline");
  Snapshot bodies;
  bodies.add(1, {}, {});
  bodies.add(1e-3, {1, 0, 0}, {0, 1, 0});
  bodies.add(1e-3, {0, 2, 0}, {-0.6, 0, 0.1});
  bodies.add(0, {0, 0, 1.5}, {0.7, 0, 0});
  bodies.softening = {0.1, 0, 0.4, 0.3};
  Simulation simulation(bodies, settings);
  const Snapshot end = run_until(simulation, 5);
  CHECK(simulation.health(5).accurate);
  // Only light bodies come within the spline's reach of each other.
  const bool is_spline = settings.softening_kernel == "spline";
  const Snapshot right = brute_force(bodies, is_spline ? std::vector(4, 0.0) : bodies.softening, 5);
  CHECK(farthest_apart(end, right) < (is_spline || settings.integrator == "leapfrog" ? 3e-3 : 1e-5));
}

TEST_CASE("A softening that is set is one length for all, and the bodies' own come back with auto",
          "[sanitize]") {
  Snapshot bodies = kepler_pair(0);
  bodies.add(0, {9, 0, 0}, {});
  bodies.softening = {0.5, 0.2, 0};
  Simulation simulation(bodies, {.softening = 0});
  CHECK_THAT(simulation.diagnostics().potential_energy, WithinRel(-0.75 * 0.25, 1e-14));
  simulation.advance(2);
  simulation.configure({});
  CHECK_THAT(simulation.diagnostics().potential_energy, WithinRel(-0.75 * 0.25 / std::sqrt(1.25), 1e-12));
  simulation.advance(20);
  CHECK(simulation.health().energy_error < 1e-13);
}

TEST_CASE("A nucleus in a halo takes steps of its own, and moves as under short steps for all", "[gpu]") {
  const Snapshot bodies = nucleus_in_halo();
  Simulation simulation(bodies, {.device = each_device(), .solver = GENERATE("auto", "fmm")});
  REQUIRE(simulation.plan().integrator->name == "leapfrog");
  CHECK(simulation.plan().dt > 4e-3);
  const Snapshot found = run_until(simulation, 0.04);
  const Snapshot right = brute_force(bodies, bodies.softening, 0.04);
  std::vector<double> misses(151);
  for (size_t i = 0; i < 151; ++i) misses[i] = norm(found.position[i] - right.position[i]) / 0.01;
  CHECK(quantile(misses, 0.5) < 0.03);
  const Health health = health_at(simulation, 0.5);
  CAPTURE(health.verdict, describe(health.checks));
  CHECK(health.accurate);
  CHECK(health.momentum_error < (simulation.plan().solver->all_pairs ? 1e-6 : 1e-5));

  Simulation shared(bodies, {.device = "cpu", .dt = simulation.plan().dt});
  CHECK(shared.plan().accuracy == 0);
  CHECK_FALSE(health_at(shared, 0.5).accurate);
}

TEST_CASE("Block steps give the same bits after a restart, and with any threads and outputs",
          "[gpu][sanitize]") {
  const std::string device = each_device();
  Snapshot bodies = nucleus_in_halo(120);
  SimulationSettings settings{.device = device};
  if (GENERATE(false, true)) {
    // Shared steps in batches, until it collapses and some bodies want shorter ones.
    bodies = plummer_sphere(120);
    std::ranges::fill(bodies.velocity, Vec3d{});
    settings = {.device = device, .dt = 0.04, .accuracy = 0.15, .softening = 0.05};
  }
  const int64_t steps = settings.dt ? 40 : 3;
  Simulation whole(bodies, settings);
  whole.advance(steps);
  settings.threads = 1;
  Simulation halting(bodies, settings);
  for (int64_t k = 0; k < steps; ++k) {
    if (k % 16 == 1) halting = resume(halting.snapshot(halting.time() + halting.plan().dt / 3), device);
    halting.advance(1);
  }
  CHECK(same_bits(whole.snapshot(), halting.snapshot()));
  Simulation shared(bodies, {.device = device, .dt = whole.plan().dt, .softening = settings.softening});
  shared.advance(steps);
  CHECK(whole.health().energy_error < shared.health().energy_error / 3);
}

TEST_CASE("A nucleus keeps its own energy over hundreds of orbits, and the verdict agrees", "[gpu]") {
  Snapshot bodies = nucleus_in_halo(200);
  bodies.softening[150] = GENERATE(0.0, 2e-3);
  for (size_t i = 151; i < bodies.size(); ++i) bodies.position[i].x += 1e3;
  const auto energy_of_nucleus = [](Snapshot all) {
    std::vector<uint32_t> rows(151);
    std::iota(rows.begin(), rows.end(), 0);
    keep_rows(all, rows);
    return Simulation(Snapshot(all), {.device = "cpu", .softening = 2e-3}).diagnostics().energy();
  };
  Simulation simulation(bodies, {.device = each_device(), .integrator = "leapfrog"});
  Snapshot end = run_until(simulation, 3);
  end.restart.clear();
  CHECK_THAT(energy_of_nucleus(end), WithinRel(energy_of_nucleus(bodies), 3e-3));
  CHECK(simulation.health(3).accurate);
}

TEST_CASE("Leapfrog follows a moon without shortening the steps of a distant crowd", "[gpu]") {
  Random random(3);
  Composition system;
  system.add(PartType::Moons, random);
  system.add(PartType::Halo, random);
  Simulation simulation(system.bodies, {.device = each_device(), .integrator = "leapfrog"});
  CHECK(simulation.plan().dt > 1);
  const Snapshot right = brute_force(system.bodies, softenings_in(simulation), 6);
  CHECK(miss_of(system, run_until(simulation, 6), right) < 2e-3);
}
