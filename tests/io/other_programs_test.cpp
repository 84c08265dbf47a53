#include <fmt/format.h>
#include <fmt/ranges.h>

#include <catch2/generators/catch_generators_range.hpp>
#include <numbers>

#include "io/reading.hpp"

using namespace orrery;
using namespace orrery::test;

namespace {

constexpr double kDegree = std::numbers::pi / 180;

}  // namespace

TEST_CASE("the files of other programs give the same bodies") {
  const std::string bytes = GENERATE(from_range(two_bodies_from_programs()));
  CAPTURE(bytes.substr(0, 80));
  check_same_state(read_bytes(bytes).snapshot, two_bodies());
}

TEST_CASE("NEMO and NumPy files that are cut anywhere are refused") {
  const ScratchFolder folder;
  for (const size_t k : {0, 2, 4, 6}) {
    const std::string bytes = two_bodies_from_programs()[k];
    // The last bytes of an archive say nothing that is needed.
    for (size_t length = 0; length + (k == 6 ? 2 : 0) < bytes.size(); ++length) {
      CAPTURE(k, length);
      CHECK_THROWS_WITH(read_snapshot(folder.write("cut", bytes.substr(0, length))),
                        ContainsSubstring("cut: "));
    }
  }
}

TEST_CASE("NEMO's first snapshot is taken, with its time and keys") {
  Snapshot bodies = seven_bodies();
  bodies.id[3] = 77;
  const FileContents contents = read_bytes(nemo_file(bodies, std::endian::little, true, 3));
  CHECK(contents.snapshot.time == 2.5);
  CHECK(contents.snapshot.id == bodies.id);
  CHECK_THAT(joined(contents.notes), ContainsSubstring("first of its 3 snapshots"));
}

TEST_CASE("a NumPy array of unknown order needs its columns") {
  const std::string bytes = npy_file("(1, 8)", {1.5, -1, 2, 3, 4, 5, 6, 99});
  CHECK_THROWS_WITH(read_bytes(bytes), ContainsSubstring("8 columns") && ContainsSubstring("columns="));
  CHECK(read_bytes(bytes, {.columns = "m,x,y,z,vx,vy,vz,id"}).snapshot.id[0] == 99);
  CHECK_THROWS_WITH(read_bytes(bytes, {.columns = "m,x,y,z,vx,vy,vz"}), ContainsSubstring("7 are named"));
  CHECK_THROWS_WITH(read_bytes(npy_file("(1000000000, 7)", {1})), ContainsSubstring("cut off"));
  CHECK_THROWS_WITH(read_bytes(npy_file("'|O'", "(2,)", "pickle")), ContainsSubstring("objects"));
}

TEST_CASE("an archive gives names, a time, units and other arrays") {
  const std::string pair = npy_file("(2, 2)", {1, 2, 3, 4});
  std::string bytes = npz_file({{"m", npy_file("(2,)", {1, 2})},
                                {"x", pair},
                                {"v", pair},
                                {"names", npy_file("'<U1'", "(2,)", {"A\0\0\0\x7d\1\0\0", 8})},
                                {"t", npy_file("()", {2.5})},
                                {"units", npy_file("'|S5'", "()", "solar")},
                                {"age", npy_file("(2,)", {5, 6})},
                                {"bins", npy_file("(3,)", {1, 2, 3})}});
  const FileContents contents = read_bytes(bytes);
  CHECK(contents.snapshot.name == std::vector<std::string>{"A", "Ž"});
  CHECK(contents.snapshot.time == 2.5);
  CHECK(contents.snapshot.units == parse_units("solar"));
  CHECK(column_of<double>(contents.snapshot, "age") == std::vector<double>{5, 6});
  CHECK_THAT(joined(contents.notes), ContainsSubstring("'bins'"));
  bytes[bytes.find("solar")] = 'p';
  CHECK_THROWS_WITH(read_bytes(bytes), ContainsSubstring("damaged"));
}

TEST_CASE("PeTar's count, time and ids are used") {
  const std::string row = "1 2 3 4 5 6 7 0 0.1 42 0 0 0 0 0 0 0 0 0 0\n";
  const Snapshot bodies = read_bytes("5 1 2.5\n" + row).snapshot;
  CHECK(bodies.time == 2.5);
  CHECK(bodies.id[0] == 42);
  CHECK_THROWS_WITH(read_bytes("5 2 2.5\n" + row), ContainsSubstring("counts 2 bodies"));
}

