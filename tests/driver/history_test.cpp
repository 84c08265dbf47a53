#include "driver/history/history.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "core/random.hpp"
#include "driver/history/folder_player.hpp"
#include "driver/worker/worker.hpp"
#include "io/formats.hpp"
#include "support/environment.hpp"
#include "support/shapes.hpp"

namespace orrery {
namespace {

using Catch::Matchers::ContainsSubstring;

constexpr size_t kRoomy = size_t{1} << 30;

Clock at_step(int64_t steps) { return {Simulation::kNever, steps}; }

bool same_bodies(const Snapshot& a, const Snapshot& b) {
  return a.time == b.time && a.id == b.id && a.mass == b.mass && a.position == b.position &&
         a.velocity == b.velocity;
}

AddBodies one_star(Vec3d position = {2, 0, 0}) {
  auto star = std::make_shared<Snapshot>();
  star->add(0.2, position, {0, 0.5, 0});
  return {star};
}

// Drives a History as the worker does, and keeps every state as it was left, by step.
struct Run {
  Run(size_t count, const SimulationSettings& settings, size_t budget = kRoomy)
      : driver(Simulation(test::plummer_sphere(count), settings)), history(budget, 0) {
    history.loaded(driver);
    note();
  }

  int64_t steps() const { return driver.steps(); }
  Snapshot state() { return driver.simulation().snapshot(); }

  void note() {
    seen.resize(steps());
    seen.push_back(state());
  }

  void step() {
    driver.step(std::min<int64_t>(1, history.before_steps(driver)));
    history.stepped(driver);
  }

  void play(int count) {
    for (int k = 0; k < count; ++k) {
      step();
      note();
    }
  }

  template <class Change>
  void configure(const Change& change) {
    SimulationSettings settings = driver.plan().settings;
    change(settings);
    driver.configure(settings);
    history.changed(driver);
    note();
  }

  void edit(BodyEdit edit) {
    history.edit(driver, std::move(edit), "the edit");
    note();
  }

  bool finds_again(int64_t step) {
    history.seek(driver, at_step(step));
    return steps() == step && same_bodies(state(), seen.at(step));
  }

