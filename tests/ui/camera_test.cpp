#include <catch2/catch_approx.hpp>
#include <numeric>

#include "ui/user.hpp"

namespace orrery::test {
namespace {

using Catch::Approx;

// Of the middle third of the window, which no card covers.
double brightness(User& user) {
  const Image image = user.screen();
  double sum = 0;
  for (int y = image.height / 3; y < 2 * image.height / 3; ++y) {
    const auto row = image.pixels.begin() + 3 * y * image.width;
    sum = std::accumulate(row + 3 * (image.width * 2 / 5), row + 3 * (image.width * 3 / 5), sum);
  }
  return sum;
}

TEST_CASE("the mouse orbits, pans and zooms, and Home undoes it all") {
  User user;
  const Camera& camera = user.app().camera;
  const Camera start = camera;
  const Vec3d front = (start.eye() + start.target) / 2;

  user.drag(user.middle(), user.middle() + ImVec2(30, 20));
  CHECK(camera.target == start.target);
  // What is in front moves with the mouse.
  CHECK(camera.project(front, user.app().viewport)->x > user.middle().x + 10);
  CHECK(camera.project(front, user.app().viewport)->y > user.middle().y + 10);

  user.drag(user.middle(), user.middle() + ImVec2(40, -30), ImGuiMouseButton_Right);
  CHECK(camera.project(start.target, user.app().viewport)->x == Approx(user.middle().x + 40));
  CHECK(camera.project(start.target, user.app().viewport)->y == Approx(user.middle().y - 30));

  user.scroll(3);
  user.frames(10);
  CHECK(camera.distance < 0.7 * start.distance);

  user.press(ImGuiKey_Home);
  CHECK(camera == start);
}

TEST_CASE("a drag on a card leaves the camera alone") {
  User user;
  const Camera start = user.app().camera;
  user.drag(user.point_of("Speed"), user.middle());
  CHECK(user.app().camera == start);
}

TEST_CASE("the camera flies and looks around") {
  User user;
  const Camera& camera = user.app().camera;
  const Camera start = camera;
  user.press(ImGuiKey_W);
  CHECK(norm(camera.eye() - start.target) < start.distance);
  const Vec3d eye = camera.eye();
  user.hold(ImGuiMod_Ctrl, true);
  user.drag(user.middle(), user.middle() + ImVec2(50, 0));
  CHECK(camera.azimuth != start.azimuth);
  CHECK(norm(camera.eye() - eye) < 1e-9);
}

TEST_CASE("the camera follows a planet, the centre of mass or the densest point") {
  User user("planets", {});
  user.open_card("Picture");
  user.choose("follow", "Earth");
  user.press(ImGuiKey_Space);
  user.until([&] {
    return user.app().frame()->follow == "Earth" &&
           user.app().frame()->time > user.app().source()->settings.view.pace.value() / 50;
  });
  const auto& markers = user.app().frame()->markers;
  CHECK(user.app().camera.target == std::ranges::find(markers, "Earth", &FrameMarker::name)->position);

  user.drag(user.middle(), user.middle() + ImVec2(40, 0), ImGuiMouseButton_Right);
  CHECK(user.app().view.follow == "none");
  for (const char* next : {"center", "densest"}) {
    user.press(ImGuiKey_F);
    user.until([&] { return user.app().frame()->follow == next; });
    CHECK(norm(user.app().camera.target) < 0.1);
  }
}

TEST_CASE("exposure and point size change the picture") {
  User user;
  const double before = brightness(user);
  CHECK(before > 0);
  user.open_card("Picture");
  user.click_at(user.point_of("exposure", {0.3F, 0.5F}));
  CHECK(user.app().view.exposure == Approx(-4).margin(0.3));
  CHECK(brightness(user) < before / 2);
  user.click_at(user.point_of("point_size", {0.9F, 0.5F}));
  CHECK(user.app().view.point_size > 5);
  user.choose("color", "speed");
  CHECK(user.app().view.color == "speed");
}

}  // namespace
}  // namespace orrery::test
