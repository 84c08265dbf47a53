#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <oneapi/tbb/global_control.h>

#include <algorithm>
#include <fstream>
#include <utility>

#include "core/embedded_file.hpp"
#include "measures.hpp"
#include "scenes/body_range.hpp"
#include "scenes/orbit.hpp"
#include "sim/simulation.hpp"
#include "support/environment.hpp"

namespace orrery {
std::span<const EmbeddedFile> embedded_scenes();
}

using namespace orrery;
using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::WithinAbs;
using Catch::Matchers::WithinRel;

namespace {

Orbit orbit_round_first(const Snapshot& bodies, size_t index) {
  return osculating_orbit(
      {bodies.position[index] - bodies.position[0], bodies.velocity[index] - bodies.velocity[0]},
      bodies.units.gravitational_constant() * (bodies.mass[0] + bodies.mass[index]));
}

}  // namespace

TEST_CASE("Every scene file is in the table, with a description, a source and a camera") {
  CHECK(scene_table().size() == embedded_scenes().size());
  CHECK(scene_table().front().name == "collision");
  for (const SceneInfo& scene : scene_table()) {
    CAPTURE(scene.name);
    CHECK(!scene.title.empty());
    CHECK(!scene.description.empty());
    CHECK(!scene.group.empty());
    CHECK(!scene.reference.empty());
    const Snapshot bodies = make_scene(scene.name);
    CHECK(bodies.settings.contains("camera_distance"));
    CHECK((scene.default_n == 0 || std::cmp_equal(bodies.size(), scene.default_n)));
    CHECK_NOTHROW(validate(bodies));
  }
}

TEST_CASE("A scene has exactly n bodies, and its mass does not depend on n") {
  for (const SceneInfo& scene : scene_table()) {
    if (scene.default_n == 0) continue;
    CAPTURE(scene.name);
    const Snapshot few = make_scene(scene.name, {.n = 13});
    const Snapshot more = make_scene(scene.name, {.n = 1025});
    CHECK(few.size() == 13);
    CHECK(more.size() == 1025);
    CHECK_THAT(test::total_mass(few), WithinRel(test::total_mass(more), 1e-12));
  }
  for (const int64_t n : {1, 2, 3}) {
    for (const char* name : {"plummer", "collision"}) {
      const Snapshot bodies = make_scene(name, {.n = n});
      CHECK(std::cmp_equal(bodies.size(), n));
      CHECK_NOTHROW(validate(bodies));
    }
  }
  CHECK_THROWS_WITH(make_scene("solar-system", {.n = 5}), ContainsSubstring("at least 9"));
  CHECK_THROWS_WITH(make_scene("colision"), ContainsSubstring("Did you mean 'collision'"));
}

TEST_CASE("A scene depends on its seed, and not on the number of threads") {
  const std::string name = GENERATE("plummer", "king", "collision", "solar-system");
  const Snapshot on_all = make_scene(name, {.n = 40000, .seed = 7});
  CHECK((on_all.position != make_scene(name, {.n = 40000, .seed = 8}).position));
  const tbb::global_control one_thread(tbb::global_control::max_allowed_parallelism, 1);
  const Snapshot on_one = make_scene(name, {.n = 40000, .seed = 7});
  CHECK((on_one.mass == on_all.mass));
  CHECK((on_one.position == on_all.position));
  CHECK((on_one.velocity == on_all.velocity));
}

TEST_CASE("A collision tells its galaxies and their parts apart, and stays in place") {
  Snapshot bodies = make_scene("collision", {.n = 4000});
  for (const int galaxy : {0, 1}) {
    for (const Kind kind : {Kind::Disc, Kind::Bulge, Kind::Dark}) {
      const auto is_part = [&](size_t i) { return bodies.component[i] == galaxy && bodies.kind[i] == kind; };
      CHECK(test::select_bodies(bodies, is_part).size() > 100);
    }
  }
  CHECK(test::bodies_of_kind(bodies, Kind::Dark).size() < bodies.size() / 2);
  const PointMass centre = centre_of_mass({bodies, 0, bodies.size()});
  CHECK(norm(centre.position) < 1e-10);
  CHECK(norm(centre.velocity) < 1e-10);
}

