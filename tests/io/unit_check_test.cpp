#include "io/unit_check.hpp"

#include "io/reading.hpp"
#include "support/shapes.hpp"

using namespace orrery;
using namespace orrery::test;

namespace {

// A bound sphere whose numbers are in `units`, though the snapshot does not say so.
Snapshot sphere_in(const std::string& units, double mass, size_t count = 500) {
  Snapshot bodies = plummer_sphere(count);
  for (double& each : bodies.mass) each *= mass;
  for (Vec3d& velocity : bodies.velocity)
    velocity *= std::sqrt(parse_units(units).gravitational_constant() * mass);
  return bodies;
}

}  // namespace

TEST_CASE("a bound system in unstated units is refused, and its units are named") {
  const std::string units = GENERATE("galactic", "cluster", "solar", "si", "au,kg,au/day", "km,kg,km/s");
  const size_t count = GENERATE(30, 40000);
  Snapshot bodies = sphere_in(units, 600, count);
  CHECK_THAT(doubt_about_units(bodies).value().what(), ContainsSubstring("units=" + units));
  bodies.units = parse_units(units);
  CHECK_FALSE(doubt_about_units(bodies));
}

TEST_CASE("a star and one planet in solar units are refused", "[sanitize]") {
  Snapshot bodies;
  bodies.add(1, {}, {});
  bodies.add(3e-6, {1, 0, 0}, {0, 6.283, 0});
  CHECK_THAT(doubt_about_units(bodies).value().what(),
             ContainsSubstring("too fast") && ContainsSubstring("units=solar"));
}

TEST_CASE("N-body numbers in a GADGET file are refused") {
  Snapshot bodies = sphere_in("nbody", 1);
  bodies.units = kGalacticUnits;
  CHECK_THAT(doubt_about_units(bodies).value().what(),
             ContainsSubstring("too slowly") && ContainsSubstring("units=nbody"));
}

TEST_CASE("cold, drifting, hot and lone systems are not absurd") {
  Snapshot bodies = sphere_in("nbody", 600);
  SECTION("at rest") { std::ranges::fill(bodies.velocity, Vec3d{}); }
  SECTION("drifting as one") { std::ranges::fill(bodies.velocity, Vec3d{0.1, 0.2, 0.3}); }
  SECTION("nearly at rest, with unit mass") { bodies = sphere_in("cluster", 1); }
  SECTION("unbound") {
    for (Vec3d& velocity : bodies.velocity) velocity *= 4;
  }
  SECTION("massless") { std::ranges::fill(bodies.mass, 0); }
  SECTION("one body") { bodies.resize(1); }
  CHECK_FALSE(doubt_about_units(bodies));
}

TEST_CASE("converting a file does not turn an absurd guess into a fact") {
  const std::string name = GENERATE("out.hdf5", "out.csv", "out.tipsy");
  Snapshot bodies = sphere_in("cluster", 600);
  std::ranges::fill(bodies.kind, Kind::Star);
  const std::string input = GENERATE_REF(tipsy_file(bodies), gadget_file(bodies));
  const ScratchFolder folder;
  const Snapshot guessed = read_bytes(input).snapshot;
  write_snapshot(folder / name, guessed, false);
  CHECK_THROWS_WITH(require_runnable(read_snapshot(folder / name)), ContainsSubstring("units=cluster"));
  const FileContents told = read_snapshot(folder / name, {.units = "cluster"});
  CHECK(told.snapshot.units == parse_units("cluster"));
  check_same_state(told.snapshot, guessed);
  CHECK_NOTHROW(require_runnable(told));
}

TEST_CASE("a doubt about the units in the titles outlasts converting") {
  const std::string name = GENERATE("out.hdf5", "out.csv", "out.tipsy");
  const ScratchFolder folder;
  write_snapshot(folder / name,
                 read_bytes("m [Msun],x [mpc],y,vx [km/s],vy\n1,0,0,0,0\n0,1,0,0,1\n").snapshot, false);
  CHECK_THROWS_WITH(require_runnable(read_snapshot(folder / name)),
                    ContainsSubstring("units were not known"));
  const FileContents told = read_snapshot(folder / name, {.units = "cluster"});
  CHECK_NOTHROW(require_runnable(told));
  CHECK_FALSE(told.snapshot.units_are_doubtful);
}
