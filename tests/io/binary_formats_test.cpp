#include "io/reading.hpp"

using namespace orrery;
using namespace orrery::test;

TEST_CASE("GADGET files read alike in every encoding", "[sanitize]") {
  const GadgetStyle style{.order = GENERATE(std::endian::little, std::endian::big),
                          .has_labels = GENERATE(false, true),
                          .is_double = GENERATE(false, true),
                          .has_long_ids = GENERATE(false, true),
                          .has_gadget4_header = GENERATE(false, true)};
  Snapshot bodies = seven_bodies();
  bodies.id[3] = style.has_long_ids ? (uint64_t{1} << 60) + 1 : 4'000'000'000;
  if (style.is_double) bodies.position[0].x = 0.1;
  const FileContents contents = read_bytes(gadget_file(bodies, style));
  check_same_state(contents.snapshot, bodies);
  CHECK(contents.format == (style.has_labels ? "gadget2" : "gadget1"));
  CHECK(contents.snapshot.id == bodies.id);
  CHECK(contents.snapshot.kind == bodies.kind);
  CHECK(contents.snapshot.time == 2.5);
  CHECK(contents.snapshot.units == kGalacticUnits);
  CHECK_THAT(joined(contents.notes),
             ContainsSubstring("2 gas particles") && !ContainsSubstring("cosmological"));
}

TEST_CASE("a GADGET snapshot in parts is read whole from any of its names") {
  const Snapshot bodies = seven_bodies();
  const ScratchFolder folder;
  // The last part is empty.
  for (size_t part = 0; part < 4; ++part)
    folder.write("snap." + std::to_string(part), gadget_file(bodies, {}, part, 4));
  for (const char* name : {"snap", "snap.0", "snap.3"}) {
    const Snapshot found = read_snapshot(folder / name).snapshot;
    REQUIRE(found.size() == 7);
    for (size_t i = 0; i < 7; ++i) {
      const size_t original = found.id[i] - 1;
      CHECK(found.mass[i] == bodies.mass.at(original));
      CHECK(found.kind[i] == bodies.kind[original]);
      CHECK((found.velocity[i] == bodies.velocity[original]));
    }
  }

  SECTION("a part from another time") {
    Snapshot later = bodies;
    later.time = 3;
    folder.write("snap.1", gadget_file(later, {}, 1, 4));
    CHECK_THROWS_WITH(read_snapshot(folder / "snap.0"),
                      ContainsSubstring("snap.1: it is from another snapshot"));
  }
  SECTION("the same part twice") {
    folder.write("snap.3", gadget_file(bodies, {}, 0, 4));
    CHECK_THROWS_WITH(read_snapshot(folder / "snap.0"),
                      ContainsSubstring("2 bodies of type 0 in all, but 3"));
  }
  SECTION("a missing part") {
    std::filesystem::remove(folder / "snap.2");
    CHECK_THROWS_WITH(read_snapshot(folder / "snap.0"), ContainsSubstring("snap.2: missing"));
  }
  SECTION("a renamed part") {
    CHECK_THROWS_WITH(read_bytes(gadget_file(bodies, {}, 0, 4)), ContainsSubstring("one of 4 parts"));
  }
}

TEST_CASE("a cosmological snapshot starts at time zero, and says so") {
  Snapshot bodies = seven_bodies();
  bodies.time = 0.25;
  const FileContents contents = read_bytes(gadget_file(bodies, {.redshift = 3}));
  CHECK(contents.snapshot.time == 0);
  CHECK_THAT(joined(contents.notes), ContainsSubstring("cosmological snapshot (a = 0.25)"));
}

