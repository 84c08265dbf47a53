#include <catch2/catch_approx.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "io/formats.hpp"
#include "scenes/body_range.hpp"
#include "support/shapes.hpp"
#include "ui/user.hpp"

namespace orrery::test {
namespace {

using Catch::Approx;
using Catch::Matchers::ContainsSubstring;

Snapshot bodies_of(User& user) {
  user.settle();
  return user.app().worker.ask("", [](Driver& driver) { return driver.simulation().snapshot(); }).get();
}

ImVec2 screen_point(User& user, Vec3d place) {
  const auto point = user.app().camera.project(place, user.app().viewport).value();
  return {static_cast<float>(point.x), static_cast<float>(point.y)};
}

void select(User& user, size_t index) {
  user.click_at(screen_point(user, bodies_of(user).position[index]));
  user.until([&] { return user.sees("Body mass"); });
}

// One at a time, keeping each state.
std::vector<Snapshot> take_steps(User& user, int count) {
  std::vector<Snapshot> states;
  for (const int64_t first = user.app().status().steps; std::ssize(states) < count;) {
    user.press(ImGuiKey_N);
    user.until([&] { return user.app().status().steps > first + std::ssize(states); });
    states.push_back(bodies_of(user));
  }
  return states;
}

void arrive_at(User& user, int64_t step) {
  user.until([&] { return user.app().status().steps == step && !user.app().is_waiting(); });
}

TEST_CASE("the timeline and its keys bring back earlier steps, and a change there branches the run") {
  User user;
  const Snapshot start = bodies_of(user);
  const std::vector<Snapshot> states = take_steps(user, 10);

  user.drag(user.point_of("Timeline", {0.9F, 0.7F}), user.point_of("Timeline", {0.45F, 0.7F}));
  arrive_at(user, 4);
  CHECK((bodies_of(user).position == states[3].position));
  user.until([&] { return user.app().frame()->time == states[3].time; });
  user.press(ImGuiKey_LeftArrow);
  user.press(ImGuiKey_LeftArrow);
  arrive_at(user, 2);
  user.press(ImGuiMod_Shift | ImGuiKey_RightArrow);
  arrive_at(user, 10);
  CHECK((bodies_of(user).velocity == states[9].velocity));
  user.press(ImGuiMod_Shift | ImGuiKey_LeftArrow);
  arrive_at(user, 0);
  CHECK((bodies_of(user).position == start.position));
  user.press(ImGuiKey_RightArrow);
  arrive_at(user, 1);

  user.app().configure({{"damping", "1"}});
  user.settle();
  CHECK(user.app().rewind.timeline().end.steps == 1);
  CHECK((take_steps(user, 1)[0].velocity != states[1].velocity));
}

TEST_CASE("a run that was playing plays on after a scrub") {
  User user;
  user.press(ImGuiKey_Space);
  user.until([&] { return user.app().status().steps > 3; });
  user.click("Timeline");
  const int64_t end = user.app().rewind.timeline().end.steps;
  user.until([&] { return user.app().status().steps > end + 2; });
  CHECK(user.app().status().playing);
}

TEST_CASE("the memory for rewinding follows its slider") {
  User user;
  user.open_card("Edit");
  user.click_at(user.point_of("Memory", {0.01F, 0.5F}));
  user.settle();
  CHECK(user.app().rewind.timeline().budget == 16 << 20);
}

TEST_CASE("a clicked body can be followed, edited, deleted and brought back", "[sanitize]") {
  const float scale = GENERATE(1.0F, 2.0F);
  User user("planets", {}, {.framebuffer_scale = scale});
  const Snapshot start = bodies_of(user);
  select(user, 6);

  user.click("Follow");
  CHECK(user.app().view.follow == "7");
  user.until([&] { return norm(user.app().camera.target - start.position[6]) < 1e-6; });

  user.enter("Body mass", "0.01 Msun");
  CHECK(bodies_of(user).mass[6] == Approx(0.01));
  user.click("Position and velocity");
  user.enter("Velocity z", "1.5");
  CHECK(bodies_of(user).velocity[6] == Vec3d{start.velocity[6].x, start.velocity[6].y, 1.5});
  user.enter("Body mass", "-1");
  user.settle();
  CHECK_THAT(user.notice(), ContainsSubstring("negative mass"));

  user.press(ImGuiKey_Delete);
  CHECK(bodies_of(user).name[6] == "Uranus");
  user.until([&] { return !user.sees("Body mass"); });
  CHECK(user.app().view.follow == "none");

  for (int edit = 0; edit < 3; ++edit) {
    user.press(ImGuiMod_Ctrl | ImGuiKey_Z);
    user.settle();
  }
  CHECK(bodies_of(user).mass == start.mass);
  CHECK((bodies_of(user).velocity == start.velocity));
  user.until([&] { return user.sees("Body mass"); });
  user.press(ImGuiKey_Escape);
  CHECK(!user.sees("Body mass"));
}

TEST_CASE("a drag throws each projectile from where it began, towards where it ended") {
  User user("plummer", {{"n", "200"}, {"softening", "0.05"}});
  const auto [name, is_single] = GENERATE(table<std::string, bool>(
      {{"Star", true}, {"Black hole", true}, {"Cluster", false}, {"Galaxy", false}}));
  const double azimuth = user.app().camera.azimuth;
  user.open_card("Edit");
  user.click(name);
  const Vec3d from{0.5, 1, 0};
  user.drag(screen_point(user, from), screen_point(user, from - Vec3d{1, 0, 0}));

  Snapshot bodies = bodies_of(user);
  REQUIRE(bodies.size() > 200);
  CHECK((bodies.size() == 201) == is_single);
  const PointMass thrown = centre_of_mass({bodies, 200, bodies.size() - 200});
  CHECK(norm(thrown.position - from) < 0.05);
  CHECK(thrown.velocity.x / norm(thrown.velocity) < -0.99);
  CHECK(user.app().camera.azimuth == azimuth);

  user.click("Undo");
  CHECK(bodies_of(user).size() == 200);
}

TEST_CASE("a set-up with something thrown in is saved with its bodies") {
  User user;
  user.press(ImGuiKey_1);
  user.drag(user.middle(), user.middle() + ImVec2(40, 0));
  const Snapshot bodies = bodies_of(user);
  user.press(ImGuiMod_Ctrl | ImGuiKey_S);
  user.enter("File name", "thrown.toml");
  user.until([&] { return user.notice().starts_with("Saved"); });
  user.app().open({{(user.folder / "thrown.toml").string()}}, /*play=*/false);
  CHECK(bodies_of(user).size() == 201);
  CHECK((bodies_of(user).velocity == bodies.velocity));
}

TEST_CASE("Start again and Save scene keep the edits, whenever they were made") {
  User user;
  const Snapshot start = bodies_of(user);
  const int64_t step_of_throw = GENERATE(0, 2);
  take_steps(user, static_cast<int>(step_of_throw));
  user.press(ImGuiKey_1);
  user.drag(user.middle(), user.middle() + ImVec2(40, 0));
  const Snapshot thrown = bodies_of(user);
  const Snapshot later = take_steps(user, 2).back();

  user.press(ImGuiKey_R);
  arrive_at(user, 0);
  CHECK(bodies_of(user).position[0] == start.position[0]);
  CHECK(bodies_of(user).size() == (step_of_throw == 0 ? 201 : 200));
  CHECK((take_steps(user, static_cast<int>(step_of_throw) + 2).back().position == later.position));

  user.press(ImGuiMod_Ctrl | ImGuiKey_S);
  user.enter("File name", "thrown.toml");
  user.until([&] { return user.notice().starts_with("Saved"); });
  const Snapshot saved = load_source((user.folder / "thrown.toml").string()).snapshot;
  REQUIRE(saved.size() == 201);
  CHECK(saved.time == 0);
  CHECK(saved.position[0] == start.position[0]);
  CHECK(saved.velocity.back() == thrown.velocity.back());
}

TEST_CASE("Start again keeps the present physics beside an edit, and asks before it drops one") {
  User user;
  const bool has_memory = GENERATE(true, false);
  if (!has_memory) user.app().rewind.set_budget(0).get();
  user.press(ImGuiKey_1);
  user.drag(user.middle(), user.middle() + ImVec2(40, 0));
  user.settle();
  take_steps(user, 1);
  user.app().configure({{"damping", "1"}});
  user.settle();
  user.press(ImGuiKey_R);
  CHECK(bodies_of(user).size() == 201);
  if (!has_memory) {
    CHECK_THAT(user.notice(), ContainsSubstring("Save the bodies"));
    user.press(ImGuiKey_R);
    CHECK(bodies_of(user).size() == 200);
  }
  arrive_at(user, 0);
  CHECK(user.plan().settings.damping == 1);
}

TEST_CASE("the run waits while a path is previewed, and Escape calls the throw off") {
  User user;
  user.press(ImGuiKey_Space);
  user.press(ImGuiKey_2);
  user.move_to(user.middle());
  ImGui::GetIO().AddMouseButtonEvent(ImGuiMouseButton_Left, true);
  user.frames();
  user.move_to(user.middle() + ImVec2(60, 20));
  // The path is some hundreds of short lines, far more than all else that is drawn over the picture.
  user.until([&] { return ImGui::GetBackgroundDrawList()->VtxBuffer.Size > 1200; });
  CHECK(!user.app().status().playing);
  user.press(ImGuiKey_Escape);
  ImGui::GetIO().AddMouseButtonEvent(ImGuiMouseButton_Left, false);
  CHECK(bodies_of(user).size() == 200);
  CHECK(user.app().status().playing);
}

TEST_CASE("a folder of snapshots plays on the timeline, and can be simulated from any of them") {
  const ScratchFolder folder;
  std::vector<Snapshot> saved;
  for (int k = 0; k < 5; ++k) {
    saved.push_back(plummer_sphere(150, k));
    write_snapshot(folder / ("run_" + std::to_string(8 + k) + ".csv"), saved.back(), false);
  }
  User user(folder.path().string(), {{"integrator", "leapfrog"}});
  const FolderPlayer& player = user.app().rewind.folder();
  user.until([&] { return player.position().count == 5; });
  user.press(ImGuiKey_Space);
  user.until([&] { return player.position().index > 0; });
  user.press(ImGuiKey_Space);
  user.click_at(user.point_of("Timeline", {0.75F, 0.7F}));
  user.until([&] { return player.position().index == 3; });
  CHECK((bodies_of(user).position == saved[3].position));

  user.open_card("Edit");
  user.click("Simulate from this snapshot");
  user.settle();
  CHECK(take_steps(user, 1)[0].time > 0);
  user.press(ImGuiKey_LeftArrow);
  arrive_at(user, 0);
  CHECK((bodies_of(user).position == saved[3].position));
}

}  // namespace
}  // namespace orrery::test
