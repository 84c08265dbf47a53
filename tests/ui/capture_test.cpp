#include <catch2/catch_approx.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <set>

#include "io/png.hpp"
#include "ui/user.hpp"

namespace orrery::test {
namespace {

using Catch::Matchers::ContainsSubstring;

TEST_CASE("a picture taken in mid-run replaces no file, and opens at its moment and camera") {
  User user;
  user.folder.write("plummer-001.png", "precious");
  user.drag(user.middle(), user.middle() + ImVec2(60, 0));
  const Camera camera = user.app().camera;
  user.press(ImGuiKey_Space);
  user.until([&] { return user.app().status().steps > 2; });
  user.click("Save a picture");
  user.settle();
  const auto path = user.folder / "plummer-002.png";
  CHECK_THAT(user.notice(), ContainsSubstring(path.filename().string()));
  CHECK(read_text(user.folder / "plummer-001.png") == "precious");
  const Image saved = read_png(path);
  CHECK(saved.width == Display().width);

  user.app().open({{path.string()}});
  user.settle();
  CHECK_FALSE(user.app().worker.status().playing);
  CHECK(user.app().frame()->time > 0);
  CHECK(user.app().camera == camera);
  user.app().renderer.draw(camera, user.app().view, {saved.width, saved.height}, {});
  const Image again = user.app().renderer.read();
  double difference = 0;
  for (size_t i = 0; i < saved.pixels.size(); ++i) difference += std::abs(saved.pixels[i] - again.pixels[i]);
  CHECK(difference / static_cast<double>(saved.pixels.size()) < 0.05);
}

TEST_CASE("a scene saved from a picture opens") {
  User user;
  user.click("Save a picture");
  user.settle();
  user.app().open({{(user.folder / "plummer-001.png").string()}});
  user.settle();
  user.press(ImGuiMod_Ctrl | ImGuiKey_S);
  user.enter("File name", "moment.toml");
  user.settle();
  CHECK(load_source((user.folder / "moment.toml").string()).snapshot.size() == 200);
}

TEST_CASE("Record makes a video whose frames are evenly spaced in simulated time", "[sanitize]") {
  User user("plummer", {{"n", "200"}, {"integrator", "leapfrog"}}, {.width = 701, .height = 401});
  user.click("Record a video, or stop");
  if (user.notice().find("ffmpeg") != std::string::npos) SKIP(user.notice());
  const double interval = user.app().natural_pace() / 30;
  std::set<double> times;
  user.until([&] {
    times.insert(user.app().frame()->time);
    return times.size() > 4;
  });
  for (auto time = times.begin(); std::next(time) != times.end(); ++time) {
    CHECK(*std::next(time) - *time == Catch::Approx(interval));
  }
  user.press(ImGuiKey_V);
  user.settle();
  CHECK_THAT(user.notice(), ContainsSubstring("Saved"));
  CHECK_THAT(read_text(user.folder / "plummer-001.mp4").substr(0, 12), ContainsSubstring("ftyp"));
}

}  // namespace
}  // namespace orrery::test
