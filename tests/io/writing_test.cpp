#include <future>

#include "io/reading.hpp"
#include "support/shapes.hpp"

using namespace orrery;
using namespace orrery::test;

namespace {

// Kinds are shuffled, and every optional column is present.
Snapshot rich_snapshot(size_t count, std::string_view units) {
  Snapshot bodies = plummer_sphere(count, count);
  bodies.name.resize(count);
  for (size_t i = 0; i < count; ++i) {
    bodies.kind[i] = static_cast<Kind>(i * i * 7919 % 10007 % kKindCount);
    bodies.id[i] = ~uint64_t{0} - 3 * i;
    bodies.radius.push_back(0.1 * static_cast<double>(i));
    bodies.softening.push_back(1 / static_cast<double>(i + 3));
    bodies.component.push_back(static_cast<uint16_t>(i % 3));
  }
  const std::vector<std::string> names{"=1+2", "Alpha, \"A\"; #1", "", " 42 ", "'=x", "#1", "Žofie", "-",
                                       "'"};
  std::copy_n(names.begin(), std::min(count, names.size()), bodies.name.begin());
  bodies.time = 0.1;
  bodies.units = parse_units(units);
  bodies.settings = {{"dt", "0.125"}, {"potential", "nfw(mass=1, radius=2) | 5% \"x\"\n"}, {"follow", ""}};
  bodies.restart.sections["clock"] = {
      3,
      {{"time", std::vector{0.1}}, {"steps", std::vector{(int64_t{1} << 60) + 1}}, {"method.dt", "é, 0.1"}}};
  bodies.restart.sections["radau"] = {
      1, {{"memory", std::vector{1e-300, -0.0, 1 / 3.0}}, {"empty", std::vector<double>()}, {"blank", ""}}};
  return bodies;
}

Snapshot reopened(const Snapshot& bodies, const std::string& extension) {
  const ScratchFolder folder;
  write_snapshot(folder / ("out" + extension), bodies, false);
  FileContents contents = read_snapshot(folder / ("out" + extension));
  if (extension != ".tipsy") CHECK(contents.notes.size() == 1);
  return std::move(contents.snapshot);
}

}  // namespace

TEST_CASE("HDF5 and CSV give back every bit", "[sanitize]") {
  const std::string extension = GENERATE(".hdf5", ".csv");
  const auto [count, units] = GENERATE(table<size_t, std::string>(
      {{1, "nbody"}, {9, "solar"}, {33, "galactic"}, {100, "3.1pc,7Mjup,km/h"}, {1000, "au,kg,au/day"}}));
  CAPTURE(extension, count, units);
  const Snapshot bodies = rich_snapshot(count, units);
  const Snapshot found = reopened(bodies, extension);
  check_same_state(found, bodies);
  CHECK(found.id == bodies.id);
  CHECK(found.kind == bodies.kind);
  CHECK(found.name == bodies.name);
  CHECK(found.radius == bodies.radius);
  CHECK(found.softening == bodies.softening);
  CHECK(found.component == bodies.component);
  CHECK(found.time == bodies.time);
  CHECK(found.units == bodies.units);
  CHECK(found.settings == bodies.settings);
  CHECK(found.restart == (extension == ".hdf5" ? bodies.restart : Archive()));
}

TEST_CASE("bodies past one block of writing keep their order") {
  Snapshot bodies = plummer_sphere(70001);
  for (size_t i = 0; i < bodies.size(); i += 50) bodies.kind[i] = Kind::Dark;
  const std::string extension = GENERATE(".hdf5", ".csv");
  const Snapshot found = reopened(bodies, extension);
  CHECK((found.position == bodies.position));
  CHECK((found.id == bodies.id));
  CHECK(reopened(bodies, ".tipsy").size() == bodies.size());
}

TEST_CASE("CSV starts with its header, and holds no formulas") {
  const ScratchFolder folder;
  write_snapshot(folder / "out.CSV", rich_snapshot(2, "solar"), false);
  const std::string text = read_text(folder / "out.CSV");
  CHECK(text.starts_with("mass,x,y,z,vx,vy,vz,"));
  CHECK_THAT(text.substr(0, text.find('\n')), ContainsSubstring("units=solar"));
  CHECK_THAT(text, ContainsSubstring(",'=1+2,"));
}

