#include <fmt/format.h>

#include <catch2/generators/catch_generators_range.hpp>

#include "io/reading.hpp"

using namespace orrery;
using namespace orrery::test;

TEST_CASE("tables read alike however they were saved", "[sanitize]") {
  const std::string text = GENERATE(from_range(two_bodies_as_tables()));
  CAPTURE(text);
  check_same_state(read_bytes(text).snapshot, two_bodies());
}

TEST_CASE("a flat system needs no z") {
  const Snapshot found = read_bytes("m,x,y,vx,vy\n1,2,3,4,5\n").snapshot;
  CHECK((found.position[0] == Vec3d{2, 3, 0}));
  CHECK((found.velocity[0] == Vec3d{4, 5, 0}));
}

TEST_CASE("an order that cannot be known is asked for, and can be given") {
  const std::string text = GENERATE(as<std::string>(), "-1 2 3 1.5 4 5 -6\n7 -8 -9 0.25 -10 11 12.5\n",
                                    "a b c d e f g\n-1 2 3 1.5 4 5 -6\n7 -8 -9 0.25 -10 11 12.5\n");
  CHECK_THROWS_WITH(read_bytes(text), ContainsSubstring("columns="));
  check_same_state(read_bytes(text, {.columns = "x,y,z,m,vx,vy,vz"}).snapshot, two_bodies());
  CHECK_THROWS_WITH(read_bytes(text, {.columns = "x,y,z,mas,vx,vy,vz"}),
                    ContainsSubstring("Did you mean 'mass'"));
  CHECK(read_bytes("9 1 2 3 4 5 6 7 9\n", {.columns = "-,m,x,y,z,vx,vy,vz,-"}).snapshot.mass[0] == 1);
}

TEST_CASE("a sentence that lists the columns gives their order") {
  const std::string comment = GENERATE(as<std::string>(), "# The columns are m x vx y vy z vz",
                                       "# At time t: mass, x, vx, y, vy, z, vz, in that order");
  const Snapshot found = read_bytes(comment + "\n1 2 3 4 5 6 -7\n").snapshot;
  CHECK((found.position[0] == Vec3d{2, 4, 6}));
  CHECK((found.velocity[0] == Vec3d{3, 5, -7}));
}

TEST_CASE("numbered axes in a comment give the order") {
  const Snapshot found = read_bytes("# mass v1 v2 v3 x1 x2 x3\n1 2 3 4 5 6 -7\n").snapshot;
  CHECK((found.position[0] == Vec3d{5, 6, -7}));
  CHECK((found.velocity[0] == Vec3d{2, 3, 4}));
}

TEST_CASE("in a box of positive coordinates, x is not taken for the mass") {
  std::string mass_first;
  std::string mass_fourth;
  for (int i = 1; i <= 12; ++i) {
    const std::string place = fmt::format("{} {} {}", 7 * i, 90 - 5 * i, 3 + i * 29 % 80);
    mass_first += fmt::format("{} {} 1 2 -3\n", 0.01 * i, place);
    mass_fourth += fmt::format("{} {} 1 2 -3\n", place, 0.01 * i);
  }
  CHECK(read_bytes(mass_first).snapshot.mass[0] == 0.01);
  CHECK_THROWS_WITH(read_bytes(mass_fourth), ContainsSubstring("cannot be known"));
}

