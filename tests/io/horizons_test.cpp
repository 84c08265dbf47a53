#include "io/reading.hpp"

using namespace orrery;
using namespace orrery::test;

namespace {

HorizonsStyle sun() {
  return {.target = "Sun (10)",
          .properties = "  GM, km^3/s^2 = 132712440041.93938  Mass, 10^24 kg = ~1988410\n"};
}

double gm_of(const Snapshot& bodies, size_t i) {
  return bodies.mass[i] * bodies.units.mass_in_kg * kNewtonsConstant / 1e9;
}

}  // namespace

TEST_CASE("a Horizons table is one body at its first date, in every layout", "[sanitize]") {
  const FileContents contents =
      read_bytes(horizons_file({.is_csv = GENERATE(false, true), .has_labels = GENERATE(false, true)}));
  const Snapshot& earth = contents.snapshot;
  CHECK(contents.format == "horizons");
  REQUIRE(earth.size() == 1);
  CHECK((earth.position[0] == Vec3d{-1, 2, 3}));
  CHECK((earth.velocity[0] == Vec3d{-0.01, 0.02, 0.03}));
  CHECK(earth.name[0] == "Earth");
  CHECK(earth.kind[0] == Kind::Planet);
  CHECK_THAT(gm_of(earth, 0), WithinRel(398600.435436, 1e-14));
  CHECK_THAT(earth.units.gravitational_constant(), WithinRel(2.959122e-4, 1e-6));
}

TEST_CASE("GM is found in each of the ways that Horizons prints it") {
  const auto [line, gm] = GENERATE(table<std::string, double>({
      {"  GM (km^3/s^2)         = 22031.86855     Equatorial radius, Re = 2440 km", 22031.86855},
      {"  GM (planet) km^3/s^2  = 869.326         Density (R=1195 km)   = 1.86", 869.326},
      {"  GM (10^11 km^3/s^2)   = 1.3271244004193938  Mass (10^30 kg)   ~ 1.988544", 1.3271244004193938e11},
      {"  GM (km^3/s^2)  = 126,686,511 Mass (10^24 kg) = 1898", 126686511},
      {"  Density = 1.853 +- 0.004  GM (km^3/s^2) = 106.10 +- 0.3", 106.10},
      {"   GM= 3.E-8               RAD= .448               ROTPER= 7.63262", 3e-8},
      {"GM = 0", 0},
      {"  Mass (10^20 kg )  =  893.3 +- 1.5   Geometric Albedo = 0.6", 893.3e11 * kNewtonsConstant},
      {"  Mass ratio (Sun/plnt) = 6023682\n  Mass (10^20 kg) = 1.08 (10^-4)", 1.08e7 * kNewtonsConstant},
      {"  Density = 1.86   Mass x10^25 (g) = ~1.307", 1.307e13 * kNewtonsConstant},
  }));
  const FileContents contents = read_bytes(horizons_file({.properties = line + "\n"}));
  CHECK_THAT(gm_of(contents.snapshot, 0), WithinRel(gm, 1e-14));
  CHECK_NOTHROW(require_runnable(contents));
}

TEST_CASE("several Horizons tables are one system, in one file or many") {
  const std::string first = horizons_file(sun()), second = horizons_file({.units = "KM-S", .is_csv = true});
  const ScratchFolder folder;
  const std::vector paths{folder.write("sun", first), folder.write("earth", second)};
  for (const FileContents& contents : {read_snapshots(paths), read_bytes(first + second)}) {
    const Snapshot& bodies = contents.snapshot;
    CHECK(bodies.name == std::vector<std::string>{"Sun", "Earth"});
    CHECK(bodies.kind[0] == Kind::Star);
    CHECK_THAT(gm_of(bodies, 1), WithinRel(398600.435436, 1e-14));
    CHECK_THAT(bodies.position[1].y, WithinRel(2 / 149597870.7, 1e-14));
    CHECK_THAT(bodies.velocity[1].y, WithinRel(0.02 * 86400 / 149597870.7, 1e-14));
    CHECK_NOTHROW(require_runnable(contents));
  }
  const std::vector mixed{paths[0], folder.write("other", tipsy_file(seven_bodies()))};
  CHECK_THROWS_WITH(read_snapshots(mixed), ContainsSubstring("only Horizons tables"));
}

TEST_CASE("tables that do not belong together can be listed, but not run") {
  const auto [style, message] = GENERATE(table<HorizonsStyle, std::string>({
      {{.epoch = "2459946.5"}, "epoch JD 2459946.5"},
      {{.centre = "Sun (10)"}, "centre Sun (10)"},
      {{.frame = "ICRF"}, "frame ICRF"},
      {{.properties = "   GM= n.a.     RAD= 2.6885\n"}, "no GM for Earth"},
      {sun(), "Sun has two"},
  }));
  const FileContents contents = read_bytes(horizons_file(sun()) + horizons_file(style));
  CHECK(contents.snapshot.size() == 2);
  CHECK_THROWS_WITH(require_runnable(contents), ContainsSubstring(message));
}

TEST_CASE("a Horizons table with no end or no velocities is refused") {
  const std::string whole = horizons_file();
  CHECK_THROWS_WITH(read_bytes("*****\n Revised: April 12, 2021   Earth   399\n"),
                    ContainsSubstring("cut off"));
  CHECK_THROWS_WITH(read_bytes(whole.substr(0, whole.find("$$EOE"))), ContainsSubstring("cut off"));
  std::string positions_only = whole;
  positions_only.erase(whole.find(" VX="), whole.find(" LT=") - whole.find(" VX="));
  CHECK_THROWS_WITH(read_bytes(positions_only), ContainsSubstring("vector table of type 2"));
}

TEST_CASE("a barycentre has a known mass, and all missing masses are named at once") {
  const std::string known =
      horizons_file(sun()) + horizons_file({.target = "Jupiter Barycenter (5)", .properties = ""});
  const FileContents contents = read_bytes(known);
  CHECK_THAT(gm_of(contents.snapshot, 1) / gm_of(contents.snapshot, 0), WithinRel(1 / 1047.3486, 1e-7));
  CHECK_NOTHROW(require_runnable(contents));
  CHECK_THROWS_WITH(
      require_runnable(read_bytes(known + horizons_file({.target = "Juno (-61)", .properties = ""}) +
                                  horizons_file({.target = "Eros (A898 PA)", .properties = ""}))),
      ContainsSubstring("no GM for Juno, Eros"));
}

TEST_CASE("a Horizons table of elements gives its orbit, in every layout") {
  const FileContents contents = read_bytes(horizons_file({.centre = "Sun (10)",
                                                          .is_csv = GENERATE(false, true),
                                                          .has_labels = GENERATE(false, true),
                                                          .has_elements = true}));
  REQUIRE(contents.orbits.size() == 1);
  CHECK(contents.orbits[0].pericentre == 2);
  CHECK(contents.orbits[0].epoch == 2459945.5);
  CHECK_THAT(contents.orbits[0].phase / contents.orbits[0].argument, WithinRel(3, 1e-14));
  CHECK(contents.centre->is_sun);
}