TEST_CASE("no name or setting makes a CSV look like another kind of file") {
  Snapshot bodies = plummer_sphere(1);
  bodies.name = {"Target body name: $$SOE"};
  bodies.settings = {{"keyframes", "0 1 2 3 4 5 6 7 8 9 10 11"}};
  const Snapshot found = reopened(bodies, ".csv");
  CHECK(found.name == bodies.name);
  CHECK(found.settings == bodies.settings);
}

TEST_CASE("Orrery's own CSV is refused if it is cut inside a row") {
  const ScratchFolder folder;
  write_snapshot(folder / "out.csv", plummer_sphere(3), false);
  const std::string text = read_text(folder / "out.csv");
  CHECK(read_bytes(text.substr(0, text.size() - 1)).snapshot.size() == 3);
  for (size_t length = text.rfind('\n', text.size() - 2) + 2; length < text.size() - 1; ++length) {
    CHECK_THROWS_WITH(read_bytes(text.substr(0, length)), ContainsSubstring("cut off"));
  }
}

TEST_CASE("Tipsy keeps the dynamics with G = 1, and prints the scale", "[sanitize]") {
  Snapshot bodies = seven_bodies();
  bodies.units = kGalacticUnits;
  bodies.kind.back() = Kind::BlackHole;
  bodies.settings = {{"softening", "500pc"}, {"damping", "0.1"}};
  const ScratchFolder folder;
  CHECK_THAT(joined(write_snapshot(folder / "out.tipsy", bodies, false)),
             ContainsSubstring("dKpcUnit = 1, dMsolUnit = 232508") && ContainsSubstring("damping"));
  const Snapshot found = read_snapshot(folder / "out.tipsy").snapshot;
  for (size_t i = 0; i < 7; ++i) CHECK_THAT(found.mass[i], WithinRel(43009.17 * bodies.mass[i], 2e-7));
  CHECK((found.position == bodies.position));
  CHECK((found.velocity == bodies.velocity));
  CHECK(found.kind == bodies.kind);
  CHECK(found.time == bodies.time);
  CHECK(found.softening == std::vector<double>(7, 0.5));
  // These bodies are far too slow for their gravity, but no guess is made about Orrery's own files.
  CHECK_NOTHROW(require_runnable(read_snapshot(folder / "out.tipsy")));

  bodies.settings["softening"] = "0";
  CHECK(reopened(bodies, ".tipsy").settings.at("softening") == "0");
  bodies.settings.clear();
  CHECK(reopened(bodies, ".tipsy").settings.empty());
}

TEST_CASE("what single precision would spoil is not written to Tipsy in silence") {
  Snapshot bodies = seven_bodies();
  const ScratchFolder folder;
  bodies.position[1] = bodies.position[0] + Vec3d{1e-9, 0, 0};
  CHECK_THAT(joined(write_snapshot(folder / "pair.tipsy", bodies, false)),
             ContainsSubstring("body 1 and body 2"));
  const Snapshot found = read_snapshot(folder / "pair.tipsy").snapshot;
  CHECK((found.position == bodies.position));

  bodies.mass[0] = 1e60;
  CHECK_THROWS_WITH(write_snapshot(folder / "heavy.tipsy", bodies, false),
                    ContainsSubstring("body 1 is beyond the range"));
  CHECK_FALSE(std::filesystem::exists(folder / "heavy.tipsy"));
}

TEST_CASE("the same snapshot gives the same bytes, from any thread") {
  const Snapshot bodies = rich_snapshot(50, "solar");
  const ScratchFolder folder;
  auto other = std::async(std::launch::async, [&] { write_snapshot(folder / "a.hdf5", bodies, false); });
  write_snapshot(folder / "b.hdf5", bodies, false);
  other.get();
  CHECK((read_text(folder / "a.hdf5") == read_text(folder / "b.hdf5")));
}

TEST_CASE("an unknown extension lists the known ones") {
  CHECK_THROWS_WITH(output_format("out.xyz"), ContainsSubstring(".hdf5") && ContainsSubstring(".csv"));
  CHECK(output_format("out.h5").is_checkpoint);
}
