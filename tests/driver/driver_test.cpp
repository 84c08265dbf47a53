#include "driver/driver.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "driver/history/history.hpp"
#include "driver/source.hpp"
#include "io/formats.hpp"
#include "support/environment.hpp"
#include "support/shapes.hpp"

namespace orrery {
namespace {

using Catch::Matchers::ContainsSubstring;

const ColumnOf<double> kMetallicity{{.name = "metallicity", .on_merge = OnMerge::MassWeighted}};
const ColumnOf<Vec3d> kSpin{{.name = "spin/axis", .dimension = Dimension::Rate, .on_merge = OnMerge::Sum}};
const ColumnOf<double> kFirstMass{{.name = "first mass", .dimension = Dimension::Mass}};
const ColumnOf<int64_t> kNumber{{.name = "number"}};
const ColumnOf<std::string> kCatalog{{.name = "catalog"}};

// Tracers stand among the masses, so the device's table is not in the user's order.
Snapshot cluster_with_columns() {
  Snapshot bodies = test::plummer_sphere(300);
  for (size_t i = 0; i < bodies.size(); ++i) {
    const auto id = static_cast<int64_t>(bodies.id[i]);
    bodies.mass[i] *= static_cast<double>(i % 5);
    bodies.column(kMetallicity)[i] = 0.01 * static_cast<double>(i % 7);
    bodies.column(kSpin)[i] = {1, static_cast<double>(id), 0};
    bodies.column(kFirstMass)[i] = bodies.mass[i];
    bodies.column(kNumber)[i] = -id;
    bodies.column(kCatalog)[i] = "HD " + std::to_string(id);
  }
  return bodies;
}

void check_columns(Snapshot bodies, Snapshot start) {
  const auto totals = [](Snapshot& some) {
    Vec3d sum{};
    for (size_t i = 0; i < some.size(); ++i)
      sum += {some.column(kSpin)[i].x, some.column(kSpin)[i].y, some.mass[i] * some.column(kMetallicity)[i]};
    return sum;
  };
  CHECK(norm(totals(bodies) - totals(start)) < 1e-14);
  CHECK(std::ranges::is_sorted(bodies.id));
  size_t astray = 0;
  for (size_t i = 0; i < bodies.size(); ++i) {
    const auto id = static_cast<int64_t>(bodies.id[i]);
    astray += bodies.column(kNumber)[i] != -id || bodies.column(kCatalog)[i] != "HD " + std::to_string(id) ||
              bodies.column(kFirstMass)[i] != start.mass[id - 1];
  }
  CHECK(astray == 0);
}

TEST_CASE("a declared column survives sorting, merging, editing, rewinding and HDF5", "[gpu][sanitize]") {
  const Snapshot start = cluster_with_columns();
  Driver driver(start,
                {.device = test::each_device(), .softening = 0.05, .merge = true, .merge_radius = 0.05});
  CHECK(driver.snapshot().extra == start.extra);
  History history(size_t{1} << 30, 0);
  history.loaded(driver);
  for (int k = 0; k < 6; ++k) driver.step(5), history.stepped(driver);
  const Snapshot merged = driver.snapshot();
  REQUIRE(merged.size() < start.size() - 20);
  check_columns(merged, start);

  Frame frame;
  driver.pack(frame);
  CHECK(frame.count == merged.size());
  CHECK(driver.simulation().body(17).position == merged.position[17]);

  history.edit(driver, RemoveBody{BodyHandle::of(merged, 0)}, "a deletion");
  CHECK(driver.snapshot().column(kCatalog)[0] == "HD " + std::to_string(merged.id[1]));
  history.seek(driver, history.undo(driver).value());
  CHECK(driver.snapshot().extra == merged.extra);
  history.seek(driver, {Simulation::kNever, 12});
  check_columns(driver.snapshot(), start);

  const test::ScratchFolder folder;
  write_snapshot(folder / "a.hdf5", merged, false);
  CHECK(read_snapshot(folder / "a.hdf5").snapshot.extra == merged.extra);
}

TEST_CASE("a driver rests at any time, and stopping there changes nothing", "[sanitize]") {
  const SimulationSettings settings{
      .integrator = GENERATE("leapfrog", "hermite", "radau"), .dt = 0.03, .softening = 0.1};
  Driver straight(test::plummer_sphere(12), settings);
  Driver halting(test::plummer_sphere(12), settings);
  int batches = 0;
  CHECK(straight.advance_to(1, Simulation::kAnySteps, [&] { ++batches; }));
  CHECK(batches > 1);
  CHECK_FALSE(halting.advance_to(1, 2));
  CHECK((halting.steps() == 2 && !halting.is_between_steps()));
  for (const double time : {0.101, 0.102, 0.5, 0.5}) {
    CHECK(halting.advance_to(time));
    CHECK(halting.snapshot().time == time);
  }
  CHECK_THROWS_WITH(halting.advance_to(0.499), ContainsSubstring("already past"));

  Driver reopened(halting.snapshot(), halting.plan().pinned_settings());
  CHECK(reopened.time() == 0.5);
  reopened.advance_to(1);
  CHECK((reopened.snapshot().position == straight.snapshot().position));
}

TEST_CASE("after a change to a shorter step, a driver catches up with the time on show") {
  SimulationSettings settings{.integrator = "leapfrog", .dt = 0.5, .softening = 0.1};
  Driver driver(test::plummer_sphere(12), settings);
  driver.advance_to(0.955);
  settings.dt = 0.01;
  driver.configure(settings);
  CHECK_FALSE(driver.is_caught_up());
  CHECK(driver.health().now.time == 0.955);
  CHECK(driver.steps() == 46);
}

TEST_CASE("rewinding to any step gives the energy error that the run had there") {
  Driver driver(load_source("figure-eight").snapshot, {.integrator = "leapfrog", .dt = 0.25});
  History history(size_t{1} << 30, 1e9);
  history.loaded(driver);
  std::vector<Health> seen{driver.health()};
  for (int k = 0; k < 8; ++k) {
    driver.step(1);
    history.stepped(driver);
    seen.push_back(driver.health());
  }
  for (const int64_t step : {5, 2, 8}) {
    history.seek(driver, {Simulation::kNever, step});
    CHECK(driver.health().energy_error == seen[step].energy_error);
    CHECK(driver.health().verdict == seen[step].verdict);
  }
  CHECK_FALSE(seen[8].accurate);
}

TEST_CASE("an undo takes no step itself, and its replay can be cut off and taken up again") {
  Driver driver(test::plummer_sphere(30), {.integrator = "leapfrog", .softening = 0.1});
  History history(size_t{1} << 30, 1e9);
  history.loaded(driver);
  driver.step(200);
  history.stepped(driver);
  const Snapshot before = driver.snapshot();
  history.edit(driver, RemoveBody{BodyHandle::of(before, 3)}, "a deletion");

  const Clock place = history.undo(driver).value();
  CHECK(driver.steps() == 0);
  CHECK(history.timeline().undo.empty());
  CHECK_FALSE(history.seek(driver, place, 0));
  WorkControl control;
  control.stop_requested = true;
  driver.set_control(&control);
  CHECK_THROWS_AS(history.seek(driver, place), Cancelled);
  control.stop_requested = false;
  CHECK(history.seek(driver, place));
  CHECK((driver.snapshot().position == before.position));
}

}  // namespace
}  // namespace orrery
