// Text that could pass for something that it is not.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "io/hdf5/hdf5_objects.hpp"
#include "io/reading.hpp"
#include "io/unit_check.hpp"
#include "support/shapes.hpp"

using namespace orrery;
using namespace orrery::test;

namespace {

std::string rows_of_cluster(size_t count) {
  const Snapshot bodies = plummer_sphere(count);
  std::string text;
  for (size_t i = 0; i < count; ++i) {
    const Vec3d x = bodies.position[i], v = bodies.velocity[i];
    text += fmt::format("{} {} {} {} {} {} {}\n", bodies.mass[i], x.x, x.y, x.z, v.x, v.y, v.z);
  }
  return text;
}

}  // namespace

TEST_CASE("a line of parameters that counts the bodies is left out") {
  const std::string line = GENERATE("0.25 20 50 80.0 0.0625 0.1 0.02\n", "20 0.03 2.5 5 0.01\n", "0 20 0\n");
  const FileContents contents = read_bytes(line + rows_of_cluster(20));
  check_same_state(contents.snapshot, plummer_sphere(20));
  CHECK_THAT(joined(contents.notes), ContainsSubstring("Line 1 is left out"));
}

TEST_CASE("a first row as wide as the rest is refused, though it holds their number") {
  const std::string line = GENERATE("20 10 10 5 0.1 0.1 0.5\n", "0.5 20 10 5 0 0.1 0.1\n",
                                    "20 10 10 5 0 0 0.5\n", "20 0.01 0 0 0.1 1 42\n");
  CHECK_THROWS_WITH(read_bytes(line + rows_of_cluster(20)),
                    ContainsSubstring("line 1") && ContainsSubstring("skip_rows=0"));
  CHECK_THROWS_WITH(read_bytes("3 5 5 0 1 2 0\n1 1 0 0 0 1 0 A\n1 2 0 0 0 1 0 B\n1 3 0 0 0 1 0 C\n"),
                    ContainsSubstring("line 1"));
}

TEST_CASE("a typed first body, a chance sum and the centre of a ring are bodies") {
  const std::string typed = GENERATE("20 0.5 0.5 0 0.1 0.1 0\n", "1.0 1.0 0.0 0.0 0.5 0.5 0.5\n");
  CHECK(read_bytes(typed + rows_of_cluster(20)).snapshot.size() == 21);
  const std::string header = "m,x,y,vx,vy\n";
  CHECK(read_bytes(header + "1,1,0,0,0\n1,0,1,0,0\n2,1,1,0,0\n").snapshot.size() == 3);
  CHECK(read_bytes(header + "1,1,0,0,1\n1,2,0,0,2\n2,3,0,0,3\n").snapshot.size() == 3);
  std::string ring;
  for (int k = 0; k < 10; ++k) {
    const double x = std::cos(k * 0.6283185307), y = std::sin(k * 0.6283185307);
    ring += fmt::format("1,{:.4f},{:.4f},{:.4f},{:.4f}\n", 10 + x, 5 + y, 1 - y, 2 + x);
  }
  CHECK(read_bytes(header + "1,10,5,1,2\n" + ring).snapshot.size() == 11);
  CHECK(read_bytes(header + ring + "1,10,5,1,2\n").snapshot.size() == 11);
  std::string far_off;
  for (int k = 0; k < 10; ++k)
    far_off += fmt::format("1,8122.0{0},-311.500{0},12.9000{0},245.600{0}\n", k * 3 % 10);
  CHECK(read_bytes(header + far_off).snapshot.size() == 10);
}

