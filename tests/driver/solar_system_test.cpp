#include <fmt/format.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "driver/source.hpp"
#include "io/formats.hpp"
#include "scenes/orbit.hpp"
#include "sim/simulation.hpp"
#include "support/environment.hpp"

using namespace orrery;
using namespace orrery::test;
using Catch::Matchers::ContainsSubstring;

namespace {

constexpr double kKilometre = 1e3 / kAstronomicalUnit;
constexpr size_t kFirstRow = 9;  // after the Sun and the planets

Snapshot open_table(const std::string& text) {
  const ScratchFolder folder;
  Source source = load_source(folder.write("orbits.csv", text).string());
  require_runnable(source);
  return std::move(source.snapshot);
}

std::string row_at(double epoch) {
  return fmt::format("a,e,i,node,peri,M,epoch\n2.5,0.2,10,20,30,40,{}\n", epoch);
}

Snapshot run_for(const Snapshot& bodies, double years) {
  Simulation simulation(bodies, {.device = "cpu", .integrator = "radau"});
  simulation.advance(Simulation::kAnySteps, years);
  return simulation.snapshot(years);
}

}  // namespace

TEST_CASE("elements open as tracers among the planets of their epoch") {
  // At the March equinox of 2000, the Sun is seen from the Earth along the x axis.
  const Snapshot bodies = open_table(row_at(2451623.816));
  REQUIRE(bodies.size() == kFirstRow + 1);
  CHECK(bodies.name[3] == "Earth");
  CHECK(norm(bodies.position[3] - Vec3d{-0.996, 0, 0}) < 3e-4);
  CHECK(bodies.mass.back() == 0);
  CHECK(bodies.id.back() == 1);
  const Orbit orbit = osculating_orbit({bodies.position.back(), bodies.velocity.back()},
                                       bodies.units.gravitational_constant());
  CHECK(std::abs(orbit.semi_major_axis() - 2.5) < 1e-8);
  CHECK(std::abs(orbit.argument - 30 * kDegree) < 1e-8);
  CHECK_THROWS_WITH(open_table(row_at(3e6)), ContainsSubstring("500 years"));
}

TEST_CASE("a row named after a planet takes from it what the row lacks") {
  const Snapshot planets = open_table(row_at(2451545));
  const double mass = GENERATE(0.0, 0.002);
  const Snapshot bodies =
      open_table(fmt::format("name,mass,a,e,i,node,peri,M\nJupiter,{},5.2,0.05,1,100,274,20\n", mass));
  REQUIRE(bodies.size() == kFirstRow);
  CHECK(bodies.mass.back() == (mass > 0 ? mass : planets.mass[5]));
  CHECK(bodies.radius.back() == planets.radius[5]);
  CHECK(bodies.kind.back() == Kind::Planet);
}

TEST_CASE("the planets are where DE440 has them") {
  const auto [file, epoch] =
      GENERATE(table<std::string, double>({{"2000", 2451545}, {"2050", 2451545 + 50 * 365.25}}));
  const Snapshot expected = read_snapshot(outside_file("ephemeris/de440_" + file + ".csv")).snapshot;
  const Snapshot found = open_table(row_at(epoch));
  const Rotation to_equator(84381.448 / 3600 * kDegree, 0, 0);
  for (size_t k = 1; k < kFirstRow; ++k) {
    const size_t same = std::ranges::find(expected.name, found.name[k]) - expected.name.begin();
    CAPTURE(found.name[k]);
    CHECK(norm(to_equator(found.position[k]) - (expected.position[same] - expected.position[0])) <
          5e4 * kKilometre);
  }
}

TEST_CASE("a row of another epoch is integrated to the common one") {
  const double years = 6, early = 2455000.5, late = early + years * 365.25;
  const Snapshot start = open_table(row_at(early)), end = run_for(start, years);
  const auto others = [](double epoch) {
    return fmt::format("3,0.1,5,6,7,8,{0}\n3,0.1,5,6,7,99,{0}\n", epoch);
  };
  const Snapshot forward = open_table(row_at(early) + others(late));
  CHECK(norm(forward.position[kFirstRow] - (end.position.back() - end.position[0])) < 1 * kKilometre);

  const Orbit orbit = osculating_orbit({forward.position[kFirstRow], forward.velocity[kFirstRow]},
                                       start.units.gravitational_constant());
  const Snapshot back =
      open_table(fmt::format("q,e,i,node,peri,true_anomaly,epoch\n{},{},{},{},{},{},{}\n", orbit.pericentre,
                             orbit.eccentricity, orbit.inclination / kDegree, orbit.node / kDegree,
                             orbit.argument / kDegree, orbit.anomaly / kDegree, late) +
                 others(early));
  CHECK(norm(back.position[kFirstRow] - start.position.back()) < 10 * kKilometre);
}

TEST_CASE("a row is brought to the epoch through a close approach to a planet") {
  const auto [planet, miss, speed] = GENERATE(table<size_t, double, double>({{3, 3e-4, 1}, {5, 0.01, 3}}));
  const double early = 2455000.5, late = early + 365.25;
  Snapshot start = open_table(row_at(early));
  // It passes the planet a few days on.
  const Vec3d approach{speed, 0.5, 0};
  start.position.back() = start.position[planet] - 0.01 * approach + Vec3d{0, 0, miss};
  start.velocity.back() = start.velocity[planet] + approach;
  const Orbit orbit =
      osculating_orbit({start.position.back(), start.velocity.back()}, start.units.gravitational_constant());
  const Snapshot found = open_table(
      fmt::format("q,e,i,node,peri,true_anomaly,epoch\n{},{},{},{},{},{},{}\n3,0.1,5,6,7,8,{late}\n3,0.1,5,6,"
                  "7,99,{late}\n",
                  orbit.pericentre, orbit.eccentricity, orbit.inclination / kDegree, orbit.node / kDegree,
                  orbit.argument / kDegree, orbit.anomaly / kDegree, early, fmt::arg("late", late)));
  const Snapshot end = run_for(start, 1);
  CHECK(norm(found.position[kFirstRow] - (end.position.back() - end.position[0])) < 100 * kKilometre);
}

