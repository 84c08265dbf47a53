#include <fmt/format.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <csignal>

#include "cli/program.hpp"
#include "driver/run/checkpoint_pace.hpp"
#include "driver/run/run.hpp"

namespace orrery::test {
namespace {

namespace fs = std::filesystem;
using Names = std::vector<std::string>;

std::string sphere(std::string_view options) {
  return fmt::format("run plummer --n 150 --integrator leapfrog --device cpu {}", options);
}

Source small_sphere(const std::string& integrator = "leapfrog") {
  return load_source("plummer", {{"n", "40"}, {"integrator", integrator}, {"device", "cpu"}});
}

TEST_CASE("checkpoints begin within half a minute, and then take a hundredth of the time") {
  CheckpointPace pace(1000);
  CHECK_FALSE(pace.is_due(1001));
  CHECK(pace.is_due(1015));
  pace.saved(1015);
  pace.cost(2);
  CHECK_FALSE(pace.is_due(1214));
  CHECK(pace.is_due(1216));
}

// Moves the clock on, and copies the folder as a kill would leave it once the checkpoint is there.
struct Killer final : RunListener {
  void advanced(const Simulation& simulation, double /*fraction*/) override {
    if (simulation.steps() > 5) seconds = 29;
    if (!here.has("a.checkpoint.hdf5") || control.stop_requested) return;
    CHECK(seconds == 29);
    for (const std::string& name : here.files()) {
      if (!name.starts_with('.')) fs::copy(here / name, killed / name);
    }
    control.stop_requested = true;
  }