TEST_CASE("a Princeton universe is flat, in SI, and ends at its count") {
  const std::string rest = GENERATE("earth.gif", "0 50 255", "");
  const std::string rows = "\n4e11\n1e11 2 3 3e4 6e24 " + rest + "\n0 0 0 0 2e30 " + rest + "\n";
  const Snapshot bodies = read_bytes("2" + rows + "\nThese 2 bodies are 1 2 3 4 5.\n").snapshot;
  CHECK(bodies.mass == std::vector{6e24, 2e30});
  CHECK((bodies.position[0] == Vec3d{1e11, 2, 0}));
  CHECK((bodies.velocity[0] == Vec3d{3, 3e4, 0}));
  CHECK(bodies.units == parse_units("si"));
  CHECK_THROWS_WITH(read_bytes("3" + rows), ContainsSubstring("counts 3 bodies"));
  CHECK_THROWS_WITH(read_bytes("1" + rows), ContainsSubstring("line 4 holds a body more"));
}

TEST_CASE("a known format that is not read is named, with the way out") {
  const auto [bytes, name] = GENERATE(table<std::string, std::string>({
      {"REBOUND Binary File. Version: 4.0.0", "REBOUND"},
      {"<?xml version=\"1.0\"?>\n<VOTABLE version=\"1.4\">\n", "VOTable"},
      {"(Particle\n  N = 2\n", "Starlab"},
      {")O+_06 Big-body initial data\n style = Cartesian\n", "Mercury6"},
      {std::string("\x10\0\0\0", 4) + std::string(16, '\1') + std::string("\x10\0\0\0", 4) +
           std::string(99, '\0'),
       "conf.3"},
  }));
  CHECK_THROWS_WITH(read_bytes(bytes), ContainsSubstring(name) && ContainsSubstring("xport"));
}

TEST_CASE("NBODY6's binaries are split into their stars, and join the single ones") {
  const auto zeros = [](size_t count) {
    std::string text;
    while (text.size() < 2 * count) text += " 0";
    return text;
  };
  const bool is_early = GENERATE(true, false);
  const ScratchFolder folder;
  const auto pairs = folder.write(
      "binary.40_2", " ## N_BINARY 1 Time[NB] 2.0\n 7 8 107 3 1 10 0 0 0 5 0" + zeros(is_early ? 0 : 18) +
                         " 4 0 0 0 1 0" + zeros(is_early ? 0 : 7) + " 4 0" + zeros(is_early ? 1 : 2) + "\n");
  CHECK(read_snapshot(pairs).snapshot.size() == 2);
  // A later version lists the same stars among the single ones too.
  const auto singles = folder.write(
      "single.40_2", is_early ? " ## N_SINGLE 1 Time[NB] 2.0\n 1 2 -20 0 0 0 -1 0\n"
                              : " ## N_STAR 2 Time[NB] 2.0\n" + zeros(100) + "\n 1 0 2 9 -20 0 0 0 -1 0" +
                                    zeros(16) + "\n 7 0 3 9 11.1 0 0 0 7 0" + zeros(16) + "\n");
  for (const auto& path : {pairs, singles}) {
    const Snapshot stars = read_snapshot(path).snapshot;
    CHECK(stars.id == std::vector<uint64_t>{1, 7, 8});
    CHECK(stars.mass == std::vector<double>{2, 3, 1});
    CHECK((stars.position == std::vector<Vec3d>{{-20, 0, 0}, {11, 0, 0}, {7, 0, 0}}));
    CHECK((stars.velocity == std::vector<Vec3d>{{0, -1, 0}, {0, 5.25, 0}, {0, 4.25, 0}}));
  }
  CHECK_THROWS_WITH(read_bytes(" ## N_BINARY 1 Time[NB] 2.0\n" + zeros(22) + "\n"),
                    ContainsSubstring("22 columns"));
}