TEST_CASE("every one of many rows feels the planets on its way to the epoch") {
  const double years = 10, early = 2455000.5;
  std::string table = row_at(early);
  const Snapshot end = run_for(open_table(table), years);
  for (int k = 0; k < 1000; ++k) {
    table += fmt::format("2.5,0.2,10,20,30,40,{}\n", early);
    table += fmt::format("3,0.1,5,6,7,8,{0}\n3,0.1,5,6,7,8,{0}\n", early + years * 365.25);
  }
  const Snapshot found = open_table(table);
  CHECK(norm(found.position[found.size() - 3] - (end.position.back() - end.position[0])) < 1 * kKilometre);
}

TEST_CASE("Horizons' vectors about a barycentre ask for its main body") {
  const auto table_of = [](const std::string& body, const std::string& centre, double speed = 1) {
    return fmt::format(
        "Target body name: {}\nCenter body name: {}\nOutput units : KM-S\nGM = 1\n"
        "$$SOE\n2459945.5 = A.D. 2023-Jan-01\n {}e5 0 0\n 0 {} 0\n$$EOE\n",
        body, centre, body.size(), speed);
  };
  const auto [centre, main_body] = GENERATE(table<std::string, std::string>(
      {{"Solar System Barycenter (0)", "Sun (10)"}, {"Jupiter Barycenter (5)", "Jupiter (599)"}}));
  const std::string moons = table_of("Europa (502)", centre) + table_of("Callisto (504)", centre, 2);
  CHECK_THROWS_WITH(open_table(moons),
                    ContainsSubstring(main_body.substr(0, main_body.find(' ')) + ", whose pull"));
  CHECK(open_table(moons + table_of(main_body, centre)).size() == 3);
  // These two are bound.
  CHECK(open_table(table_of("Europa (502)", centre) + table_of("Callisto (504)", centre, 1.001)).size() == 2);
}

TEST_CASE("a time of pericentre places a body on an orbit of any eccentricity") {
  const double e = GENERATE(0.3, 0.9999, 1.0, 1.0001, 3.0), days = 200;
  const Units units = parse_units("solar");
  StatedOrbit stated{1.2, e, 0.3, 0.4, 0.5, 0, StatedOrbit::Phase::DaysSincePericentre};
  const Motion start = motion_on(stated, units.gravitational_constant(), -days, units);
  Snapshot pair;
  pair.units = units;
  pair.add(1, {}, {});
  pair.add(0, start.position, start.velocity);
  stated.phase = days;
  CHECK(norm(motion_on(stated, units.gravitational_constant(), 0, units).position -
             run_for(pair, 2 * days / 365.25).position[1]) < 1e-8);
}

TEST_CASE("a scene file names another centre for elements, and keeps their other columns") {
  const ScratchFolder folder;
  folder.write("planets.csv", "name,mass [Mjup],a,e,i,node,peri,M,albedo\nb,1,2,0,0,0,0,90,0.5\n");
  const auto scene = folder.write(
      "star.toml",
      "units = 'au,Msun,km/s'\n[[component]]\nmodel = 'body'\nname = 'Star'\nmass = 8\n"
      "position = [10, 0, 0]\n[[component]]\nmodel = 'file'\npath = 'planets.csv'\naround = 'Star'\n");
  const Snapshot bodies = load_source(scene.string()).snapshot;
  REQUIRE(bodies.size() == 2);
  CHECK(norm(bodies.position[1] - Vec3d{10, 2, 0}) < 1e-12);
  CHECK(norm(bodies.velocity[1] - Vec3d{-2 * 29.7847 * std::sqrt(1 + 9.546e-4 / 8), 0, 0}) < 1e-4);
  CHECK(std::get<std::vector<double>>(bodies.extra.at(0).values)[1] == 0.5);
}

TEST_CASE("the centre of a Horizons table is added") {
  const Snapshot bodies = open_table(
      "Target body name: Moon (301)\nCenter body name: Earth (399)\nOutput units : KM-S\nGM = 4902.8\n"
      "$$SOE\n2459945.5 = A.D. 2023-Jan-01\n 384400 0 0\n 0 1 0\n$$EOE\n");
  CHECK(bodies.name == std::vector<std::string>{"Earth", "Moon"});
  CHECK(std::abs(bodies.mass[0] / bodies.mass[1] - 81.3006) < 1e-3);
  CHECK((bodies.position[0] == Vec3d{}));
}

TEST_CASE("Ceres comes out alike from Horizons' elements and vectors") {
  const Snapshot placed =
      load_source(outside_file("more-samples/horizons_ceres_elements.txt").string()).snapshot;
  const Snapshot stated =
      load_source(outside_file("more-samples/horizons_ceres_vectors.txt").string()).snapshot;
  CHECK(stated.name[0] == "Sun");
  CHECK(norm(placed.position.back() - stated.position.back()) < 1e-12);
  CHECK(norm(placed.velocity.back() - stated.velocity.back()) < 1e-11);
}