TEST_CASE("the statistics of a small table are no bodies") {
  const std::string rows = "name,m,x,y,vx,vy\nA,1,1,2,.1,.2\nB,2,-3,1,.3,.1\nC,3,7,1,.1,.5\n";
  const std::string means = ",2,1.667,1.333,.167,.267\n";
  CHECK_THROWS_WITH(read_bytes(rows + "D,6,5,4,.5,.8\nE" + means),
                    ContainsSubstring("line 5: it holds the sums"));
  CHECK_THROWS_WITH(read_bytes(rows + "D" + means), ContainsSubstring("line 5: it holds the means"));
  CHECK(read_bytes(rows + "Total,6,5,4,.5,.8\nAvg" + means).snapshot.size() == 3);
  const std::string pair = "name,m,x,y,vx,vy\nA,1,-1,0,0,-.5\nB,3,1,0,0,.5\n";
  CHECK(read_bytes(pair + "Centre of mass,4,0.5,0,0,.25\n").snapshot.size() == 2);
  CHECK_THROWS_WITH(read_bytes(pair + "CoM,4,0.5,0,0,.25\n"), ContainsSubstring("line 4"));
  CHECK_THROWS_WITH(read_bytes(pair + "Total,4,0,0,0,0\nMittel,2,0,0.0,0,0\n"), ContainsSubstring("line 5"));
}

TEST_CASE("a word in a first column that is not the name drops no body") {
  const std::string rows =
      "eclipse,name,m,x,y,vx,vy\nnone,A,1,0,0,0,0\ntotal,B,.5,1,0,0,1\nmean,C,.1,5,0,0,.5\n";
  CHECK(read_bytes(rows).snapshot.size() == 3);
  CHECK(read_bytes(rows + "Total,,1.6,,,,\n").snapshot.size() == 3);
  CHECK_THROWS_WITH(read_bytes("eclipse,m,x,y,vx,vy\nnone,1,0,0,0,0\ntotal,.5,1,0,0,1\n"),
                    ContainsSubstring("line 3: 'total' under 'eclipse'"));
}

TEST_CASE("J2000 never stands in for an epoch that a table of elements states") {
  const auto epoch = [](std::string_view above, std::string_view title, std::string_view cell) {
    const std::string text =
        fmt::format("{}a,e,i,node,peri,M,{}\n1,0.1,10,20,30,40,{}\n", above, title, cell);
    return read_bytes(text).orbits.at(0).epoch;
  };
  CHECK(epoch("", "MJD_TDB", "60000") == 2460000.5);
  CHECK(epoch("# Epoch J2000.0\n", "T", "300") == kJ2000);
  for (const char* title : {"time", "t", "mjd_osc"})
    CHECK_THROWS_WITH(epoch("", title, "60000"), ContainsSubstring("may hold the epoch"));
  CHECK_THROWS_WITH(epoch("", "when", "2460000.5"), ContainsSubstring("may hold the epoch"));
  for (const char* above : {"# epoch: 2460000.5\n", "# MJD 60000\n", "Elements at 2023-02-25\n"})
    CHECK_THROWS_WITH(epoch(above, "H", "3"), ContainsSubstring("line 1"));
}

TEST_CASE("an HDF5 unit may hold a power of ten") {
  const ScratchFolder folder;
  const std::string mass = GENERATE("10^10 Msun", "10**10*Msun", "10^{10} Msun");
  {
    const auto lock = hdf5::lock_library();
    hdf5::Group file = hdf5::Group::create_file(folder / "a.hdf5");
    file.add_group("Header").set("NumPart_ThisFile", std::vector<int64_t>{0, 1});
    hdf5::Group type = file.add_group("PartType1");
    const auto add = [&](const std::string& name, auto value, const std::string& unit) {
      type.add(name, std::vector{value});
      type.dataset(name).set_text("units", unit);
    };
    add("Coordinates", Vec3d{1, 2, 3}, "pc");
    add("Velocities", Vec3d{1, 2, 3}, "km/s");
    add("Masses", 1.0, mass);
  }
  CHECK_THAT(read_snapshot(folder / "a.hdf5").snapshot.units.mass_in_kg,
             WithinRel(parse_units("galactic").mass_in_kg, 1e-12));
}