TEST_CASE("the elements of NBODY6's binaries show the layout and the unit of the separation") {
  const auto [width, separation, axis] = GENERATE(table<size_t, size_t, size_t>({{20, 11, 17},
                                                                                 {35, 11, 18},
                                                                                 {51, 21, 34},
                                                                                 {39, 23, 36},
                                                                                 {45, 23, 42},
                                                                                 {59, 23, 42},
                                                                                 {59, 29, 42},
                                                                                 {51, 29, 48}}));
  // Two suns at the apocentre of an orbit with a = 100 au and e = 0.5.
  const double apart = 150 * kAstronomicalUnit / kParsec;
  std::vector<double> row{7, 8, 107, 1, 1};
  row.resize(width, 0.25);
  std::ranges::copy(std::array{separation == 11 ? 150 : apart, 0.0, 0.0, 0.0, 2.432, 0.0}, &row[separation]);
  row[axis] = 100;
  row[axis + 1] = 0.5;
  const auto file = [&] { return fmt::format(" ## N_BINARY 1 Time[NB] 2.0\n {}\n", fmt::join(row, " ")); };
  const Snapshot stars = read_bytes(file()).snapshot;
  CHECK_THAT(stars.position[0].x - stars.position[1].x, WithinRel(apart, 1e-9));
  CHECK(stars.units == parse_units("cluster"));
  row[axis] = 200;
  CHECK_THROWS_WITH(read_bytes(file()), ContainsSubstring("binary 1 do not fit"));
}

TEST_CASE("vectors may state units, and those that cannot be read are named") {
  const std::string masses = npy_file("(2,)", {1, 2}), vectors = npy_file("(2, 3)", {1, 2, 3, 4, 5, 6});
  CHECK(read_bytes(npz_file({{"mass_msun", masses}, {"pos_pc", vectors}, {"vel_kms", vectors}}))
            .snapshot.units == parse_units("cluster"));
  const std::string turned = npy_file("(3, 2)", {1, 2, 3, 4, 5, 6});
  CHECK_THROWS_WITH(read_bytes(npz_file({{"m", masses}, {"pos", turned}, {"vel", turned}})),
                    ContainsSubstring("'pos' has a column for each"));
  CHECK_THROWS_WITH(
      read_bytes("# %ECSV 1.0\n# datatype:\n# - {name: pos, subtype: 'float64[3]'}\npos\n[1,2,3]\n"),
      ContainsSubstring("'pos' holds an array"));
}

TEST_CASE("between tabs, a name may begin with a number") {
  const FileContents elements =
      read_bytes("name\ta\te\ti\tnode\tperi\tM\n433 Eros\t2\t0.5\t10\t20\t30\t40\n");
  CHECK(elements.snapshot.name == std::vector<std::string>{"433 Eros"});
  CHECK(elements.orbits.at(0).pericentre == 1);
  const Snapshot star =
      read_bytes("name\tmass\tx [pc]\ty\tz\tvx\tvy\tvz\n61 Cyg\t2\t3\t0\t0\t0\t0\t0\n").snapshot;
  CHECK(star.name == std::vector<std::string>{"61 Cyg"});
  CHECK(star.mass == std::vector{2.0});
}

TEST_CASE("a damaged HDF5 file and an unsupported format have their own codes") {
  const auto code_of = [](const std::string& bytes) {
    try {
      read_bytes(bytes);
    } catch (const Error& error) {
      return error.code();
    }
    return ErrorCode::Failed;
  };
  CHECK(code_of("\x89HDF\r\n\x1a\n" + std::string(200, '\0')) == ErrorCode::DamagedFile);
  CHECK(code_of("REBOUND Binary File") == ErrorCode::UnsupportedFile);
}