  Workplace here, killed;
  WorkControl control;
  double seconds = 0;
};

TEST_CASE("a killed run leaves a checkpoint, which is not its output, and goes on with the same bits") {
  const std::string out = GENERATE("a.hdf5", "a.csv", "a.tipsy");
  Killer killer;
  CHECK_THROWS_AS(
      run_to_end(small_sphere(),
                 {.steps = 1'000'000'000, .out = killer.here / out, .clock = [&] { return killer.seconds; }},
                 killer.control, killer),
      Error);
  const Workplace& killed = killer.killed;
  CHECK_FALSE(killed.has(out));
  CHECK(killed.run("info a.checkpoint.hdf5").says("had not reached its end"));

  const Workplace unbroken;
  WorkControl control;
  RunListener silent;
  const double until = 1.5 * killed.read("a.checkpoint.hdf5").time;
  const RunResult rest =
      run_to_end(small_sphere(), {.until = until, .out = killed / out, .resume = true}, control, silent);
  run_to_end(small_sphere(), {.until = until, .out = unbroken / out}, control, silent);
  CHECK(rest.steps_taken < rest.steps);
  CHECK(same_bits(killed.read(out), unbroken.read(out)));
  CHECK(killed.files() == unbroken.files());
}

// Stops the work in the middle of steps and of outputs, ever less often so that the run does end.
struct Pauser final : RunListener {
  Pauser() {
    control.on_report = [this] {
      if (++reports > pauses * pauses * pauses) control.stop_requested = true;
    };
  }
  bool goes_on_after_stop() override {
    reports = 0;
    ++pauses;
    control.stop_requested = false;
    return true;
  }

  WorkControl control;
  std::atomic<int> reports = 0, pauses = 0;
};

TEST_CASE("checkpoints change neither the trajectory nor the series") {
  const std::string integrator = GENERATE("leapfrog", "hermite", "radau");
  const Workplace here, unbroken;
  Pauser pauser;
  WorkControl control;
  RunListener silent;
  double seconds = 0;
  run_to_end(small_sphere(integrator),
             {.until = 0.1, .every = 0.05, .out = here / "a.hdf5", .clock = [&] { return seconds += 1e6; }},
             pauser.control, pauser);
  run_to_end(small_sphere(integrator), {.until = 0.1, .every = 0.05, .out = unbroken / "a.hdf5"}, control,
             silent);
  CHECK(pauser.pauses > 1);
  CHECK(here.files() == unbroken.files());
  CHECK(same_bits(here.read("a.hdf5"), unbroken.read("a.hdf5")));
  CHECK(here.text("a.diagnostics.csv") == unbroken.text("a.diagnostics.csv"));
}

TEST_CASE("SIGUSR1 checkpoints a run, which keeps its output to itself until it is killed") {
  const Workplace here;
  Program program(here, sphere("--until 1e9 --out a.hdf5"));
  program.wait_until_it_says("Running");
  program.send(SIGUSR1);
  program.wait_until_it_says("The run goes on");
  CHECK(here.has("a.checkpoint.hdf5"));
  const std::string again = sphere("--steps 1 --out a.hdf5 --force");
  CHECK(here.attempt(again).says("another run is writing a.hdf5"));
  CHECK(here.attempt(sphere("--steps 1 --out a.csv --force")).says("another run is writing"));
  here.run(sphere("--steps 1 --out b.hdf5"));
  program.send(SIGKILL);
  CHECK(program.wait().exit_code == -SIGKILL);
  here.run(again);
  CHECK(here.files() == Names{"a.hdf5", "b.hdf5"});
}

TEST_CASE("a snapshot that cannot be written leaves no gap in the series") {
  struct Blocker final : RunListener {
    void started(const Simulation& /*simulation*/, double /*time*/) override {
      fs::create_directory(here / "a_0001.hdf5");
    }
    Workplace here;
  } blocker;
  const Workplace& here = blocker.here;
  WorkControl control;
  RunListener silent;
  const RunRequest request{.until = 1, .every = 0.25, .out = here / "a.hdf5", .resume = true};
  CHECK_THROWS_AS(run_to_end(small_sphere(), request, control, blocker), Error);
  fs::remove(here / "a_0001.hdf5");
  run_to_end(small_sphere(), request, control, silent);
  CHECK(here.read("a_0001.hdf5").time == 0.25);
  CHECK(here.table("a.diagnostics.csv").size() == 5);
}

TEST_CASE("a finished run is lengthened, whatever its format") {
  const std::string out = GENERATE("a.hdf5", "a.csv", "a.tipsy");
  const Workplace here;
  here.run(sphere("--dt 0.03 --until 0.1 --out " + out));
  CHECK(here.run(sphere("--dt 0.03 --until 0.2 --resume --out " + out)).says("Resuming from"));
  here.run(sphere("--dt 0.03 --until 0.2 --out whole_" + out));
  CHECK(same_bits(here.read(out), here.read("whole_" + out)));
}

TEST_CASE("once a result is taken away, its checkpoint gives way to the next run") {
  const std::string option = GENERATE("", "--resume");
  const Workplace here;
  here.run(sphere("--steps 1 --out a.csv"));
  fs::remove(here / "a.csv");
  here.run(sphere("--steps 1 --seed 2 --out a.csv " + option));
  CHECK(here.files() == Names{"a.checkpoint.hdf5", "a.csv"});
}

TEST_CASE("resuming refuses settings that were taken away, as it does those that were added") {
  const std::string option =
      GENERATE("--damping 0.1", "--softening 0.3", "--potential 'point(mass=1)'", "--every 0.5");
  const Workplace here;
  here.run(sphere("--steps 1 --out with.csv " + option));
  here.run(sphere("--steps 1 --out without.csv"));
  CHECK(here.attempt(sphere("--steps 2 --resume --out with.csv")).says("from another run"));
  CHECK(here.attempt(sphere("--steps 2 --resume --out without.csv " + option)).says("from another run"));
}

TEST_CASE("resuming refuses a run that had other settings on its way, or other directions at its start") {
  const Workplace here;
  here.run(sphere("--dt 0.03 --steps 2 --damping 1 --out damped.hdf5"));
  const std::string onward = "run damped.hdf5 --damping 0 --device cpu --out a.hdf5 --resume ";
  here.run(onward + "--steps 2");
  CHECK(here.run(onward + "--steps 3").says("Resuming from"));
  CHECK(here.attempt(sphere("--dt 0.03 --steps 9 --out a.hdf5 --resume"))
            .says("these settings since time 0.06"));

  const std::string pair = "run pair.csv --units nbody --device cpu --out b.hdf5 --resume --steps 2";
  here.write("pair.csv", "mass,x,y,z,vx,vy,vz\n1,0,0,0,0,0,0\n0,1,0,0,0,1,0\n");
  here.run(pair);
  here.write("pair.csv", "mass,x,y,z,vx,vy,vz\n1,0,0,0,0,0,0\n0,1,0,0,0,-1,0\n");
  CHECK(here.attempt(pair).says("other bodies"));
}

TEST_CASE("a forced run removes all of the run before, and nothing else") {
  const std::string type = GENERATE(".hdf5", ".csv", ".tipsy");
  const std::string every = GENERATE("", "--every 0.1");
  const Workplace here, clean;
  here.run(sphere("--dt 0.05 --damping 1 --until 0.4 --every 0.1 --out a" + type));
  for (const Workplace* place : {&here, &clean}) {
    fs::copy(here / ("a" + type), *place / ("a_2024" + type));
    for (const char* name : {"a_0001.png", "a.checkpoint-notes.hdf5", "a_b_0001.csv"})
      place->write(name, "the user's");
  }
  for (const Workplace* place : {&here, &clean})
    place->run(sphere(fmt::format("--dt 0.05 --until 0.1 {} --force --out a{}", every, type)));
  CHECK(here.files() == clean.files());
  CHECK(here.has("a_2024" + type));
  CHECK(here.text("a.checkpoint-notes.hdf5") == "the user's");
}

TEST_CASE("a forced run that is killed leaves no old result") {
  const Workplace here;
  here.run(sphere("--steps 1 --out a.csv"));
  CHECK(here.attempt(sphere("--steps 1 --out a.csv --force --solver none")).exit_code == 2);
  CHECK(here.has("a.csv"));
  Program program(here, sphere("--until 1e9 --out a.csv --force"));
  program.wait_until_it_says("Running");
  program.send(SIGKILL);
  program.wait();
  CHECK_FALSE(here.has("a.csv"));
}

TEST_CASE("a forced run from a snapshot of its own series keeps what led there") {
  const Workplace here;
  here.run(sphere("--dt 0.05 --until 0.4 --every 0.1 --out a.hdf5"));
  here.run("run a_0001.hdf5 --device cpu --damping 1 --until 0.2 --every 0.1 --out a.hdf5 --force");
  CHECK(here.files() == Names{"a.diagnostics.csv", "a.hdf5", "a_0000.hdf5", "a_0001.hdf5", "a_0002.hdf5"});
  CHECK(here.table("a.diagnostics.csv").size() == 3);
}

TEST_CASE("a series goes on from its own snapshot or result, in any format and at any interval") {
  const std::string type = GENERATE(".hdf5", ".csv", ".tipsy");
  const std::string source = GENERATE("a_0002", "a");
  const Workplace here;
  here.run(
      sphere(fmt::format("--dt 0.05 --until {} --every 0.1 --out a{}", source == "a" ? 0.2 : 0.4, type)));
  const std::string before = here.text("a_0001" + type) + here.text("a_0002" + type);
  const std::string onward = fmt::format("run {0}{1} --device cpu --force --out a{1} ", source, type);
  SECTION("with another interval") {
    here.run(onward + "--until 0.3 --every 0.05");
    CHECK(here.read("a_0003" + type).time == 0.25);
    CHECK(here.table("a.diagnostics.csv").size() == 5);
    if (source != "a") {
      CHECK(here.run(onward + "--until 0.35 --every 0.05 --resume").says("Resuming"));
      CHECK(here.read("a_0005" + type).time == 0.35);
    }
  }
  SECTION("with none") {
    here.run(onward + "--until 0.3");
    CHECK_FALSE(here.has("a_0003" + type));
    CHECK(here.table("a.diagnostics.csv").size() == 3);
  }
  CHECK((here.text("a_0001" + type) + here.text("a_0002" + type) == before));
  here.run(sphere("--steps 1 --force --out a" + type));
  CHECK(here.files().size() == (type == ".hdf5" ? 1 : 2));
}

TEST_CASE("a forced run leaves the user's numbered files, and never writes over its source") {
  const Workplace here;
  const std::string table = "mass,x,y,z,vx,vy,vz\n1,0,0,0,0,0,0\n0,1,0,0,0,1,0\n";
  for (const char* name : {"a_0000.csv", "a_0001.csv", "a_0002.csv", "a_0003.csv", "a.events.csv"})
    here.write(name, table);
  CHECK(here.attempt("run a_0001.csv --until 1 --every 0.5 --out a.csv --force").says("replace the source"));
  CHECK(here.run(sphere("--until 0.1 --every 0.1 --out a.csv --force")).says("'a_0002.csv', 'a_0003.csv'"));
  here.run(sphere("--steps 1 --out a.csv --force"));
  CHECK(here.files() == Names{"a.checkpoint.hdf5", "a.csv", "a.events.csv", "a_0002.csv", "a_0003.csv"});
  CHECK(here.text("a.events.csv") == table);
  here.write("b_0002.csv", table);
  here.run("run b_0002.csv --until 0.5 --every 0.5 --out b.csv");
  CHECK(here.attempt("run b_0002.csv --until 1 --every 0.5 --out b.csv --resume").says("replace the source"));
}

TEST_CASE("a forced run leaves other runs' results and converted copies, and names them") {
  const Workplace here;
  const bool are_copies = GENERATE(false, true);
  if (are_copies) here.run(sphere("--until 0.2 --every 0.1 --out a.hdf5"));
  for (int k = 0; k < 3; ++k) {
    here.run(are_copies ? fmt::format("convert a_000{0}.hdf5 a_000{0}.csv", k)
                        : sphere(fmt::format("--until 0.{} --out a_000{}.csv", k + 1, k)));
  }
  CHECK(here.run(sphere("--steps 1 --out a.csv --force")).says("'a_0000.csv', 'a_0001.csv'"));
  CHECK((here.has("a_0000.csv") && here.has("a_0001.csv") && here.has("a_0002.csv")));
  CHECK(here.has("a.diagnostics.csv") == are_copies);
  for (int k = 0; k < 2; ++k) here.run(sphere("--until 0.1 --every 0.1 --out a.csv --force"));
  CHECK(here.has("a_0002.csv"));
}

TEST_CASE("a resumed run is not mixed with the later snapshots of another") {
  const Workplace here;
  here.run(sphere("--until 0.2 --every 0.1 --out a.hdf5"));
  here.run("run a.hdf5 --device cpu --until 0.5 --every 0.1 --softening 0.2 --out a.hdf5 --force");
  const std::string resume = sphere("--until 0.3 --every 0.1 --out a.hdf5 --resume");
  if (GENERATE(false, true)) fs::remove(here / "a.hdf5");
  CHECK(here.attempt(resume).says("another run's snapshots"));
  CHECK(here.run(resume + " --force").says("Resuming"));
  CHECK(here.files() ==
        Names{"a.diagnostics.csv", "a.hdf5", "a_0000.hdf5", "a_0001.hdf5", "a_0002.hdf5", "a_0003.hdf5"});
  CHECK(here.table("a.diagnostics.csv").size() == 4);
}

TEST_CASE("another run's file under the output's name does not continue the series") {
  const std::string type = GENERATE(".hdf5", ".csv");
  const Workplace here;
  here.run(sphere("--until 0.2 --every 0.1 --out a" + type));
  here.run(sphere("--until 0.3 --seed 2 --out b" + type));
  fs::rename(here / ("b" + type), here / ("a" + type));
  here.run(fmt::format("run a{0} --device cpu --until 0.4 --every 0.1 --force --out a{0}", type));
  CHECK(here.table("a.diagnostics.csv").size() == 2);
}

TEST_CASE("a series that has lost its checkpoint is still replaced") {
  const std::string out = GENERATE("a.csv", "a.tipsy");
  const Workplace here;
  here.run(sphere("--until 0.3 --every 0.1 --out " + out));
  fs::remove(here / "a.checkpoint.hdf5");
  here.run(sphere("--steps 1 --force --out " + out));
  CHECK(here.files() == Names{"a.checkpoint.hdf5", out});
}

TEST_CASE("outputs that differ only in their format keep their logs apart") {
  const Workplace here;
  const auto series = [&](std::string_view options) {
    here.run(sphere(fmt::format("--dt 0.05 --every 0.1 {}", options)));
  };
  series("--until 0.2 --out a.hdf5");
  series("--until 0.1 --seed 2 --out a.csv --force");
  const std::string other = here.text("a.diagnostics.csv");
  series("--until 0.4 --out a.hdf5 --resume");
  series("--until 0.4 --out whole.hdf5");
  CHECK(here.text("a.csv.diagnostics.csv") == other);
  here.run(sphere("--steps 1 --out a.tipsy --force"));
  CHECK(here.text("a.diagnostics.csv") == here.text("whole.diagnostics.csv"));
}

TEST_CASE("resuming refuses a source whose labels were edited") {
  const std::string labels = GENERATE("B,7,0.5", "A,8,0.5", "A,7,0.25");
  const Workplace here;
  const std::string rows = "m,x,y,vx,vy,name,id,albedo\n1,0,0,0,0,Sun,1,0\n0,1,0,0,1,";
  const std::string command = "run pair.csv --device cpu --out b.hdf5 --resume --steps 2";
  here.write("pair.csv", rows + "A,7,0.5\n");
  here.run(command);
  here.write("pair.csv", rows + labels + "\n");
  CHECK(here.attempt(command).says("names or other columns"));
}

}  // namespace
}  // namespace orrery::test