TEST_CASE("a first row that may be parameters is refused, and skip_rows settles it") {
  const std::string text = "0.25 300 50 80 0.0625 0.1 0.02\n" + rows_of_cluster(20);
  CHECK_THROWS_WITH(read_bytes(text), ContainsSubstring("line 1") && ContainsSubstring("skip_rows=1"));
  check_same_state(read_bytes(text, {.skip_rows = 1}).snapshot, plummer_sphere(20));
  CHECK(read_bytes(text, {.skip_rows = 0}).snapshot.size() == 21);
  CHECK_THROWS_WITH(read_bytes(text, {.skip_rows = 21}), ContainsSubstring("leaves none"));
  CHECK_THROWS_WITH(read_bytes(text + "1 x\n", {.skip_rows = 1}), ContainsSubstring("line 22"));
}

TEST_CASE("a central body or a perturber is not taken for parameters or totals") {
  const std::string row = GENERATE("20 0 0 0 0 0 0\n", "1 0 0 0 0 0 0\n", "5 100 20 0 -1 0 0\n");
  CHECK(read_bytes(row + rows_of_cluster(20)).snapshot.size() == 21);
  CHECK(read_bytes("m,x,y,vx,vy\n1,1,0,0,1\n1,-1,0,0,-1\n2,0,0,0,0\n").snapshot.size() == 3);
}

TEST_CASE("a row of totals never becomes a body") {
  const std::string rows = "name,m,x,y,vx,vy\nA,1,2,3,4,5\nB,2,-1,1,0.5,2\n";
  const FileContents labelled = read_bytes(rows + GENERATE("Total,3,1,4,4.5,7\n", "\"SUM:\",3,,,,\n"));
  CHECK(labelled.snapshot.size() == 2);
  CHECK_THAT(joined(labelled.notes), ContainsSubstring("Line 4 is left out"));
  CHECK_THROWS_WITH(read_bytes(rows + ",3,1,4,4.5,7\n"), ContainsSubstring("line 4: it holds the sums"));
  CHECK_THROWS_WITH(read_bytes("m,x,y,vx,vy,name\n1,1,0,0,1,A\n1,-1,0,0,-1,B\n2,0,0,0,0,Total\n"),
                    ContainsSubstring("line 4"));
  CHECK_THROWS_WITH(read_bytes("mass,x,y,z,vx,vy,vz,id,kind,units=nbody\n1,2,3,4,5,6,7,1,star,\n"
                               "1,1,0,0,1,1,1,2,star,\n2,3,3,4,6,7,8,3,,\n"),
                    ContainsSubstring("line 4"));
}

TEST_CASE("sums, means and centres are known by the digits that were printed") {
  Snapshot bodies = plummer_sphere(20);
  std::string rows;
  std::array<double, 7> sums{};
  for (size_t i = 0; i < bodies.size(); ++i) {
    const Vec3d x = bodies.position[i] + Vec3d{1, 2, 3}, v = bodies.velocity[i] + Vec3d{1, 1, 1};
    const std::array row{bodies.mass[i], x.x, x.y, x.z, v.x, v.y, v.z};
    rows += fmt::format("{:.3f}\n", fmt::join(row, ","));
    for (size_t c = 0; c < row.size(); ++c) sums[c] += row[c];
  }
  const auto summary = [&](double mass, double divisor) {
    std::string row = fmt::format("{:.2f}", mass);
    for (size_t c = 1; c < sums.size(); ++c) row += fmt::format(",{:.2f}", sums[c] / divisor);
    return row + "\n";
  };
  const std::string header = "m,x,y,z,vx,vy,vz\n";
  CHECK(read_bytes(header + rows).snapshot.size() == 20);
  for (const std::string& end :
       {summary(1, 1), summary(0.05, 20), summary(1, 20), summary(1, 1) + summary(0.05, 20)})
    CHECK_THROWS_WITH(read_bytes((header + rows).append(end)), ContainsSubstring("line 22: it holds the"));
  CHECK_THAT(joined(read_bytes(header + rows + "1,0,0,0,0,0,0\n").notes), ContainsSubstring("line 22"));
}