TEST_CASE("a bad table is refused with its line and its cause", "[sanitize]") {
  const auto [text, message] = GENERATE(table<std::string, std::string>({
      {"1 2 3 4 5 6 7\n2 3 4 5 6 7 8\n", "cannot be known"},
      {"11 12 13 2 5 6 -7\n14 15 16 2 -5 6 7\n17 18 19 2 5 -6 7\n", "cannot be known"},
      {"1 -2 3 4 5 6\n", "6 columns"},
      {"1\t\t2\t3\t#\t4\n", "3 columns"},
      {"m;x;y;z;vx;vy;vz\n1,5;2,5;1.000;4;5;6;7\n", "line 2: y is '1.000'"},
      {"name,m,x,y,z,vx,vy,vz\n\"A\nB\",1,2,3,4,5,6,7\n", "line 2: a quote is not closed"},
      {"m,x,y,z,vx,vy,vz\n", "no bodies"},
      {"m,x,y,z,vx,vy\n1,2,3,4,5,6\n", "no column for vz"},
      {"m,x,y,z,vx,vy,vz,x\n1,2,3,4,5,6,7,8\n", "more than one column for x"},
      {"m,x,y,z,vx,vy,vz\n1,2,3,4,5,6,7\n\n1,2,3,4,nan,6,7\n", "line 4: vx is 'nan'"},
      {"m,x,y,z,vx,vy,vz\n1,2,3,4,5,6,1e999\n", "line 2: vz is '1e999'"},
      {"m,x,y,z,vx,vy,vz\n1,2,,4,5,6,7\n", "line 2: y is missing"},
      {"m,x,y,z,vx,vy,vz\n1,2\n1,2,3,4,5,6,7\n", "line 2: y is missing"},
      {"1 2 3\n1 2 3 4 5 6 -7\n", "line 1"},
      {"m,x,y,z,vx,vy,vz\n-1,2,3,4,5,6,7\n", "line 2: mass is negative"},
      {"m,x,y,z,vx,vy,vz\n1,2,3,4,5,6,7,8\n", "line 2: there are 8 values for 7"},
      {"1 2 3 4 5 6 -7\n1 2 3 4", "line 2"},
      {"3\n1 2 3 4 5 6 -7\n", "counts 3 bodies, but it has 1"},
      {"m x y z vx vy vz\n1,000 2 3 4 5 6 7\n", "line 2: '1,000' could hold a decimal comma or thousands"},
      {"t,m,x,y,z,vx,vy,vz\n0,1,2,3,4,5,6,7\n1,1,2,3,4,5,6,7\n", "line 3: the time differs"},
  }));
  CAPTURE(text);
  CHECK_THROWS_WITH(read_bytes(text), ContainsSubstring(message));
}

TEST_CASE("units come from the file, else from the user, else from the convention") {
  const std::string row = "\n1,2,3,4,5,6,7\n";
  const std::string header = GENERATE(as<std::string>(), "# Units: cluster\nm,x,y,z,vx,vy,vz",
                                      "m [Msun],x [pc],y [pc],z [pc],vx [km/s],vy [km/s],vz [km/s]",
                                      "m,x,y,z,vx,vy,vz\nMsun,pc,pc,pc,km/s,km/s,km/s",
                                      "mass_msun,x_pc,y_pc,z_pc,vx_km_s,vy_kms,vz (km/s)");
  const FileContents stated = read_bytes(header + row, {.units = "solar"});
  CHECK(stated.snapshot.units == parse_units("cluster"));
  CHECK_THAT(stated.notes[0], ContainsSubstring("as the file states") && ContainsSubstring("are not used"));
  CHECK(read_bytes("m,x,y,z,vx,vy,vz" + row, {.units = "solar"}).snapshot.units == parse_units("solar"));
  CHECK_THAT(read_bytes("m,x,y,z,vx,vy,vz" + row).notes[0],
             ContainsSubstring("G = 1") && ContainsSubstring("convention"));
}

TEST_CASE("a column in other units than its fellows is converted") {
  const Snapshot found = read_bytes(
                             "m (kg) x (au) y (au) z (au) vx (km/s) vy (km/s) vz (m/s) radius (km)\n"
                             "1 2 3 4 5 6 7000 149597870.7\n")
                             .snapshot;
  CHECK_THAT(found.velocity[0].z, WithinRel(7, 1e-15));
  CHECK_THAT(found.radius[0], WithinRel(1, 1e-15));
}

TEST_CASE("units that are only half known stop a run") {
  const std::string text = GENERATE(as<std::string>(), "m,x [au],y,z,vx,vy,vz\n1,2,3,4,5,6,7\n",
                                    "m [kg],x [au],y [furlong],z,vx [km/s],vy,vz\n1,2,3,4,5,6,7\n");
  CHECK_THROWS_WITH(require_runnable(read_bytes(text)),
                    ContainsSubstring("x [au]") && ContainsSubstring("units=au,kg,km/s"));
  CHECK_NOTHROW(require_runnable(read_bytes(text, {.units = "solar"})));
}

TEST_CASE("rows keep their order and line numbers across blocks") {
  std::string text = "id,m,x,y,z,vx,vy,vz\n";
  constexpr size_t kRows = 30000;
  for (size_t i = 0; i < kRows; ++i)
    text += fmt::format("{},1,{:.30f},0,0,0,0,0\n", i + 5, static_cast<double>(i));
  const Snapshot found = read_bytes(text).snapshot;
  REQUIRE(found.size() == kRows);
  size_t misplaced = 0;
  for (size_t i = 0; i < kRows; ++i)
    misplaced += found.id[i] != i + 5 || found.position[i].x != static_cast<double>(i);
  CHECK(misplaced == 0);
  CHECK_THROWS_WITH(read_bytes(text + "1,x\n"), ContainsSubstring("line 30002"));
  CHECK_THROWS_WITH(read_bytes(text + std::string(2 << 20, '1')), ContainsSubstring("longer than 1 MiB"));
}
