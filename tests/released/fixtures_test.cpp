// The files in 1.0.0, whose README says how they were made.

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators_range.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>

#include "cli/program.hpp"
#include "released/same_run.hpp"

namespace orrery::test {
namespace {

namespace fs = std::filesystem;
using Catch::Matchers::WithinAbs;
using Catch::Matchers::WithinRel;

// Without its saved state, leapfrog or hermite ends 1e-8 or more away. Radau, exact either way, takes other
// steps.
constexpr double kTolerance = 1e-11;

fs::path fixture(const std::string& name) { return fs::path(ORRERY_RELEASED) / "1.0.0" / name; }

nlohmann::json report(const std::string& name) { return nlohmann::json::parse(read_text(fixture(name))); }

// The files that have a report with this ending.
std::vector<std::string> files_with(std::string_view ending) {
  std::vector<std::string> names;
  for (const auto& entry : fs::directory_iterator(fixture(""))) {
    const std::string name = entry.path().filename();
    if (name.ends_with(ending)) names.push_back(name.substr(0, name.size() - ending.size()));
  }
  std::ranges::sort(names);
  return names;
}

void check_errors(const std::map<std::string, double>& found, const nlohmann::json& expected,
                  double leeway = 1e-3) {
  for (const auto& [key, error] : found) {
    CAPTURE(key);
    const double released = expected.at(key);
    CHECK_THAT(error, WithinRel(released, leeway) || WithinAbs(released, 1e-14));
  }
}

Health check_report(Simulation& simulation, const nlohmann::json& expected) {
  Health health = simulation.health(expected.at("time").get<double>());
  CHECK(simulation.size() == expected.at("bodies"));
  CHECK(simulation.steps() == expected.at("total_steps"));
  CHECK_THAT(health.now.energy(), WithinRel(expected.at("energy").get<double>(), kTolerance));
  check_errors({{"energy_error", health.energy_error}}, expected);
  // 1.0.0 measured the scales of these two again at each merger, so only their order of magnitude compares.
  const double leeway = simulation.plan().settings.merge ? 0.6 : 1e-3;
  check_errors(
      {{"momentum_error", health.momentum_error}, {"angular_momentum_error", health.angular_momentum_error}},
      expected, leeway);
  return health;
}

Snapshot masses_of(Snapshot bodies) {
  std::vector<uint32_t> rows;
  for (uint32_t i = 0; i < bodies.size(); ++i) {
    if (bodies.mass[i] > 0) rows.push_back(i);
  }
  keep_rows(bodies, rows);
  return bodies;
}

// 1.0.0 merged hermite's bodies up to a whole step before they touched. That moves them, but changes neither
// who merges nor the error that the run has gathered.
void check_later_mergers(Simulation& simulation, const Snapshot& found, const Snapshot& later,
                         const nlohmann::json& expected) {
  check_same_run(found, later, 1e-3);
  const Health health = simulation.health(later.time);
  CHECK(simulation.size() == expected.at("bodies"));
  CHECK(health.accurate == expected.at("accurate"));
  check_errors({{"energy_error", health.energy_error}}, expected, 0.05);
  check_errors(
      {{"momentum_error", health.momentum_error}, {"angular_momentum_error", health.angular_momentum_error}},
      expected, 0.6);
}

TEST_CASE("a checkpoint of 1.0.0 opens with its steps, energy, errors and verdict", "[sanitize]") {
  const std::string name = GENERATE(from_range(files_with(".hdf5.json"))) + ".hdf5";
  CAPTURE(name);
  const Source source = open_on_cpu(fixture(name));
  const nlohmann::json written = report(name + ".json");
  CHECK(source.snapshot.time == written.at("time"));
  Simulation simulation(source.snapshot, source.settings.simulation);
  CHECK(check_report(simulation, written).accurate == written.at("accurate"));
}

TEST_CASE("a file of 1.0.0 goes on to the state that 1.0.0 reached", "[sanitize]") {
  const std::string name = GENERATE(from_range(files_with(".later.json")));
  CAPTURE(name);
  const Source source = open_on_cpu(fixture(name));
  const Snapshot later = open_on_cpu(fixture(name + ".later.csv")).snapshot;
  Simulation simulation(source.snapshot, source.settings.simulation);
  simulation.health();
  simulation.advance(Simulation::kAnySteps, later.time);
  const nlohmann::json expected = report(name + ".later.json");
  const Snapshot found = simulation.snapshot(later.time);
  if (name == "hermite-mergers.hdf5") return check_later_mergers(simulation, found, later, expected);
  // 1.0.0's tracers were of fifth order, and the wider bound is their error.
  check_same_run(found, later, name == "swarm.hdf5" ? 5e-11 : kTolerance);
  if (name == "swarm.hdf5") check_same_run(masses_of(found), masses_of(later), kTolerance);
  // It judged by the energy alone, which hides what is wrong with these.
  const std::map<std::string, std::string> faults{{"milky-way.hdf5", "the softening changes the orbit"},
                                                  {"potential.hdf5", "the softening changes the orbit"},
                                                  {"scene.toml", "the steps are too long for the orbit"}};
  const Health health = check_report(simulation, expected);
  CHECK(health.accurate == (expected.at("accurate") && !faults.contains(name)));
  if (faults.contains(name)) CHECK(health.verdict.starts_with(faults.at(name)));
}

// The cases above read both sides with today's readers, so they would miss what all of those dropped.
TEST_CASE("each format of 1.0.0 keeps who the bodies are") {
  const std::string name = GENERATE("hermite-between.hdf5", "radau-whole.hdf5", "bodies.csv", "picture.png");
  CAPTURE(name);
  const Snapshot bodies = open_on_cpu(fixture(name)).snapshot;
  using enum Kind;
  CHECK(bodies.id == std::vector<uint64_t>{70, 3, 41, 8, 12, 5});
  CHECK(bodies.kind == std::vector{Asteroid, Asteroid, Star, Asteroid, Planet, Planet});
  CHECK(bodies.name == std::vector<std::string>{"Pebble", "", "Sun", "Comet", "Giant", "Home"});
  CHECK(bodies.mass == std::vector{0.0, 0.0, 1.0, 0.0, 0.001, 3e-6});
  CHECK(bodies.radius == std::vector{0.0, 0.0, 0.005, 1e-6, 0.0005, 4e-5});
  CHECK(bodies.units == parse_units("solar"));
}

TEST_CASE("a resumed run lengthens a series of 1.0.0") {
  const Workplace here;
  fs::copy(fixture("series"), here.path());
  fs::copy(fixture("start.csv"), here.path());
  // A run that was killed leaves only its numbered snapshots.
  const bool has_end = GENERATE(true, false);
  if (!has_end) fs::remove(here / "night.hdf5");
  const nlohmann::json found = here.json(
      "run start.csv --integrator hermite --damping 0.05 --every 0.3 --device cpu --out night.hdf5 --until "
      "1.3 "
      "--resume");

  const nlohmann::json expected = report("resumed.json");
  for (const char* key : {"total_steps", "snapshots", "accurate"}) CHECK(found.at(key) == expected.at(key));
  check_errors({{"energy_error", found.at("energy_error").get<double>()}}, expected);
  check_same_run(here.read("night.hdf5"), open_on_cpu(fixture("resumed.csv")).snapshot, kTolerance);
  // A run that started again would have written these anew.
  for (const char* old : {"night_0000.hdf5", "night_0001.hdf5"})
    CHECK((here.text(old) == read_text(fixture("series") / old)));

  fs::copy(fixture("resumed.diagnostics.csv"), here.path());
  const auto log = here.table("night.diagnostics.csv");
  const auto expected_log = here.table("resumed.diagnostics.csv");
  REQUIRE(log.size() == expected_log.size());
  for (size_t row = 0; row < log.size(); ++row) {
    for (size_t column = 0; column < expected_log[row].size(); ++column) {
      CAPTURE(row, column);
      CHECK_THAT(log[row].at(column), WithinAbs(expected_log[row][column], kTolerance));
    }
  }
}

}  // namespace
}  // namespace orrery::test