TEST_CASE("a label of totals is no name, but a name may start like one") {
  CHECK_THROWS_WITH(read_bytes("name,m,x,y,vx,vy\nMax,1,2,3,4,5\nmean,1,2,3,4,5\nstd,0,0,0,0,0\n"),
                    ContainsSubstring("line 4"));
  CHECK_THROWS_WITH(read_bytes("m,x,y,vx,vy,name\n1,2,3,4,5,A\n9,0,0,0,0,TOTAL\n1,3,3,4,5,B\n"),
                    ContainsSubstring("line 3: a row named 'TOTAL'"));
  CHECK(read_bytes("name,m,x,y,vx,vy\nSum 41,1,2,3,4,5\nMean Anomaly,2,1,1,1,1\nSum of all,3,,,,\n")
            .snapshot.name == std::vector<std::string>{"Sum 41", "Mean Anomaly"});
}

TEST_CASE("a repeated numbered header and a typed first line are no bodies") {
  const std::string part = "0 1 2 3 4 5 6\n" + rows_of_cluster(10);
  CHECK(read_bytes(part + part).snapshot.size() == 20);
  CHECK_THROWS_WITH(read_bytes(rows_of_cluster(20) + "20 0.01 10 0.1 0.05 1 42\n"),
                    ContainsSubstring("line 21"));
  const std::string typed = GENERATE("0.02 0.5 1.0 0.25 0.05 0.1 0.5\n", "6 0 1 2 3 4 5\n");
  CHECK_THROWS_WITH(read_bytes(typed + rows_of_cluster(20)), ContainsSubstring("skip_rows=1"));
}

TEST_CASE("a whole row behind a comment's mark gets a note") {
  const FileContents contents = read_bytes("name,m,x,y,vx,vy\n#1,1,2,3,4,5\n\"#2\",2,1,1,1,1\n# a remark\n");
  CHECK(contents.snapshot.name == std::vector<std::string>{"#2"});
  CHECK_THAT(joined(contents.notes), ContainsSubstring("Line 2 is left out, as a comment"));
}

TEST_CASE("Z beside z is a metallicity, and an id such as 1e3 is text") {
  const Snapshot bodies =
      read_bytes("id,m,Z,x,y,z,vx,vy,vz\n1e3,1,0.02,1,2,3,4,5,6\n1.2e+01,1,0,2,2,3,4,5,6\n").snapshot;
  CHECK(bodies.position[0].z == 3);
  CHECK(column_of<double>(bodies, "Z") == std::vector{0.02, 0.0});
  CHECK(column_of<std::string>(bodies, "given_id") == std::vector<std::string>{"1e3", ""});
  CHECK(bodies.id[1] == 12);
}

TEST_CASE("a stray mark does not turn numbers into names") {
  const std::string first = GENERATE("0.001,", "O.001");
  CHECK_THROWS_WITH(
      read_bytes("1 0.005 0 0 0 0 " + first + " 0\n0.1 0.5 1 0 0 0 1 0\n0.3 0.4 -2 0 0 0 -0.7 0\n"),
      ContainsSubstring("line 1: '" + first));
}

TEST_CASE("ECSV's units are used, in either style of YAML") {
  const FileContents contents = read_bytes(
      "# %ECSV 1.0\n# ---\n# delimiter: ','\n# datatype:\n"
      "# - {name: mass, unit: jupiterMass, datatype: float64}\n"
      "# - name: x\n#   unit: mpc\n#   datatype: float64\n#   meta: {unit: kg}\n"
      "# - {name: y, unit: pc, datatype: float64}\n"
      "# - {name: vx, datatype: float64, description: a long line,\n#     unit: km / s}\n"
      "# - {name: vy, unit: m s-1, datatype: float64}\n"
      "# - {name: age, unit: Gyr, datatype: float64}\n"
      "# meta: !!omap\n# - {unit: g}\n"
      "mass,x,y,vx,vy,age\n1,2,3,4,5000,4.5\n");
  const Snapshot& bodies = contents.snapshot;
  CHECK(bodies.units == parse_units("0.001pc,Mjup,km/s"));
  CHECK_THAT(bodies.position[0].y, WithinRel(3000, 1e-14));
  CHECK_THAT(bodies.velocity[0].y, WithinRel(5, 1e-14));
  CHECK(column_of<double>(bodies, "age [Gyr]") == std::vector{4.5});
  CHECK_NOTHROW(require_runnable(contents));
}

