#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>

#include "sim/simulation.hpp"
#include "support/environment.hpp"
#include "support/exact_forces.hpp"
#include "support/shapes.hpp"

using namespace orrery;
using Catch::Matchers::WithinRel;

namespace {

// Settings for every all-pairs solver and precision of a device. The slowest are left out of large jobs.
std::vector<SimulationSettings> all_pairs_solvers(const std::string& device, double softening,
                                                  size_t count = 0) {
  std::vector<SimulationSettings> all;
  for (const SolverInfo& solver : solver_table()) {
    const bool too_slow = count > 300 && solver.name == "one-thread";
    if (!solver.all_pairs || !solver.runs_on(parse_device(device)) || too_slow) continue;
    for (const Precision precision : {Precision::Single, Precision::Double}) {
      if (!solver.has(precision)) continue;
      SimulationSettings settings{.device = device, .integrator = "leapfrog", .softening = softening};
      settings.solver = solver.name;
      settings.precision = precision_name(precision);
      all.push_back(settings);
    }
  }
  return all;
}

void check_error(const ForceError& error, const SimulationSettings& settings) {
  const bool single = settings.precision == "single";
  CHECK(error.median < (single ? 1e-6 : 1e-14));
  CHECK(error.p99 < (single ? 1e-5 : 1e-13));
  CHECK(error.max < (single ? 1e-3 : 1e-11));
}

// Against sums made here on the host, for some of the bodies.
void check_forces(const Snapshot& bodies, const SimulationSettings& settings, size_t samples = 200) {
  INFO(settings.solver << " in " << settings.precision << ", N = " << bodies.size() << ", softening "
                       << *settings.softening);
  Simulation simulation(bodies, settings);
  const Forces forces = simulation.forces();
  REQUIRE(forces.acceleration.size() == bodies.size());
  const Forces exact =
      test::exact_forces(bodies, *settings.softening, sample_indices(bodies.size(), samples));
  std::vector<Vec3d> found;
  double potential_error = 0;
  for (const size_t i : sample_indices(bodies.size(), samples)) {
    const double expected = exact.potential[found.size()];
    if (forces.potential[i] != expected) {
      const double error = std::abs(forces.potential[i] / expected - 1);
      if (!(error <= potential_error)) potential_error = error;
    }
    found.push_back(forces.acceleration[i]);
  }
  check_error(compare_forces(found, exact.acceleration), settings);
  CHECK(potential_error < (settings.precision == "single" ? 1e-5 : 1e-12));
  // Steps take another path, without the potential.
  check_error(simulation.force_error(samples), settings);
}

}  // namespace

TEST_CASE("The comparison of forces can fail") {
  const std::vector<Vec3d> exact(200, {1, 2, 3});
  std::vector<Vec3d> found = exact;
  CHECK(compare_forces(found, exact).max == 0);
  found[77].y = std::nan("");
  CHECK(compare_forces(found, exact).median > 1);
  CHECK(compare_forces(std::vector<Vec3d>(200), exact).median == 1);
}

TEST_CASE("Where pulls cancel, an error is judged against a millionth of their sizes") {
  const std::vector<Vec3d> exact{{1e-9, 0, 0}};
  const auto error_with = [&](double miss, double sum_of_sizes) {
    return compare_forces(std::vector{exact[0] + Vec3d{0, miss, 0}}, exact, std::vector{sum_of_sizes}, 1e-3)
        .p99;
  };
  CHECK_THAT(error_with(2e-6, 2), WithinRel(1e-3, 1e-12));
  CHECK_THAT(error_with(2e-6, 1), WithinRel(2e-3, 1e-12));
  CHECK_THAT(error_with(1e-12, 1e-7), WithinRel(1e-3, 1e-12));
}

TEST_CASE("A body's own mass does not enter its acceleration", "[gpu]") {
  Snapshot pair;
  pair.add(1, {0, 0, 0}, {});
  pair.add(0.001, {1, 0, 0}, {});
  for (const SimulationSettings& settings : all_pairs_solvers(test::each_device(), 0)) {
    INFO(settings.solver << " in " << settings.precision);
    const Forces forces = Simulation(pair, settings).forces();
    CHECK_THAT(forces.acceleration[0].x, WithinRel(0.001, 1e-6));
    CHECK_THAT(forces.acceleration[1].x, WithinRel(-1.0, 1e-6));
    CHECK_THAT(forces.potential[0], WithinRel(-0.001, 1e-6));
    CHECK_THAT(forces.potential[1], WithinRel(-1.0, 1e-6));
  }
}

TEST_CASE("Forces match the exact sum at awkward N", "[gpu]") {
  const std::string device = test::each_device();
  for (const size_t count : {1, 2, 31, 33, 255, 257, 513, 1025, 2900}) {
    const Snapshot bodies = test::hard_shapes()[1].make(count);
    for (const auto& settings : all_pairs_solvers(device, count % 4 == 1 ? 0 : 0.05, count)) {
      check_forces(bodies, settings);
    }
  }
}

