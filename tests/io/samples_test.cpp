#include <sstream>

#include "io/reading.hpp"

using namespace orrery;
using namespace orrery::test;

namespace {

struct Expected {
  std::string file, format, mass, kinetic_energy;
  size_t bodies = 0;
  Vec3d centre{};
};

std::vector<Expected> expected_rows() {
  std::istringstream table(read_text(outside_file("samples/expected.tsv")));
  table.ignore(1000, '\n');
  std::vector<Expected> rows;
  for (Expected row; table >> row.file >> row.format >> row.bodies >> row.mass >> row.centre.x >>
                     row.centre.y >> row.centre.z >> row.kinetic_energy;) {
    rows.push_back(row);
  }
  REQUIRE(rows.size() > 10);
  return rows;
}

FileContents read_sample(const std::string& name, const SourceSettings& settings = {}) {
  return read_snapshot(outside_file("samples/" + name), settings);
}

}  // namespace

TEST_CASE("every sample gives its expected sums") {
  for (const Expected& expected : expected_rows()) {
    CAPTURE(expected.file);
    const FileContents contents = read_sample(expected.file);
    const Snapshot& bodies = contents.snapshot;
    CHECK(contents.format == expected.format);
    REQUIRE(bodies.size() == expected.bodies);
    double mass = 0, kinetic_energy = 0, radius2 = 0;
    Vec3d moment{};
    for (size_t i = 0; i < bodies.size(); ++i) {
      mass += bodies.mass[i];
      moment += bodies.position[i] * bodies.mass[i];
      kinetic_energy += bodies.mass[i] * norm2(bodies.velocity[i]) / 2;
      radius2 += norm2(bodies.position[i]) / static_cast<double>(bodies.size());
    }
    CHECK(norm(moment / mass - expected.centre) < 1e-10 * std::sqrt(radius2));
    if (expected.mass == "NA") continue;
    CHECK_THAT(mass, WithinRel(std::stod(expected.mass), 1e-10));
    CHECK_THAT(kinetic_energy, WithinRel(std::stod(expected.kinetic_energy), 1e-10));
  }
}

TEST_CASE("a sample cut to a quarter is refused by name") {
  for (const Expected& expected : expected_rows()) {
    CAPTURE(expected.file);
    const std::string bytes = read_text(outside_file("samples/" + expected.file));
    const ScratchFolder folder;
    CHECK_THROWS_WITH(read_snapshot(folder.write(expected.file, bytes.substr(0, bytes.size() / 4))),
                      ContainsSubstring(expected.file));
  }
}

TEST_CASE("only the samples with misleading units ask for them") {
  for (const Expected& expected : expected_rows()) {
    CAPTURE(expected.file);
    const FileContents contents = read_sample(expected.file);
    if (expected.file == "solar_system.csv") {
      CHECK_THROWS_WITH(require_runnable(contents), ContainsSubstring("fit units=au,kg,au/day"));
      CHECK_NOTHROW(require_runnable(read_sample(expected.file, {.units = "au,kg,au/day"})));
    } else if (expected.file == "N1kb.dat.10") {
      CHECK_THROWS_WITH(require_runnable(contents), ContainsSubstring("fit units=cluster"));
    } else {
      CHECK_NOTHROW(require_runnable(contents));
    }
  }
}

TEST_CASE("samples give their units, softenings and warnings") {
  const FileContents merger = read_sample("galaxy_snapshot_020.hdf5");
  CHECK(merger.units_origin == UnitsOrigin::File);
  CHECK_THAT(merger.snapshot.units.mass_in_kg, WithinRel(1.989e40, 1e-15));
  CHECK(merger.snapshot.time == 10);
  CHECK(merger.snapshot.softening.front() == 1);
  CHECK(merger.snapshot.softening.back() == 0.4);
  CHECK_THAT(read_sample("king_soft.bin").snapshot.softening.back(), WithinRel(0.2042, 1e-3));
  CHECK_THAT(joined(read_sample("test_g2_snap.1").notes), ContainsSubstring("cosmological") &&
                                                              ContainsSubstring("collisionless") &&
                                                              ContainsSubstring("2 parts"));
  const Snapshot earth = read_sample("horizons_results.txt").snapshot;
  CHECK_THAT(earth.mass[0] * earth.units.mass_in_kg, WithinRel(5.9722e24, 1e-4));
  CHECK_THAT(earth.radius[0] * earth.units.length_in_m, WithinRel(6371.01e3, 1e-12));
}

TEST_CASE("the further samples give their expected sums") {
  std::istringstream table(read_text(outside_file("more-samples/expected.tsv")));
  table.ignore(1000, '\n');
  size_t checked = 0;
  for (std::string file, count, mass, centre, energy;
       table >> file >> count >> mass >> centre >> centre >> centre >> energy;) {
    CAPTURE(file);
    const auto path = outside_file("more-samples/" + file);
    if (file == "nemo_ss2063.txt" || file == "rebound_ss.bin") {
      CHECK_THROWS_WITH(read_snapshot(path),
                        ContainsSubstring("cannot be known") || ContainsSubstring("REBOUND"));
      continue;
    }
    const Snapshot bodies =
        read_snapshot(path, {.columns = file.ends_with(".npy") ? "m,x,y,z,vx,vy,vz,id" : "auto"}).snapshot;
    CHECK(bodies.size() == std::stoul(count));
    if (mass == "NA") continue;
    double found_mass = 0, found_energy = 0;
    for (size_t i = 0; i < bodies.size(); ++i) {
      found_mass += bodies.mass[i];
      found_energy += bodies.mass[i] * norm2(bodies.velocity[i]) / 2;
    }
    CHECK_THAT(found_mass, WithinRel(std::stod(mass), 1e-9));
    CHECK_THAT(found_energy, WithinRel(std::stod(energy), 1e-9));
    ++checked;
  }
  CHECK(checked > 10);
}