TEST_CASE("mpc in a title is ambiguous, and Mpc is not") {
  const auto table = [](std::string_view unit) {
    return fmt::format("m [Msun],x [{0}],y [{0}],vx [km / s],vy [km / s]\n1,2,3,4,5\n", unit);
  };
  CHECK_THROWS_WITH(require_runnable(read_bytes(table("mpc"))), ContainsSubstring("ambiguous"));
  CHECK(read_bytes(table("Mpc")).snapshot.units == parse_units("Mpc,Msun,km/s"));
  CHECK(parse_units("mpc,Msun,km/s") == parse_units("Mpc,Msun,km/s"));
}

TEST_CASE("no units are named if two sets fit") {
  Snapshot bodies;
  bodies.add(1, {}, {});
  // Between the G of au, Msun, au/day and that of pc, Msun, km/s.
  bodies.add(1e-6, {1, 0, 0}, {0, std::sqrt(6e-4), 0});
  bodies.add(1e-6, {-1, 0, 0}, {0, -std::sqrt(6e-4), 0});
  CHECK_THAT(doubt_about_units(bodies).value().what(),
             ContainsSubstring("No one set") && !ContainsSubstring("numbers fit"));
}

TEST_CASE("a cosmological box gets its unit of length from its mean density") {
  Snapshot bodies = seven_bodies();
  bodies.time = 0.25;
  std::string bytes = gadget_file(bodies, {.redshift = 3});
  const auto [box, length] = GENERATE(table<double, double>({{0.7837, 1e6}, {783.7, 1e3}}));
  // The bodies weigh 3.5, and the critical density is 27.75 in Mpc/h.
  const std::array<double, 2> facts{box, 3.5 / 27.75 / std::pow(0.7837, 3)};
  bytes.replace(4 + 128, sizeof facts, reinterpret_cast<const char*>(facts.data()), sizeof facts);
  const FileContents contents = read_bytes(bytes);
  CHECK(contents.snapshot.units.length_in_m == length * kParsec);
  CHECK_THAT(contents.notes[0], ContainsSubstring("mean density"));
  CHECK_NOTHROW(require_runnable(contents));
}

TEST_CASE("Tipsy's eps follows a parameter file beside it, or a setting") {
  const ScratchFolder folder;
  const auto path = folder.write("model.bin", tipsy_file(seven_bodies()));
  folder.write("unrelated.param", "achInFile = other.bin\n");
  CHECK(read_snapshot(path).snapshot.softening[0] == 0.25);
  CHECK_THAT(joined(read_snapshot(path).notes), ContainsSubstring("tipsy_softening=spline"));
  CHECK(read_snapshot(path, {.tipsy_softening = "spline"}).snapshot.softening[0] == 0.25 / 1.4);

  folder.write("run.param", "achInFile = ./model.bin # start\ndKpcUnit = 2\ndMsolUnit = 1e5\n");
  const Snapshot followed = read_snapshot(path).snapshot;
  CHECK(followed.softening[0] == 0.25 / 1.4);
  CHECK_THAT(followed.units.length_in_m, WithinRel(2e3 * kParsec, 1e-14));
  CHECK_THAT(followed.units.gravitational_constant(), WithinRel(1, 1e-14));
  CHECK(read_snapshot(path, {.tipsy_softening = "plummer"}).snapshot.softening[0] == 0.25);
}