TEST_CASE("Forces match the exact sum on hard shapes", "[gpu]") {
  const std::string device = test::each_device();
  const size_t count = 3001;
  for (const test::Shape& shape : test::hard_shapes()) {
    INFO(shape.name);
    const Snapshot bodies = shape.make(count);
    for (const auto& settings : all_pairs_solvers(device, 0, count)) check_forces(bodies, settings);
  }
}

TEST_CASE("The fastest kernels keep their accuracy on large hard shapes", "[gpu]") {
  test::require_gpu();
  const size_t count = GENERATE(70'001, 300'007);
  for (const test::Shape& shape : test::hard_shapes()) {
    INFO(shape.name);
    const Snapshot bodies = shape.make(count);
    for (const auto& settings : all_pairs_solvers("gpu", 0, bodies.size())) {
      const bool is_tensor = settings.solver == "tensor";
      if (!is_tensor && (settings.solver != "symmetric" || count > 100'000)) continue;
      INFO(settings.solver << " in " << settings.precision << ", N = " << bodies.size());
      Simulation simulation(bodies, settings);
      check_error(simulation.force_error(2048), settings);
      if (is_tensor && count < 100'000) check_forces(bodies, settings, 400);
    }
  }
}

TEST_CASE("The tensor kernel repeats its bits where the sort takes several blocks", "[gpu]") {
  test::require_gpu();
  const SimulationSettings settings{
      .device = "gpu", .solver = "tensor", .integrator = "leapfrog", .softening = 0};
  Simulation simulation(test::hard_shapes()[3].make(17'001), settings);
  CHECK((simulation.forces().acceleration == simulation.forces().acceleration));
  CHECK(simulation.force_error(100).median < 1e-6);
}

TEST_CASE("Single precision survives kilograms, metres and a far origin", "[gpu]") {
  Snapshot bodies = test::plummer_sphere(1500);
  double length = 1;
  SECTION("kilograms and metres") {
    length = 3e20;
    bodies.units = parse_units("si");
    for (double& mass : bodies.mass) mass *= 2e42;
    for (Vec3d& position : bodies.position) position *= length;
  }
  SECTION("a halo at x = 150,000") {
    for (Vec3d& position : bodies.position) position.x += 150'000;
  }
  for (const auto& settings : all_pairs_solvers(test::each_device(), 0.02 * length, bodies.size())) {
    check_forces(bodies, settings);
  }
}

TEST_CASE("Softened bodies at one point feel no force and each other's potential", "[gpu]") {
  Snapshot bodies;
  bodies.resize(290);
  bodies.mass.assign(bodies.size(), 1);
  bodies.position.assign(bodies.size(), {3, 4, 5});
  for (const auto& settings : all_pairs_solvers(test::each_device(), 0.5)) {
    INFO(settings.solver << " in " << settings.precision);
    const Forces forces = Simulation(bodies, settings).forces();
    CHECK((forces.acceleration == std::vector<Vec3d>(bodies.size())));
    CHECK_THAT(forces.potential[123], WithinRel(-289 / 0.5, 1e-6));
  }
}

TEST_CASE("Every solver gives the same bits on every run and at any thread count", "[gpu]") {
  const Snapshot bodies = test::hard_shapes()[1].make(2500);
  for (SimulationSettings settings : all_pairs_solvers(test::each_device(), 0.01, bodies.size())) {
    INFO(settings.solver << " in " << settings.precision);
    Simulation simulation(bodies, settings);
    const Forces first = simulation.forces();
    CHECK((simulation.forces().acceleration == first.acceleration));
    settings.threads = 1;
    CHECK((Simulation(bodies, settings).forces().acceleration == first.acceleration));
  }
}

TEST_CASE("Massless bodies feel the others", "[gpu]") {
  Snapshot bodies = test::hard_shapes()[0].make(GENERATE(290, 20'000));
  for (size_t i = 0; i < bodies.size(); ++i) bodies.mass[i] = i % 199 == 3 || i % 2999 == 0 ? 0.1 : 0;
  for (const auto& settings : all_pairs_solvers(test::each_device(), 0, bodies.size()))
    check_forces(bodies, settings);
}

TEST_CASE("Every kernel agrees with the exact sum on a job small enough for a sanitizer", "[gpu][sanitize]") {
  test::require_gpu();
  for (const SimulationSettings& settings : all_pairs_solvers("gpu", 0.01)) {
    // The tensor kernel needs tiles that are far apart, and enough of them to sort in several blocks.
    const size_t count = settings.solver == "tensor" ? 8400 : settings.solver == "one-thread" ? 19 : 530;
    check_forces(test::hard_shapes()[3].make(count), settings, 20);
  }
}