TEST_CASE("The planets have their known years and orbits", "[sanitize]") {
  const Snapshot planets = make_scene("planets");
  const std::vector<double> years{0.2408, 0.6152, 1.0000, 1.8808, 11.862, 29.46, 84.01, 164.8};
  const std::vector<double> tilts{7.00, 3.39, 0, 1.85, 1.30, 2.49, 0.77, 1.77};
  for (size_t k = 0; k < years.size(); ++k) {
    CAPTURE(planets.name[k + 1]);
    const Orbit orbit = orbit_round_first(planets, k + 1);
    CHECK_THAT(orbit.period(planets.units.gravitational_constant()), WithinRel(years[k], 0.01));
    CHECK_THAT(orbit.inclination / kDegree, WithinAbs(tilts[k], 0.02));
    CHECK(planets.kind[k + 1] == Kind::Planet);
  }
  CHECK(planets.name[3] == "Earth");
  CHECK_THAT(planets.radius[3], WithinRel(4.26e-5, 0.01));
}

TEST_CASE("The belt has Kirkwood's gaps, and the Trojans stay beside Jupiter", "[sanitize]") {
  const Snapshot start = make_scene("solar-system", {.n = 3009});
  size_t in_gap = 0;
  size_t beside_gap = 0;
  for (size_t i = 9; i < start.size(); ++i) {
    const double axis = orbit_round_first(start, i).semi_major_axis();
    in_gap += std::abs(axis - 2.5) < 0.02 ? 1 : 0;
    beside_gap += std::abs(axis - 2.6) < 0.02 ? 1 : 0;
  }
  CHECK(in_gap == 0);
  CHECK(beside_gap > 50);

  // The Sun, Jupiter and forty Trojans, through one libration.
  const Snapshot few = make_scene("solar-system", {.n = 209});
  Snapshot swarm;
  swarm.units = few.units;
  for (size_t i = 0; i < few.size(); ++i) {
    if (i == 0 || i == 5 || few.component[i] == 10) swarm.add(few.mass[i], few.position[i], few.velocity[i]);
  }
  REQUIRE(swarm.size() > 40);
  Simulation simulation(swarm, {.device = "cpu", .integrator = "leapfrog", .dt = 0.05, .softening = 0});
  for (int look = 0; look < 10; ++look) {
    simulation.advance(300);
    const Snapshot now = simulation.snapshot();
    const auto nearer_than = [&](double distance) {
      return std::ranges::count_if(now.position,
                                   [&](Vec3d place) { return norm(place - now.position[1]) < distance; });
    };
    CHECK(nearer_than(1.5) == 1);
    CHECK(std::cmp_equal(nearer_than(9), now.size()));
  }
}

TEST_CASE("The figure eight closes after one period") {
  const Snapshot start = make_scene("figure-eight");
  const double period = 6.32591398;
  Simulation simulation(start, {.device = "cpu", .integrator = "leapfrog", .dt = period / 4000});
  simulation.advance(4000);
  for (size_t i = 0; i < 3; ++i) CHECK(norm(simulation.body(i).position - start.position[i]) < 1e-4);
}

TEST_CASE("The few-body scenes are the published problems") {
  const auto [scene, file] = GENERATE(table<std::string, std::string>(
      {{"figure-eight", "figure_eight"}, {"pythagorean", "pythagorean"}, {"kozai-lidov", "kozai_lidov"}}));
  std::ifstream rows(test::outside_file("orbits/" + file + ".start.csv"));
  rows.ignore(100, '\n');
  const Snapshot bodies = make_scene(scene);
  for (size_t i = 0; i < bodies.size(); ++i) {
    const Vec3d x = bodies.position[i];
    const Vec3d v = bodies.velocity[i];
    for (const double ours : {bodies.mass[i], x.x, x.y, x.z, v.x, v.y, v.z}) {
      double published = 0;
      (rows >> published).ignore();
      CHECK_THAT(ours, WithinAbs(published, 1e-13));
    }
  }
}
