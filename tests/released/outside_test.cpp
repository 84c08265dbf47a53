// Larger files of 1.0.0, in the folder released of ORRERY_TEST_DATA.

#include <catch2/catch_test_macros.hpp>
#include <sstream>

#include "cli/program.hpp"
#include "released/same_run.hpp"

namespace orrery::test {
namespace {

struct Case {
  std::string file;
  std::string until;
  std::string later;
};

std::filesystem::path released(const std::string& name) { return outside_file("released/1.0.0/" + name); }

std::vector<Case> cases() {
  std::istringstream lines(read_text(released("cases.tsv")));
  std::vector<Case> all;
  for (Case row; lines >> row.file >> row.until >> row.later;) all.push_back(row);
  REQUIRE(all.size() > 7);
  all.erase(all.begin());
  return all;
}

TEST_CASE("the outside files of 1.0.0 go on to the same state") {
  for (const Case& one : cases()) {
    CAPTURE(one.file);
    const Source source = open_on_cpu(released(one.file));
    const double until = parse_quantity(one.until, Dimension::Time, source.snapshot.units);
    Simulation simulation(source.snapshot, source.settings.simulation);
    simulation.advance(Simulation::kAnySteps, until);
    Snapshot later = open_on_cpu(released(one.later)).snapshot;
    // Tipsy stores no step, so it gets today's default, which each body may divide.
    if (one.file.ends_with(".tipsy")) later.settings["accuracy"] = "0.3";
    check_same_run(simulation.snapshot(until), later, 1e-3);
  }
}

TEST_CASE("the outside files of 1.0.0 keep their force law") {
  for (const Case& one : cases()) {
    CAPTURE(one.file);
    const Workplace here;
    std::filesystem::copy(released(one.file), here.path());
    std::filesystem::copy(released(one.file + ".forces.csv"), here / "expected.csv");
    here.run("forces " + one.file + " --device cpu --out found.csv");
    const auto found = here.table("found.csv");
    const auto expected = here.table("expected.csv");
    REQUIRE(found.size() == expected.size());
    // Single precision may round otherwise on another processor.
    constexpr double kTolerance = 1e-4;
    for (size_t i = 0; i < found.size(); ++i) {
      const auto pull = [i](const auto& rows) { return Vec3d{rows[i].at(0), rows[i].at(1), rows[i].at(2)}; };
      CAPTURE(i);
      REQUIRE(norm(pull(found) - pull(expected)) < kTolerance * norm(pull(expected)));
      REQUIRE(std::abs(found[i].at(3) / expected[i].at(3) - 1) < kTolerance);
    }
  }
}

TEST_CASE("the outside scene file of 1.0.0 loads") {
  const Source scene = open_on_cpu(released("scene.toml"));
  REQUIRE(scene.snapshot.size() == 600);
  CHECK(scene.snapshot.name.back() == "Intruder");
  CHECK(scene.snapshot.kind.back() == Kind::BlackHole);
  CHECK(scene.settings.simulation.softening ==
        parse_quantity("400 pc", Dimension::Length, scene.snapshot.units));
  CHECK(Simulation(scene.snapshot, scene.settings.simulation).advance(1) == 1);
}

}  // namespace
}  // namespace orrery::test