  Driver driver;
  History history;
  std::vector<Snapshot> seen;
};

TEST_CASE("every earlier step comes back with the same bits, through changes and edits", "[gpu]") {
  const std::string device = test::each_device();
  const size_t budget = GENERATE(size_t{70'000}, size_t{200'000}, kRoomy);
  Run run(300, {.device = device}, budget);
  run.play(5);
  run.configure([](SimulationSettings& settings) { settings.dt = 0.013; });
  run.play(4);
  run.configure([](SimulationSettings& settings) { settings.device = "cpu", settings.precision = "double"; });
  run.edit(RemoveBody{BodyHandle::of(run.state(), 7)});
  run.play(3);
  run.driver.show(run.driver.simulation().time() + 0.004);
  run.edit(one_star());
  run.configure([&](SimulationSettings& settings) { settings.device = device, settings.damping = 0.3; });
  run.play(6);
  run.edit(SetBody{.body = BodyHandle::of(run.state(), 20), .mass = 0.1});
  run.play(4);
  CHECK(run.history.timeline().bytes <= budget);
  CHECK(run.history.timeline().marks.size() == 6);

  Random random(3);
  for (int jump = 0; jump < 30; ++jump) {
    const auto step = static_cast<int64_t>(random.bits() % run.seen.size());
    CAPTURE(budget, step);
    CHECK(run.finds_again(step));
  }

  // Playing on from the past meets the same changes, and leaves the timeline whole.
  CHECK(run.finds_again(0));
  while (run.steps() < 22) {
    run.step();
    CHECK(same_bodies(run.state(), run.seen[run.steps()]));
  }
}

TEST_CASE("rewinding is exact for every integrator, and across a switch between them", "[sanitize]") {
  for (const IntegratorInfo& integrator : integrator_table()) {
    CAPTURE(integrator.name);
    Run run(12, {.device = "cpu", .integrator = std::string(integrator.name)}, 40'000);
    run.play(12);
    run.configure([](SimulationSettings& settings) { settings.softening = 0.01; });
    run.play(12);
    run.configure([](SimulationSettings& settings) { settings.integrator = "leapfrog", settings.dt = 0.01; });
    run.play(12);
    for (const int64_t step : {30, 3, 17, 12, 36, 24, 23}) CHECK(run.finds_again(step));
  }
}

TEST_CASE("rewinding is exact through mergers") {
  Run run(300, {.device = "cpu", .merge = true, .merge_radius = 0.04});
  run.play(20);
  run.edit(one_star());
  run.play(20);
  REQUIRE(run.seen[19].size() < run.seen[1].size());
  for (const int64_t step : {40, 10, 0}) {
    CHECK(run.finds_again(step));
    while (run.steps() < 40) run.step();
    CHECK(same_bodies(run.state(), run.seen[40]));
  }
}

TEST_CASE("a time is found as the last step before it, and a long replay can be cut into pieces") {
  Run run(50, {.device = "cpu", .integrator = "leapfrog", .dt = 0.125}, 9'000);
  run.play(40);
  run.history.seek(run.driver, {1.3, Simulation::kAnySteps});
  CHECK(run.driver.simulation().time() == 1.25);
  run.history.seek(run.driver, {-5, Simulation::kAnySteps});
  CHECK(run.steps() == 0);
  int calls = 1;
  while (!run.history.seek(run.driver, at_step(39), 0)) ++calls;
  CHECK(calls > 2);
  CHECK(same_bodies(run.state(), run.seen[39]));
  run.history.seek(run.driver, at_step(1000));
  CHECK(run.steps() == 40);
}

TEST_CASE("a change in the past starts a branch, and undo brings the old one back", "[sanitize]") {
  Run run(150, {.device = "cpu"});
  run.play(10);
  run.edit(one_star());
  run.play(10);
  const std::vector<Snapshot> trunk = run.seen;

  REQUIRE(run.finds_again(4));
  CHECK(run.history.timeline().undo.empty());
  run.edit(one_star({0, 1, 0}));
  CHECK(run.history.timeline().end.steps == 4);
  run.play(9);
  CHECK(run.state().size() == 151);
  CHECK(run.finds_again(11));
  CHECK(!same_bodies(run.state(), trunk[11]));

  CHECK(run.history.timeline().undo == "the edit");
  run.history.seek(run.driver, run.history.undo(run.driver).value());
  CHECK(same_bodies(run.state(), trunk[4]));
  CHECK(run.history.timeline().end.steps == 20);
  run.seen = trunk;
  for (const int64_t step : {20, 11, 5}) CHECK(run.finds_again(step));
}

TEST_CASE("an edit that is refused changes nothing") {
  Run run(1, {.device = "cpu", .integrator = "leapfrog", .dt = 1});
  run.play(2);
  CHECK_THROWS_WITH(run.edit(RemoveBody{BodyHandle::of(run.state(), 0)}), ContainsSubstring("last body"));
  CHECK_THROWS_WITH(run.edit(SetBody{.body = BodyHandle::of(run.state(), 0), .mass = -1}),
                    ContainsSubstring("negative"));
  CHECK_THROWS_WITH(run.edit(SetBody{.body = {0, 99}, .mass = 1}), ContainsSubstring("not there"));
  CHECK(run.history.timeline().marks.empty());
  CHECK(same_bodies(run.state(), run.seen[2]));
}

TEST_CASE("with too small a budget the run goes on, and says that it cannot rewind") {
  Run run(200, {.device = "cpu"}, 1000);
  run.play(3);
  run.edit(one_star());
  CHECK(!run.history.timeline().can_rewind);
  CHECK(run.history.timeline().bytes == 0);
  CHECK_THROWS_WITH(run.history.seek(run.driver, at_step(0)), ContainsSubstring("do not fit"));
  run.history.set_budget(run.driver, kRoomy);
  run.play(3);
  CHECK(run.history.timeline().start.steps == 3);
  CHECK(run.finds_again(4));
}

TEST_CASE("a worker that plays on from the past replays its changes") {
  const auto history = std::make_shared<History>();
  Worker worker;
  worker.observe(history);
  worker.load("", [] { return Simulation(test::plummer_sphere(120), {.device = "cpu", .dt = 0.01}); }).get();
  const auto play_to = [&](int64_t steps) {
    worker.play();
    while (worker.status().steps < steps) std::this_thread::yield();
    worker.pause();
    return worker.ask("", [](Driver& driver) { return driver.steps(); }).get();
  };
  const auto state_at = [&](int64_t steps) {
    return worker
        .change("", [&](Driver& s) { return history->seek(s, at_step(steps)), s.simulation().snapshot(); })
        .get();
  };
  const int64_t first = play_to(20);
  worker.configure({{"dt", "0.003"}}).get();
  const int64_t last = play_to(first + 20);
  const Snapshot expected = state_at(last);

  state_at(0);
  CHECK(worker.status().setup->plan.dt == 0.01);
  const int64_t further = play_to(last);
  CHECK(worker.status().setup->plan.dt == 0.003);
  const Snapshot played = state_at(further);
  Simulation direct(expected, worker.status().setup->plan.settings);
  direct.advance(further - last);
  CHECK(same_bodies(played, direct.snapshot()));
}

TEST_CASE("the snapshots of a folder are found in the order of their numbers") {
  const test::ScratchFolder folder;
  const auto names_in = [&](std::initializer_list<const char*> files) {
    const std::filesystem::path inner = folder / *files.begin();
    std::filesystem::create_directory(inner);
    for (const char* name : files) folder.write(inner / name, "");
    std::string names;
    for (const auto& path : snapshot_series(inner)) names += path.filename().string() + " ";
    return names;
  };
  CHECK(names_in({"m31_10.hdf5", "m31_9.hdf5", "m31_log.csv", "final.hdf5", ".m31_11.hdf5"}) ==
        "m31_9.hdf5 m31_10.hdf5 ");
  CHECK(names_in({"snap_001.0", "snap_001.1", "snap_001.2", "snap_000.0"}) == "snap_000.0 snap_001.0 ");
  CHECK(names_in({"run.00200", "run.00100", "1.png", "2.png", "3.png"}) == "run.00100 run.00200 ");
  CHECK_THROWS_WITH(names_in({"notes.txt", "a.hdf5"}), ContainsSubstring("no numbered snapshots"));
}

TEST_CASE("a folder plays its snapshots, until a change sets the one on show in motion", "[sanitize]") {
  const test::ScratchFolder folder;
  std::vector<Snapshot> saved;
  for (int k = 0; k < 3; ++k) {
    saved.push_back(test::plummer_sphere(20, k));
    write_snapshot(folder / ("s" + std::to_string(k) + ".csv"), saved.back(), false);
  }
  const auto history = std::make_shared<History>();
  const auto player = std::make_shared<FolderPlayer>(history);
  player->set_rate(1000);
  Worker worker;
  worker.observe(player);
  worker.observe(history);
  worker.load("", [&] { return Simulation(saved[0], {}); }).get();
  worker.change("", [&](Driver& driver) { player->open(driver, snapshot_series(folder.path()), {}); }).get();
  const auto positions = [&] {
    return worker.ask("", [](Driver& s) { return s.simulation().snapshot().position; }).get();
  };
  for (const size_t next : {1, 2, 0, 1}) {
    worker.step();
    while (player->position().index != next) std::this_thread::yield();
    CHECK((positions() == saved[next].position));
  }

  worker.configure({{"damping", "0.1"}}).get();
  CHECK(player->position().count == 0);
  worker.step();
  while (worker.status().steps == 0) std::this_thread::yield();
  CHECK((positions() != saved[1].position));
  worker.change("", [&](Driver& driver) { history->seek(driver, at_step(0)); }).get();
  CHECK((positions() == saved[1].position));
}

}  // namespace
}  // namespace orrery
