#include <catch2/catch_approx.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cmath>

#include "ui/user.hpp"

namespace orrery::test {
namespace {

using Catch::Approx;
using Catch::Matchers::ContainsSubstring;

Snapshot state_of(User& user) {
  return user.app().worker.ask("", [](Driver& driver) { return driver.simulation().snapshot(); }).get();
}

TEST_CASE("the transport bar plays, pauses, steps and starts again", "[sanitize]") {
  User user;
  const WorkerStatus& status = user.app().status();
  const Snapshot start = state_of(user);
  user.click("One step");
  user.until([&] { return status.steps == 1; });
  user.press(ImGuiKey_N);
  user.until([&] { return user.app().frame()->time == 2 * user.plan().dt; });

  user.click("Play or pause");
  user.until([&] { return status.steps > 5; });
  user.press(ImGuiKey_Space);
  CHECK_FALSE(status.playing);

  user.click("Start again");
  user.settle();
  CHECK(status.steps == 0);
  CHECK_FALSE(status.playing);
  CHECK(state_of(user).position == start.position);
}

TEST_CASE("the speed follows its keys and its slider") {
  User user;
  user.press(ImGuiKey_RightBracket);
  CHECK(user.app().speed == 2);
  user.click_at(user.point_of("Speed", {0.01F, 0.5F}));
  CHECK(user.app().speed == 1.0 / 64);
  user.drag(user.point_of("Speed"), user.point_of("Speed", {1.2F, 0.5F}));
  CHECK(std::isinf(user.app().speed));
}

TEST_CASE("the scene card changes the count and the seed") {
  User user;
  user.enter("n", "1e2");
  user.settle();
  CHECK(user.app().frame()->count == 100);
  user.click("n/double");
  user.settle();
  CHECK(user.app().frame()->count == 200);
  const Snapshot before = state_of(user);
  user.click("Next");
  user.settle();
  CHECK(user.app().source()->settings.source.seed == 2);
  CHECK(state_of(user).position != before.position);
}

TEST_CASE("physics changes mid-run, keeps the bodies, and survives a restart") {
  User user;
  user.press(ImGuiKey_N);
  user.until([&] { return user.app().status().steps == 1; });
  const Snapshot before = state_of(user);
  const double dt = user.plan().dt;

  user.open_card("Physics");
  user.click("dt/halve");
  user.enter("softening", "0.25");
  user.click("damping/double");
  user.choose("precision", "single");
  user.settle();
  user.choose("solver", "reference");
  user.settle();
  CHECK(user.plan().dt == dt / 2);
  CHECK(user.plan().softening == 0.25);
  CHECK(user.plan().settings.damping > 0);
  CHECK(user.plan().solver_name() == "reference");
  CHECK(user.plan().solver_options.precision == Precision::Double);
  CHECK(state_of(user).position == before.position);

  user.press(ImGuiKey_R);
  user.settle();
  CHECK(user.app().status().steps == 0);
  CHECK(user.plan().softening == 0.25);
  user.enter("softening", "");
  user.settle();
  CHECK_FALSE(user.plan().settings.softening);
}

TEST_CASE("a value with a unit is understood") {
  User user("collision", {{"n", "300"}});
  user.open_card("Physics");
  user.enter("softening", "250 pc");
  user.settle();
  CHECK(user.plan().softening == Approx(0.25));
}

TEST_CASE("a bad value shows a message and keeps the run") {
  User user;
  const double dt = user.plan().dt;
  user.enter("n", "1e9");
  user.settle();
  CHECK_THAT(user.notice(), ContainsSubstring("memory"));
  user.open_card("Physics");
  user.enter("dt", "-1");
  user.settle();
  CHECK_THAT(user.notice(), ContainsSubstring("dt: must be above 0"));
  CHECK(user.plan().dt == dt);
  CHECK(user.app().frame()->count == 200);
}

TEST_CASE("typing in a field runs no command") {
  User user;
  user.click("seed");
  user.press(ImGuiKey_Space);
  user.press(ImGuiKey_H);
  CHECK_FALSE(user.app().status().playing);
  CHECK_FALSE(user.app().interface_hidden);
}

TEST_CASE("asking for a GPU that is not there says why") {
  if (!gpu_survey().gpus.empty()) SKIP("this machine has a GPU");
  User user;
  user.press(ImGuiKey_C);
  CHECK_THAT(user.notice(), ContainsSubstring(gpu_survey().why_none));
  CHECK_FALSE(user.plan().device.gpu);
}

TEST_CASE("GPU to CPU to GPU keeps the energy", "[gpu]") {
  require_gpu();
  User user("collision", {{"n", "8192"}, {"solver", "direct"}});
  user.paints = true;
  user.open_card("Physics");
  const auto energy = [&] {
    return user.app().worker.ask("", [](Driver& s) { return s.simulation().diagnostics().energy(); }).get();
  };
  for (const char* device : {"cpu", "gpu:0"}) {
    const int64_t steps = user.app().status().steps;
    user.press(ImGuiKey_Space);
    user.until([&] { return user.app().status().steps > steps + 3; });
    user.press(ImGuiKey_Space);
    const double before = energy();
    user.choose("device", device);
    user.until([&] { return user.app().frame()->device == parse_device(device).gpu.value_or(Frame::kHost); });
    CHECK(energy() == Approx(before).epsilon(1e-6));
  }
  CHECK(user.app().renderer.path().interop);
  user.open_card("Devices");
  user.choose("hand_over", "copy");
  user.press(ImGuiKey_N);
  user.until([&] { return !user.app().renderer.path().interop; });
}

TEST_CASE("the gallery opens a scene, which plays") {
  User user;
  user.click("All scenes");
  user.click("Scene/cold-collapse");
  user.settle();
  CHECK(user.app().source()->scene->name == "cold-collapse");
  CHECK(user.app().status().playing);
  CHECK_FALSE(user.sees("Scene/cold-collapse"));
}

TEST_CASE("a scene is sized to the device") {
  const SceneInfo& opening = scene_table().front();
  const GpuProperties h100{
      .multiprocessors = 132, .cores = 16896, .clock_mhz = 1980, .memory_bytes = 80ULL << 30};
  const GpuProperties laptop{
      .multiprocessors = 16, .cores = 2048, .clock_mhz = 1500, .memory_bytes = 4ULL << 30};
  CHECK(ui::fitting_count(opening, &h100, 16, kMaxBodies) == 1 << 22);
  CHECK(ui::fitting_count(opening, &laptop, 8, kMaxBodies) == 1 << 18);
  CHECK(ui::fitting_count(opening, &h100, 16, 1000) == 1000);
  CHECK(ui::fitting_count(opening, nullptr, 2, kMaxBodies) <
        ui::fitting_count(opening, nullptr, 16, kMaxBodies));
}

}  // namespace
}  // namespace orrery::test