TEST_CASE("one orbit reads alike from MPCORB and from tables of elements") {
  const std::string text = GENERATE(
      as<std::string>(), mpcorb_row("A"), "Prose.\nDes'n H G\n-----------\n" + mpcorb_row("A") + "\n",
      "full_name,name,e,a,q,i,om,w,ma,epoch\n\"  A\",x,0.2,2.5,2,10,20,30,40,2460000.5\n",
      "# name a e inc Omega omega M epoch_mjd\nA 2.5 0.2 10 20 30 40 60000\n",
      "name;q [km];ecc;i "
      "(rad);node_deg;varpi;L;JD\nA;299195741,4;0,2;0,17453292519943295;20;50;90;2460000,5\n",
      "NAME,A,E,I,NODE,PERI,MA,M,EPOCH\nA,2.5,0.2,10,20,30,40,0,2460000.5\n",
      "name,a,e,i,om,w,ma,epoch_cal\nA,2.5,0.2,10,20,30,40,2023-02-25.0\n",
      "name,a,e,i,om,w,ma,f,epoch\nA,2.5,0.2,10,20,30,40,57.8,20230225\n",
      "name,a,e,i,om,w,ma,tp,epoch\nA,2.5,0.2,10,20,30,40,2459840.08,2023-02-25T00:00:00\n",
      "name,a,e,i,node,peri,M,tp\nA,2.5,0.2,10,20,30,40,2459840.08\n");
  CAPTURE(text);
  const FileContents contents = read_bytes(text);
  REQUIRE(contents.orbits.size() == 1);
  const StatedOrbit& orbit = contents.orbits[0];
  CHECK_THAT(orbit.pericentre, WithinRel(2, 1e-14));
  CHECK(orbit.eccentricity == 0.2);
  CHECK_THAT(orbit.inclination, WithinRel(10 * kDegree, 1e-14));
  CHECK_THAT(orbit.node, WithinRel(20 * kDegree, 1e-14));
  CHECK_THAT(orbit.argument, WithinRel(30 * kDegree, 1e-14));
  CHECK_THAT(orbit.phase, WithinRel(40 * kDegree, 1e-14));
  CHECK(orbit.epoch == 2460000.5);
  CHECK(contents.snapshot.name[0] == "A");
  CHECK(contents.snapshot.mass[0] == 0);
  CHECK_THROWS_WITH(require_runnable(contents), ContainsSubstring("not yet placed"));
}

TEST_CASE("faulty elements are refused with their cause") {
  const auto [text, message] = GENERATE(table<std::string, std::string>({
      {"a,e,i,node,peri,m\n1,0.1,10,20,30,1\n", "no column for the place on the orbit"},
      {"a,e,i,peri,M\n1,0.1,10,20,30\n", "ascending node"},
      {"a,e,i,node,peri,M\n1,0.1,0.2,1,2,3\n", "may be in radians"},
      {"a,e,i,node,peri,M\n1,-0.1,10,20,30,40\n", "body 1 has a negative eccentricity"},
      {"a,e,i,node,peri,M\n-1,0.1,10,20,30,40\n", "pericentre distance"},
      {"a,e,i,node,peri,M\n1,0.1,10,20,x,40\n", "line 2: peri is 'x'"},
      {"a,e,i,node,peri,M,epoch\n1,0.1,10,20,30,40,2023\n", "no Julian date"},
      {"a,e,i,node,peri,M,epoch\n1,0.1,10,20,30,40,20231301\n", "no Julian date"},
      {"a,e,i,node,peri,M,t0\n1,0.1,10,20,30,40,2460000\n", "'t0' may hold the epoch"},
      {"a,e,i,node,peri,m,tp\n1,0.1,10,20,30,40,2460000\n", "m = 40, which may be a mass or a mean anomaly"},
      {"a,e,i,node,peri,M,tp\n1,0.1,10,20,30,0.001,2460000\n", "M = 0.001, which may be"},
      {"M,a,e,i,node,peri,f\n0.001,1,0.1,10,20,30,170\n", "disagree"},
      {"M,a,e,i,node,peri,tp,epoch\n0.001,1,0.1,10,20,30,60000,60100\n", "disagree"},
      {"a,e,i [rad],node,peri,M\n1,0.1,0.2,0,0,3\n", "may be in radians"},
      {"a,e,i [deg],node,peri,M\n1,0.1,20,1,2,3\n", "may be in radians"},
      {mpcorb_row("A") + mpcorb_row("B").substr(0, 90), "line 2"},
  }));
  CHECK_THROWS_WITH(read_bytes(text), ContainsSubstring(message));
  const FileContents gappy = read_bytes("a,e,i,node,peri,M\n1,0.1,10,20,30,40\n,0.1,10,20,30,\n");
  CHECK(gappy.snapshot.size() == 1);
  CHECK_THAT(joined(gappy.notes), ContainsSubstring("lack an element"));
}
