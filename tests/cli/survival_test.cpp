#include <fmt/format.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <csignal>
#include <thread>

#include "cli/program.hpp"
#include "core/random.hpp"

namespace orrery::test {
namespace {

constexpr std::string_view kSphere = "run plummer --n 300 --dt 0.003 --integrator leapfrog --device cpu";

void check_same_files(const Workplace& here, const Workplace& unbroken) {
  REQUIRE(here.files() == unbroken.files());
  for (const std::string& name : here.files()) {
    CAPTURE(name);
    if (name.ends_with(".hdf5")) {
      CHECK(same_bits(here.read(name), unbroken.read(name)));
    } else {
      CHECK(here.text(name) == unbroken.text(name));
    }
  }
}

size_t count_snapshots(const Workplace& here) {
  return std::ranges::count_if(here.files(), [](const std::string& name) { return name.starts_with("a_"); });
}

TEST_CASE("fifty kills lose no finished snapshot, and the result is the unbroken run's") {
  const std::string out = GENERATE("a.hdf5", "a.csv");
  const std::string options = fmt::format("{} --every 0.01 --resume --out {}", kSphere, out);
  const Workplace here;
  Random random(5);
  size_t finished = 0;
  for (int kill = 0; kill < 50; ++kill) {
    // It has no end, so that every kill lands; most land in a write.
    Program program(here, options + " --steps 1e9");
    if (kill % 5 > 0) program.wait_until_it_says("Running");
    while (kill % 5 > 2 && count_snapshots(here) == finished && !program.has_ended())
      std::this_thread::yield();
    std::this_thread::sleep_for(std::chrono::duration<double>(random.uniform(0, 0.008)));
    program.send(SIGKILL);
    const Outcome outcome = program.wait();
    CAPTURE(kill, outcome.err);
    REQUIRE(outcome.exit_code == -SIGKILL);
    REQUIRE_FALSE(outcome.says("not whole"));
    REQUIRE(count_snapshots(here) >= finished);
    finished = count_snapshots(here);
  }
  CHECK(finished >= 20);

  const std::string to_the_end =
      fmt::format("{} --until {}", options, 0.01 * static_cast<double>(finished + 2));
  const Workplace unbroken;
  CHECK(here.run(to_the_end).says("Resuming"));
  unbroken.run(to_the_end);
  check_same_files(here, unbroken);
}

TEST_CASE("a disk that fills up loses no finished snapshot") {
  const std::string out = GENERATE("a.hdf5", "a.csv");
  const std::string options = fmt::format("{} --every 0.02 --resume --out {}", kSphere, out);
  const Workplace here, unbroken;
  here.run(options + " --until 0.05");
  const std::vector<std::string> before = here.files();
  const Snapshot last = here.read(out);

  // Writes fail part of the way through, as they do on a full disk.
  const Outcome outcome = Program(here, options + " --until 0.1", {.largest_file = 8000}).wait();
  CAPTURE(outcome.err);
  CHECK(outcome.exit_code == 1);
  CHECK(outcome.says("cannot write"));
  CHECK(here.files() == before);
  CHECK(same_bits(here.read(out), last));

  here.run(options + " --until 0.1");
  unbroken.run(options + " --until 0.1");
  check_same_files(here, unbroken);
}

TEST_CASE("a signal leaves a checkpoint that goes on with the same bits") {
  const int signal = GENERATE(SIGINT, SIGTERM, SIGXCPU);
  const auto [out, checkpoint] = GENERATE(table<std::string, std::string>(
      {{"--out a.hdf5", "a.hdf5"}, {"--out a.csv", "a.checkpoint.hdf5"}, {"", "orrery.checkpoint-2.hdf5"}}));
  const Workplace here;
  here.write("orrery.checkpoint.hdf5", "from another run");
  Program program(here, fmt::format("{} --until 1e9 {}", kSphere, out));
  program.wait_until_it_says("Running");
  std::this_thread::sleep_for(std::chrono::milliseconds(10));
  program.send(signal);
  const Outcome outcome = program.wait();
  CAPTURE(outcome.err);
  CHECK(outcome.exit_code == 1);
  CHECK(outcome.says("saved in " + checkpoint));
  CHECK(here.files().size() == 2);
  CHECK(here.text("orrery.checkpoint.hdf5") == "from another run");

  const std::string until = fmt::format("--until {}", here.read(checkpoint).time + 0.01);
  here.run(fmt::format("{} {} --out whole.hdf5", kSphere, until));
  here.run(fmt::format("run {} {} --device cpu --out rest.hdf5", checkpoint, until));
  CHECK(same_bits(here.read("rest.hdf5"), here.read("whole.hdf5")));
  if (out.empty()) return;
  CHECK(here.run(fmt::format("{} {} {} --resume", kSphere, until, out)).says("Resuming from " + checkpoint));
  CHECK(same_bits(here.read(out.substr(6)), here.read("whole.hdf5")));
}

TEST_CASE("an overflow stops the run and keeps the last good state") {
  const Workplace here;
  here.write("runaway.csv", "name,mass,x,y,z,vx,vy,vz\nhare,1,0,0,0,1e150,0,0\n");
  const Outcome outcome = here.attempt(
      "run runaway.csv --units nbody --integrator leapfrog --dt 1e157 --steps 100 --out end.csv");
  CAPTURE(outcome.err);
  CHECK(outcome.exit_code == 1);
  CHECK(outcome.says("hare"));
  CHECK_FALSE(here.has("end.csv"));
  CHECK(here.read("end.checkpoint.hdf5").position[0].x > 1.6e308);
}

}  // namespace
}  // namespace orrery::test
