#include <algorithm>
#include <array>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>

#include "core/names.hpp"
#include "sim/simulation.hpp"
#include "support/environment.hpp"
#include "support/exact_forces.hpp"
#include "support/shapes.hpp"

using namespace orrery;
using Catch::Matchers::WithinRel;

namespace {

SimulationSettings fmm_on(const std::string& device, double softening, double force_error = 1e-3) {
  return {.device = device,
          .solver = "fmm",
          .precision = "single",
          .force_error = force_error,
          .integrator = "leapfrog",
          .softening = softening};
}

// A GPU has time for a deeper tree.
size_t test_size(const std::string& device) { return device == "cpu" ? 6001 : 20'001; }

// `exact` has an entry for each of the chosen bodies, and `forces` for all bodies.
void check_error(const Forces& forces, const test::ExactForces& exact, std::span<const size_t> chosen,
                 double force_error) {
  std::vector<Vec3d> found;
  std::vector<Vec3d> found_potentials;
  std::vector<Vec3d> exact_potentials;
  for (const size_t i : chosen) {
    exact_potentials.push_back({exact.potential[found.size()], 0, 0});
    found_potentials.push_back({forces.potential[i], 0, 0});
    found.push_back(forces.acceleration[i]);
  }
  for (const ForceError error : {compare_forces(found, exact.acceleration, exact.sum_of_sizes, force_error),
                                 compare_forces(found_potentials, exact_potentials)}) {
    CHECK(error.p99 < force_error);
    CHECK(error.max < 20 * force_error);
  }
}

void check_forces(const Snapshot& bodies, const SimulationSettings& settings, size_t samples = 400) {
  INFO("N = " << bodies.size() << " in " << settings.precision << " to " << settings.force_error);
  const std::vector<size_t> chosen = sample_indices(bodies.size(), samples);
  check_error(Simulation(bodies, settings).forces(),
              test::forces_in_double(bodies, {*settings.softening}, chosen), chosen, settings.force_error);
}

}  // namespace

TEST_CASE("fmm keeps the error asked for on every hard shape", "[gpu]") {
  const std::string device = test::each_device();
  for (const test::Shape& shape : test::hard_shapes()) {
    INFO(shape.name);
    const Snapshot bodies = shape.make(test_size(device));
    for (const double error : {1e-2, 1e-3, 1e-5}) check_forces(bodies, fmm_on(device, 0, error));
  }
}

TEST_CASE("fmm keeps the error asked for at the sizes at which it is the default", "[gpu]") {
  const std::string device = test::each_device();
  // The larger sizes have over 4,096 leaves, where accelerations are estimated for parents and not for
  // leaves. At 2^20, the opening rule is at its most lenient.
  for (const size_t count : device == "cpu" ? std::array{30'001, 120'001} : std::array{100'001, 1 << 20}) {
    for (const test::Shape& shape : test::hard_shapes()) {
      const Snapshot bodies = shape.make(count);
      // A disc uses four fifths of the error allowed, and the 99th percentile of a small sample is noisy. So
      // the sample is large, unless the exact sums would take too long.
      const std::vector<size_t> chosen = sample_indices(count, count < 1 << 20 ? 2000 : 400);
      const test::ExactForces exact = test::forces_in_double(bodies, {}, chosen);
      for (const double error : {1e-2, 1e-3, 1e-5}) {
        const bool too_slow = device == "cpu" && count > 100'000 && error != 1e-3;
        if (too_slow) continue;
        INFO(shape.name << ", N = " << count << " to " << error);
        SimulationSettings settings = fmm_on(device, 0, error);
        settings.solver = "auto";
        Simulation simulation(bodies, settings);
        REQUIRE(simulation.plan().solver->name == "fmm");
        check_error(simulation.forces(), exact, chosen, error);
      }
    }
  }
}

TEST_CASE("fmm keeps its promise where the pulls on most bodies cancel", "[gpu]") {
  const std::string device = test::each_device();
  const size_t count = device == "cpu" ? GENERATE(6001, 60'001) : GENERATE(20'001, 100'003, 1 << 18, 700'001);
  for (const test::Shape& shape : test::balanced_shapes()) {
    const Snapshot bodies = shape.make(count);
    const std::vector<size_t> chosen = sample_indices(count, 1000);
    const test::ExactForces exact = test::forces_in_double(bodies, {}, chosen);
    for (const double error : {1e-2, 1e-3, 1e-5}) {
      if (device == "cpu" && count > 10'000 && error != 1e-3) continue;
      INFO(shape.name << ", N = " << count << " to " << error);
      Simulation simulation(bodies, fmm_on(device, 0, error));
      check_error(simulation.forces(), exact, chosen, error);
      if (count < 50'000) CHECK(simulation.force_error(400).p99 < error);
    }
  }
}

TEST_CASE("fmm keeps its promise in the shell scene, at a size with over 4,096 leaves", "[gpu]") {
  const Snapshot bodies = find_by_name(test::balanced_shapes(), "thick shell", "shape").make(131'072);
  check_forces(bodies, fmm_on(test::each_device(), 0.01), 2000);
}

TEST_CASE("fmm keeps its error where a tree is strained", "[gpu]") {
  const std::string device = test::each_device();
  Snapshot bodies = test::plummer_sphere(test_size(device));
  const auto move_every = [&](size_t step, const auto& move) {
    for (size_t i = 0; i < bodies.size(); i += step) bodies.position[i] = move(bodies.position[i]);
  };
  double softening = 1e-4;
  SECTION("softening larger than a leaf") { softening = 0.5; }
  SECTION("softening larger than the system") { softening = 1e3; }
  SECTION("two galaxies further apart than a key can resolve") {
    move_every(2, [](Vec3d at) { return at + Vec3d{3e7, 1e7, -2e7}; });
  }
  SECTION("an outlier a billion radii away") { bodies.position[17] = {-1e9, 4e8, 2e8}; }
  SECTION("an outlier that would drag the mean position away") { bodies.position[17] = {1e14, 3e13, -2e13}; }
  SECTION("a third of the bodies at one point") {
    softening = GENERATE(0.01, 1e-6);
    move_every(3, [](Vec3d) { return Vec3d{0.3, 0.1, 0.2}; });
  }
  SECTION("a softened disc that is quite flat, and tilted") {
    softening = 0.02;
    move_every(1, [](Vec3d at) { return Vec3d{0.8 * at.x, at.y, 0.6 * at.x}; });
  }
  SECTION("a halo at x = 150,000") {
    move_every(1, [](Vec3d at) { return at + Vec3d{150'000, 0, 0}; });
  }
  SECTION("bodies on a line") {
    for (size_t i = 0; i < bodies.size(); ++i)
      bodies.position[i] = Vec3d{0.1, 0.2, 0.3} * static_cast<double>(i);
  }
  SECTION("a tiny nucleus in a huge halo far from the origin") {
    softening = 1e-8;
    move_every(8, [](Vec3d at) { return at * 1e-6; });
    move_every(1, [](Vec3d at) { return at + Vec3d{3000, -1000, 0}; });
  }
  SECTION("kilograms and metres") {
    softening = 3e16;
    bodies.units = parse_units("si");
    for (double& mass : bodies.mass) mass *= 2e42;
    move_every(1, [](Vec3d at) { return at * 3e20; });
  }
  SECTION("a few tracers among the sources") {
    for (size_t i = 0; i < bodies.size(); i += 10) bodies.mass[i] = 0;
  }
  SECTION("tracers as separate targets") {
    for (size_t i = 0; i < bodies.size(); i += 2) bodies.mass[i] = 0;
    move_every(4, [](Vec3d at) { return at * 0.1 + Vec3d{2, 0, 0}; });
  }
  INFO("softening " << softening << ", first body at x = " << bodies.position[0].x);
  SimulationSettings settings = fmm_on(device, softening);
  check_forces(bodies, settings);
  settings.precision = "double";
  check_forces(bodies, settings);
}

TEST_CASE("fmm works at awkward N", "[gpu][sanitize]") {
  const std::string device = test::each_device();
  for (const size_t count : {1, 2, 31, 32, 33, 257, 1025, 7001}) {
    check_forces(test::hard_shapes()[6].make(count), fmm_on(device, 0), 100);
    check_forces(test::balanced_shapes()[1].make(count), fmm_on(device, 0), 100);
  }
}

TEST_CASE("fmm finishes with every body at one point", "[gpu]") {
  Snapshot bodies;
  bodies.resize(10'000);
  bodies.mass.assign(bodies.size(), 1);
  bodies.position.assign(bodies.size(), {3, 4, 5});
  const Forces forces = Simulation(bodies, fmm_on(test::each_device(), 0.5)).forces();
  CHECK((forces.acceleration == std::vector<Vec3d>(bodies.size())));
  CHECK_THAT(forces.potential[123], WithinRel(-9999 / 0.5, 1e-6));
}

TEST_CASE("fmm gives the same bits after a restart and at any thread count", "[gpu]") {
  const Snapshot bodies = test::hard_shapes()[1].make(17'000);
  SimulationSettings settings = fmm_on(test::each_device(), 0.01);
  settings.dt = 0.01;
  Simulation whole(bodies, settings);
  whole.advance(2);
  const Snapshot halfway = whole.snapshot();
  whole.advance(2);
  settings.threads = 1;
  Simulation resumed(halfway, settings);
  resumed.advance(2);
  const Snapshot end = resumed.snapshot();
  CHECK((end.position == whole.snapshot().position));
  CHECK((end.mass == bodies.mass && end.id == bodies.id));
}

TEST_CASE("An isolated galaxy keeps its momentum and energy under fmm", "[gpu]") {
  SimulationSettings settings = fmm_on(test::each_device(), 0.1);
  settings.dt = 0.02;
  Simulation simulation(test::plummer_sphere(2000), settings);
  simulation.health();
  simulation.advance(100);
  const Health health = simulation.health();
  CHECK(std::abs(health.momentum_error) < 1e-12);
  CHECK(std::abs(health.energy_error) < 1e-4);
}

TEST_CASE("The boxes of a level of the tree hold every body", "[gpu]") {
  const Snapshot bodies = test::plummer_sphere(8000);
  Simulation simulation(bodies, fmm_on(test::each_device(), 0.01));
  simulation.forces();
  const std::vector<CellBox> boxes = simulation.cell_boxes(200);
  CHECK((boxes.size() > 20 && boxes.size() <= 200));
  CHECK(simulation.cell_boxes(8000).size() >= 8000 / 32);
  const auto is_boxed = [&](Vec3d at) {
    return std::ranges::any_of(
        boxes, [&](const CellBox& box) { return norm(lower(upper(at, box.low), box.high) - at) < 1e-4; });
  };
  CHECK(std::ranges::all_of(bodies.position, is_boxed));
}

TEST_CASE("The automatic solver is fmm for many bodies, and direct never is") {
  const auto solver_for = [](size_t count, const std::string& asked) {
    return Simulation(test::plummer_sphere(count), {.device = "cpu", .solver = asked}).plan().solver_name();
  };
  CHECK(solver_for(5000, "auto") == "simd");
  CHECK(solver_for(40'000, "auto") == "fmm");
  CHECK(solver_for(40'000, "direct") == "simd");
}
