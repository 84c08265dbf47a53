#include <fmt/format.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "cli/program.hpp"
#include "driver/run/run.hpp"
#include "driver/run/schedule.hpp"
#include "io/formats.hpp"
#include "sim/state/checkpoint.hpp"

namespace orrery::test {
namespace {

constexpr std::string_view kSphere = "run plummer --n 150 --integrator leapfrog --device cpu";

std::string sphere(std::string_view options) { return fmt::format("{} {}", kSphere, options); }

// Within this process, since each new one takes half a second to start a GPU.
void check_restart(SettingsText settings, const std::string& device) {
  CAPTURE(settings, device);
  const Workplace here;
  WorkControl control;
  RunListener silent;
  settings.insert({{"n", "300"}, {"device", device}});
  const Source start = load_source("plummer", settings);
  const double end = run_to_end(start, {.steps = 6, .out = here / "whole.hdf5"}, control, silent).time;
  run_to_end(start, {.until = 0.37 * end, .out = here / "between.hdf5"}, control, silent);
  run_to_end(load_source(here / "between.hdf5", {{"device", device}}),
             {.until = end, .out = here / "rest.hdf5"}, control, silent);
  CHECK(same_bits(here.read("rest.hdf5"), here.read("whole.hdf5")));
}

TEST_CASE("every solver and integrator restarts with the same bits", "[gpu]") {
  const std::string device = each_device();
  for (const SolverInfo& solver : solver_table()) {
    if (!solver.runs_on(parse_device(device))) continue;
    check_restart({{"integrator", "leapfrog"}, {"solver", std::string(solver.name)}}, device);
  }
  for (const IntegratorInfo& integrator : integrator_table()) {
    check_restart({{"integrator", std::string(integrator.name)}}, device);
  }
}

TEST_CASE("steps count from a checkpoint, which needs no options") {
  const std::string scene =
      GENERATE("plummer --n 150 --dt 0.01 --damping 0.1", "collision --n 400", "figure-eight");
  const Workplace here;
  const auto whole = here.json("run " + scene + " --steps 20 --out whole.hdf5");
  here.run("run " + scene + " --steps 10 --out half.hdf5");
  const auto rest = here.json("run half.hdf5 --steps 10 --out rest.hdf5");
  CHECK(same_bits(here.read("rest.hdf5"), here.read("whole.hdf5")));
  CHECK(rest["steps"] == 10);
  CHECK(rest["total_steps"] == 20);
  CHECK(rest["energy_error"] == whole["energy_error"]);
  CHECK(here.attempt("run whole.hdf5 --until 0").says("already past"));
}

TEST_CASE("another integrator does not inherit a checkpoint's step and accuracy") {
  const Workplace here;
  here.run("run planets --until 1 --out radau.hdf5");
  const Outcome outcome =
      here.run("run radau.hdf5 --until 20 --integrator hermite --out hermite.hdf5 --json");
  CHECK(outcome.says("from time 1 yr"));
  CHECK(nlohmann::json::parse(outcome.out)["energy_error"] < 1e-8);
  here.run("convert hermite.hdf5 same_bodies.csv");
  CHECK(here.json("run hermite.hdf5 --steps 1 --integrator leapfrog")["dt"] ==
        here.json("run same_bodies.csv --steps 1 --integrator leapfrog --softening 0")["dt"]);
}

TEST_CASE("under other forces, a checkpoint's automatic step is chosen again and a given one stays") {
  const std::string change =
      GENERATE("--softening 0.005", "--damping 50", "--potential 'plummer(mass=100,radius=0.3)'");
  const Workplace here;
  here.run("run hernquist --n 300 --steps 2 --out first.hdf5");
  const double dt = here.json("run first.hdf5 --steps 2 --out second.hdf5")["dt"];
  CHECK(here.json("run second.hdf5 --steps 1 " + change)["dt"] < dt / 2);
  CHECK(here.json("run second.hdf5 --steps 1 --softening 0")["integrator"] == "hermite");
  here.run("run hernquist --n 300 --steps 2 --dt 0.03 --out given.hdf5");
  CHECK(here.json("run given.hdf5 --steps 1 " + change)["dt"] == 0.03);
}

TEST_CASE("a stored solver or precision gives way to what is asked for") {
  const Workplace here;
  here.run("convert plummer a.hdf5 --n 150 --softening 0.1 --solver tiled --precision single");
  CHECK(here.json("run a.hdf5 --steps 1 --device cpu")["solver"] == "simd");
  CHECK(here.json("forces a.hdf5 --out f.csv --solver reference")["precision"] == "double");
}

TEST_CASE("a run on another device says that the bits may differ") {
  const Workplace here;
  here.run(sphere("--steps 2 --out a.hdf5"));
  CHECK_FALSE(here.run("run a.hdf5 --steps 1 --device cpu").says("may differ"));
  Snapshot checkpoint = here.read("a.hdf5");
  store_device_model(checkpoint.restart, "an abacus");
  write_snapshot(here / "a.hdf5", checkpoint, true);
  const Outcome outcome = here.run("run a.hdf5 --steps 1 --device cpu");
  CHECK(outcome.says("an abacus"));
  CHECK(outcome.says("may differ"));
}

TEST_CASE("snapshots fall exactly on their times and leave the trajectory alone") {
  const Workplace here;
  here.run(sphere("--dt 0.3 --until 17 --every 5 --out a.hdf5"));
  CHECK(here.files() == std::vector<std::string>{"a.diagnostics.csv", "a.hdf5", "a_0000.hdf5", "a_0001.hdf5",
                                                 "a_0002.hdf5", "a_0003.hdf5"});
  const auto log = here.table("a.diagnostics.csv");
  REQUIRE(log.size() == 5);
  for (int k = 0; k < 4; ++k) {
    CHECK(here.read(fmt::format("a_{:04}.hdf5", k)).time == 5 * k);
    CHECK(log[k][0] == 5 * k);
  }
  CHECK(log[4][0] == 17);
  here.run(sphere("--dt 0.3 --until 17 --out plain.hdf5"));
  CHECK(same_bits(here.read("a.hdf5"), here.read("plain.hdf5")));
}

TEST_CASE("the last snapshot is not lost to rounding") {
  const std::string end = GENERATE("--until 0.3", "--steps 6");
  const Workplace here;
  here.run(sphere("--dt 0.05 --every 0.1 --out a.csv " + end));
  CHECK(here.read("a_0003.csv").time == 0.3);
  CHECK_FALSE(here.has("a_0004.csv"));
  CHECK(here.table("a.diagnostics.csv").size() == 4);
}

TEST_CASE("a schedule starts with the bodies and goes on at multiples") {
  const Schedule late(0.278, 0.1);
  CHECK(late.time_of(0) == 0.278);
  CHECK(late.time_of(1) == 0.3);
  CHECK(late.first_at_or_after(0.31) == 2);
  CHECK(Schedule(0.3, 0.1).time_of(1) == 0.4);
  CHECK(Schedule(-1, 0.75).time_of(2) == 0);
  CHECK(Schedule(0, 1.0 / 3).time_of(3) == 1);
}

TEST_CASE("resuming lengthens a run, and repeating it changes nothing", "[sanitize]") {
  const std::string out = GENERATE("a.hdf5", "a.csv");
  const auto [first, second] = GENERATE(
      table<std::string, std::string>({{"--until 0.45", "--until 1"}, {"--steps 13", "--steps 30"}}));
  const std::string options = "--dt 0.03 --every 0.2 --resume --out " + out + " ";
  const Workplace unbroken, here;
  const auto whole = unbroken.json(sphere(options + second));
  here.run(sphere(options + first));
  for (int repeat = 0; repeat < 2; ++repeat) {
    const auto resumed = here.json(sphere(options + second));
    CHECK(resumed["steps"] == whole["steps"]);
    CHECK(resumed["snapshots"] < whole["snapshots"]);
    CHECK(same_bits(here.read(out), unbroken.read(out)));
    CHECK(here.files() == unbroken.files());
    CHECK(here.text("a.diagnostics.csv") == unbroken.text("a.diagnostics.csv"));
  }
}

TEST_CASE("resuming passes over a damaged snapshot") {
  const Workplace here;
  const std::string line = sphere("--dt 0.03 --until 1 --every 0.2 --out a.hdf5");
  here.run(line);
  const Snapshot whole = here.read("a.hdf5");
  std::filesystem::remove(here / "a.hdf5");
  std::filesystem::resize_file(here / "a_0005.hdf5", 3000);
  CHECK(here.run(line + " --resume").says("Resuming from a_0004.hdf5"));
  CHECK(same_bits(here.read("a.hdf5"), whole));
  CHECK(same_bits(here.read("a_0005.hdf5"), whole));
}

TEST_CASE("the files of another run are neither resumed nor replaced") {
  const Workplace here;
  here.run(sphere("--dt 0.03 --until 0.4 --every 0.2 --out a.hdf5"));
  std::filesystem::remove(here / "a.hdf5");
  const std::string last = here.text("a_0002.hdf5");
  for (const auto& [options, cause] :
       std::map<std::string, std::string>{{"--every 0.2 --resume --seed 2", "other bodies"},
                                          {"--every 0.2 --resume --dt 0.01", "dt is 0.03"},
                                          {"--every 0.1 --resume", "interval between snapshots was 0.2"},
                                          {"--every 0.2", "--force"}}) {
    const Outcome outcome = here.attempt(sphere("--until 1 --out a.hdf5 " + options));
    CAPTURE(options, outcome.err);
    CHECK(outcome.exit_code == 1);
    CHECK(outcome.says(cause));
  }
  CHECK(here.text("a_0002.hdf5") == last);
}

TEST_CASE("resuming a forced run ignores what is left of the run before") {
  const Workplace here;
  here.run(sphere("--dt 0.01 --softening 0.5 --until 0.8 --every 0.2 --out a.hdf5"));
  here.run(sphere("--dt 0.01 --until 0.3 --every 0.2 --out a.hdf5 --force"));
  here.run(sphere("--dt 0.01 --until 1 --every 0.2 --out a.hdf5 --resume"));
  here.run(sphere("--dt 0.01 --until 1 --out plain.hdf5"));
  CHECK(same_bits(here.read("a.hdf5"), here.read("plain.hdf5")));
}

}  // namespace
}  // namespace orrery::test
