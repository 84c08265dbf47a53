// What Orrery has no use for still reaches its outputs.
#include <cmath>

#include "io/reading.hpp"

using namespace orrery;
using namespace orrery::test;

namespace {

using Texts = std::vector<std::string>;

constexpr std::string_view kCatalogue =
    "id,type,m,x,y,z,vx,vy,vz,count,Fe/H,zip,position,component\n"
    "HD1,G2V,1,2,3,4,5,6,7,8,-0.5,007,=1+2,disc\n"
    "-31,moon,1,3,3,4,5,6,7,9007199254740993,,12,,halo\n"
    "1,gas,1,4,3,4,5,6,-7,-1,2,13,\"a, b\",halo\n";

}  // namespace

TEST_CASE("text ids, unknown kinds and other columns travel through HDF5 and CSV") {
  const ScratchFolder folder;
  Snapshot bodies = read_bytes(kCatalogue).snapshot;
  for (const char* name : {"a.hdf5", "b.csv"}) {
    CHECK(write_snapshot(folder / name, bodies, false).empty());
    bodies = read_snapshot(folder / name).snapshot;
    CHECK(bodies.id == std::vector<uint64_t>{2, 3, 1});
    CHECK(bodies.kind == std::vector{Kind::Star, Kind::Planet, Kind::Gas});
    CHECK(column_of<std::string>(bodies, "given_id") == Texts{"HD1", "-31", ""});
    CHECK(column_of<std::string>(bodies, "given_kind") == Texts{"G2V", "moon", ""});
    CHECK(column_of<int64_t>(bodies, "count") == std::vector<int64_t>{8, 9007199254740993, -1});
    CHECK(column_of<double>(bodies, "Fe/H")[0] == -0.5);
    CHECK(std::isnan(column_of<double>(bodies, "Fe/H")[1]));
    CHECK(column_of<std::string>(bodies, "zip") == Texts{"007", "12", "13"});
    CHECK(column_of<std::string>(bodies, "position_5") == Texts{"=1+2", "", "a, b"});
    if (std::string_view(name) == "a.hdf5") CHECK(column_of<std::string>(bodies, "component_6")[0] == "disc");
  }
  CHECK_THAT(read_text(folder / "b.csv"), ContainsSubstring(",HD1,G2V,") && ContainsSubstring(",-31,moon,"));
}

TEST_CASE("a column's type is found from all its rows") {
  std::string text = "m,x,y,vx,vy,a,b\n";
  for (int i = 0; i < 70000; ++i) text += "1,-2,3,4,5,6,7\n";
  const Snapshot bodies = read_bytes(text + "1,2,3,4,5,6.5,seven\n").snapshot;
  CHECK(column_of<double>(bodies, "a").back() == 6.5);
  CHECK(column_of<std::string>(bodies, "b").front() == "7");
  CHECK(read_bytes(text, {.other_columns = false}).snapshot.extra.empty());
}

TEST_CASE("no other column reopens from CSV as one that Orrery uses") {
  Snapshot bodies = two_bodies();
  bodies.column(ColumnOf<double>{{"Time"}}) = {1, 2};
  bodies.column(ColumnOf<Vec3d>{{"Pos"}}) = {{1, 2, 3}, {4, 5, 6}};
  const ScratchFolder folder;
  CHECK_THAT(joined(write_snapshot(folder / "out.csv", bodies, false)), ContainsSubstring("'Time'"));
  const Snapshot found = read_snapshot(folder / "out.csv").snapshot;
  check_same_state(found, bodies);
  CHECK(column_of<double>(found, "other_Time") == std::vector<double>{1, 2});
  CHECK(column_of<double>(found, "other_Pos_z") == std::vector<double>{3, 6});
}

TEST_CASE("the gas's values in Tipsy and GADGET files are kept") {
  const Snapshot bodies = read_bytes(tipsy_file(seven_bodies())).snapshot;
  CHECK(column_of<double>(bodies, "temp")[1] == 1e4);
  CHECK(std::isnan(column_of<double>(bodies, "temp")[2]));
  const ScratchFolder folder;
  write_snapshot(folder / "out.tipsy", bodies, false);
  const Snapshot again = read_snapshot(folder / "out.tipsy").snapshot;
  CHECK(column_of<double>(again, "rho")[0] == 5);
  CHECK(column_of<double>(again, "metals")[6] == 0.02F);
  const Snapshot gadget =
      read_bytes(gadget_file(seven_bodies(), {.has_labels = GENERATE(false, true)})).snapshot;
  CHECK(column_of<double>(gadget, "U")[1] == 7);
}

TEST_CASE("Tipsy names the columns that it cannot hold") {
  const ScratchFolder folder;
  CHECK_THAT(joined(write_snapshot(folder / "out.tipsy", read_bytes(kCatalogue).snapshot, false)),
             ContainsSubstring("'id', 'kind'") && ContainsSubstring("'Fe/H'"));
}

TEST_CASE("a run's forces travel beside a Tipsy file, and only beside that one") {
  Snapshot bodies = seven_bodies();
  bodies.units = kGalacticUnits;
  bodies.settings = {
      {"potential", "point(mass=2) + hernquist(mass=1e9Msun, radius=3)"}, {"damping", "0.1"}, {"dt", "1"}};
  const ScratchFolder folder;
  const auto path = folder / "out.tipsy";
  CHECK_THAT(joined(write_snapshot(path, bodies, false)), ContainsSubstring("out.tipsy-orrery.txt"));
  const Snapshot found = read_snapshot(path).snapshot;
  CHECK(found.settings.at("damping") == "0.1");
  CHECK_THAT(found.settings.at("potential"),
             ContainsSubstring("point(mass=86018.3") && ContainsSubstring("(mass=1e9Msun, radius=3)"));
  CHECK_THAT(found.mass[0] * found.units.mass_in_kg,
             WithinRel(bodies.mass[0] * kGalacticUnits.mass_in_kg, 1e-6));
  CHECK_THAT(found.units.gravitational_constant(), WithinRel(1, 1e-14));

  folder.write("out.tipsy", tipsy_file(seven_bodies()));
  CHECK(read_snapshot(path).snapshot.settings.empty());
  CHECK_THAT(joined(read_snapshot(path).notes), ContainsSubstring("written for other bodies"));
  bodies.settings.clear();
  write_snapshot(path, bodies, true);
  CHECK_FALSE(std::filesystem::exists(folder / "out.tipsy-orrery.txt"));
}

TEST_CASE("a capital T among titles in lower case is no time") {
  CHECK(column_of<int64_t>(read_bytes("m,x,y,vx,vy,T\n1,2,3,4,5,10\n1,3,3,4,5,20\n").snapshot, "T")[1] == 20);
  CHECK(read_bytes("M,X,Y,VX,VY,T\n1,2,3,4,5,10\n").snapshot.time == 10);
}