TEST_CASE("Tipsy files read alike in every encoding") {
  const TipsyStyle style{.order = GENERATE(std::endian::little, std::endian::big),
                         .is_padded = GENERATE(false, true),
                         .is_double = GENERATE(false, true)};
  const Snapshot bodies = seven_bodies();
  const FileContents contents = read_bytes(tipsy_file(bodies, style));
  check_same_state(contents.snapshot, bodies);
  CHECK(contents.format == "tipsy");
  CHECK(contents.snapshot.kind == bodies.kind);
  CHECK(contents.snapshot.softening == std::vector<double>(7, 0.25));
  CHECK(contents.snapshot.time == 2.5);
  CHECK_FALSE(contents.snapshot.units.is_physical());
}

TEST_CASE("a Tipsy softening of zero leaves the choice open") {
  const Snapshot found = read_bytes(tipsy_file(seven_bodies(), {.softening = 0})).snapshot;
  CHECK(found.softening.empty());
  CHECK(found.settings.empty());
}

TEST_CASE("a binary file cut anywhere inside its bodies is refused", "[sanitize]") {
  const Snapshot bodies = seven_bodies();
  const std::string bytes = GENERATE_REF(gadget_file(bodies), gadget_file(bodies, {.has_labels = true}),
                                         tipsy_file(bodies, {.is_padded = false}));
  const ScratchFolder folder;
  // Less the gas's heat, which GADGET files may lack.
  for (size_t length = 0; length + 32 < bytes.size(); ++length) {
    CAPTURE(length);
    CHECK_THROWS_WITH(read_snapshot(folder.write("cut", bytes.substr(0, length))),
                      ContainsSubstring("cut: "));
  }
  CHECK_THROWS_WITH(read_bytes(bytes.substr(0, bytes.size() - 1)), ContainsSubstring("cut off"));
}

TEST_CASE("a padded Tipsy file that lacks its last word is not read as an unpadded one") {
  const ScratchFolder folder;
  write_snapshot(folder / "whole.tipsy", seven_bodies(), false);
  const std::string bytes = read_text(folder / "whole.tipsy");
  CHECK_THROWS_WITH(read_bytes(bytes.substr(0, bytes.size() - 4)), ContainsSubstring("cut off"));
}

TEST_CASE("a huge count is refused before anything is allocated") {
  std::string gadget = gadget_file(seven_bodies());
  gadget[4 + 3] = 0x20;
  CHECK_THROWS_WITH(read_bytes(gadget), ContainsSubstring("the positions take 84 bytes"));
  gadget[4 + 3] = 0x7f;
  CHECK_THROWS_WITH(read_bytes(gadget), ContainsSubstring("counts more than 1073741824 bodies"));

  std::string tipsy = tipsy_file(seven_bodies());
  tipsy[20] = 0x20;
  CHECK_THROWS_WITH(read_bytes(tipsy), ContainsSubstring("counts 7 bodies in all"));
  tipsy[8] = 0x20;
  CHECK_THROWS_WITH(read_bytes(tipsy), ContainsSubstring("cut off"));
}

TEST_CASE("a NaN in a binary file names the body") {
  Snapshot bodies = seven_bodies();
  bodies.velocity[4].y = std::nan("");
  CHECK_THROWS_WITH(read_bytes(gadget_file(bodies)), ContainsSubstring("body 5 has a velocity"));
  CHECK_THROWS_WITH(read_bytes(tipsy_file(bodies)), ContainsSubstring("body 5 has a velocity"));
}

TEST_CASE("what is no particle file is named for what it is") {
  const ScratchFolder folder;
  CHECK_THROWS_WITH(read_snapshot(folder / "absent"), ContainsSubstring("absent: "));
  CHECK_THROWS_WITH(read_snapshot(folder.path()), ContainsSubstring("folder"));
  CHECK_THROWS_WITH(read_bytes(""), ContainsSubstring("empty"));
  CHECK_THROWS_WITH(read_bytes(std::string(100, '\0')),
                    ContainsSubstring("no whole HDF5, GADGET or Tipsy header"));
  CHECK_THROWS_WITH(read_bytes({"\xff\xfem\0a\0", 6}), ContainsSubstring("UTF-16"));
}
