#include "driver/worker/worker.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cmath>

#include "support/environment.hpp"
#include "support/shapes.hpp"

namespace orrery {
namespace {

using Catch::Matchers::ContainsSubstring;

template <class Condition>
bool eventually(const Condition& condition) {
  for (int tries = 0; tries < 60'000; ++tries) {
    if (condition()) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return false;
}

Simulation sphere(size_t count, const std::string& device = "cpu") {
  return {test::plummer_sphere(count),
          {.device = device, .integrator = "leapfrog", .dt = 0.125, .softening = 0.1}};
}

std::shared_ptr<const Frame> next_frame(Worker& worker) {
  std::shared_ptr<const Frame> frame;
  REQUIRE(eventually([&] { return (frame = worker.take_frame()) != nullptr; }));
  return frame;
}

Snapshot state_of(Worker& worker) {
  return worker.ask("", [](Driver& driver) { return driver.simulation().snapshot(); }).get();
}

// Says when it has started, and ends only by being interrupted.
[[noreturn]] void work_for_ever(Driver& driver, std::atomic<bool>& started) {
  for (started = true;; std::this_thread::yield()) driver.control()->report(0.5);
}

TEST_CASE("playback speed never changes the trajectory", "[gpu]") {
  const std::string device = test::each_device();
  const double pace = GENERATE(3.0, 300.0, Simulation::kNever);
  Worker worker;
  worker.load("", [&] { return sphere(50, device); }).get();
  worker.set_playback({.pace = pace});
  worker.play();
  while (next_frame(worker)->time < 0.5) continue;
  worker.pause();
  const auto [played, steps] =
      worker.ask("", [](Driver& s) { return std::pair(s.simulation().snapshot(), s.simulation().steps()); })
          .get();

  Simulation direct = sphere(50, device);
  direct.advance(steps);
  CHECK(steps >= 4);
  CHECK(direct.snapshot().position == played.position);
}

TEST_CASE("slow playback shows moments between steps") {
  Worker worker;
  worker.load("", [] { return sphere(3); }).get();
  CHECK(next_frame(worker)->time == 0);
  worker.set_playback({.pace = 1e-4});
  worker.play();
  const double first = next_frame(worker)->time;
  CHECK(first > 0);
  CHECK(next_frame(worker)->time > first);
  CHECK(worker.status().steps == 0);
}

TEST_CASE("a frame interval gives evenly spaced frames") {
  const double interval = GENERATE(0.05, 0.25, 3.3);
  Worker worker;
  worker.load("", [] { return sphere(20); }).get();
  worker.set_playback({.frame_interval = interval});
  worker.play();
  for (int k = 0; k < 8; ++k) CHECK(std::abs(next_frame(worker)->time - k * interval) < 1e-9);
}

TEST_CASE("a single step is one step", "[sanitize]") {
  Worker worker;
  worker.load("", [] { return sphere(20); }).get();
  worker.step();
  worker.step();
  REQUIRE(eventually([&] { return worker.status().steps == 2; }));
  CHECK(state_of(worker).time == 0.25);
  CHECK_FALSE(worker.status().playing);
}

TEST_CASE("a failed load or change keeps the running simulation", "[sanitize]") {
  Worker worker;
  CHECK_THROWS_WITH(state_of(worker), ContainsSubstring("no scene"));
  worker.load("", [] { return sphere(20); }).get();
  CHECK_THROWS_WITH(worker.load("", []() -> Simulation { throw Error("cut off"); }).get(), "cut off");
  CHECK_THROWS_WITH(worker.configure({{"softning", "1"}}).get(), ContainsSubstring("softening"));
  CHECK(state_of(worker).size() == 20);
  CHECK(worker.status().loads == 1);
}

TEST_CASE("a change interrupts a question, which then starts again") {
  Worker worker;
  worker.load("", [] { return sphere(20); }).get();
  std::atomic<bool> started = false;
  auto answer = worker.ask("Thinking", [&](Driver& driver) {
    if (!started) work_for_ever(driver, started);
    return driver.plan().dt;
  });
  REQUIRE(eventually([&] { return started.load(); }));
  CHECK(worker.status().activity == "Thinking");
  worker.configure({{"dt", "0.5"}}).get();
  CHECK(worker.status().setup->plan.dt == 0.5);
  CHECK(answer.get() == 0.5);
}

TEST_CASE("a question can be cancelled", "[sanitize]") {
  Worker worker;
  worker.load("", [] { return sphere(20); }).get();
  std::atomic<bool> started = false;
  auto answer = worker.ask("Thinking", [&](Driver& driver) { work_for_ever(driver, started); });
  REQUIRE(eventually([&] { return started.load(); }));
  worker.cancel_questions();
  CHECK_THROWS_AS(answer.get(), Cancelled);
}

TEST_CASE("a change does not wait for a long force evaluation") {
  Worker worker;
  const auto slow = [] {
    return Simulation(test::plummer_sphere(200'000), {.device = "cpu", .solver = "reference"});
  };
  worker.load("", slow).get();
  worker.play();
  REQUIRE(eventually([&] { return worker.status().fraction_done > 0; }));
  worker.change("", [](Driver& driver) { driver.replace(sphere(7)); }).get();
  CHECK(worker.status().count == 7);
  CHECK(eventually([&] { return worker.status().steps > 0; }));
}

TEST_CASE("an overflow pauses the run with a message") {
  Snapshot runaway = test::plummer_sphere(2);
  runaway.velocity[1].x = 1e150;
  Worker worker;
  worker
      .load("", [&] { return Simulation(runaway, {.device = "cpu", .integrator = "leapfrog", .dt = 1e200}); })
      .get();
  worker.play();
  std::optional<std::string> error;
  REQUIRE(eventually([&] { return (error = worker.take_error()).has_value(); }));
  CHECK_THAT(*error, ContainsSubstring("overflowed"));
  CHECK_FALSE(worker.status().playing);
  CHECK(state_of(worker).position == runaway.position);
}

}  // namespace
}  // namespace orrery
