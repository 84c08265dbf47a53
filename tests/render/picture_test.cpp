#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "core/random.hpp"
#include "easel.hpp"
#include "render/orbit_trail.hpp"
#include "support/environment.hpp"

namespace orrery::test {
namespace {

constexpr ScreenPoint kMiddle{kPicture.width / 2.0, kPicture.height / 2.0};
constexpr ScreenPoint kCorner{6, 6};

const FrameMarker& marker_named(const Frame& frame, std::string_view name) {
  const auto found = std::ranges::find(frame.markers, name, &FrameMarker::name);
  REQUIRE(found != frame.markers.end());
  return *found;
}

}  // namespace

TEST_CASE("a galaxy has a warm, bright bulge and a blue disc on a dark sky", "[gpu][sanitize]") {
  Easel easel(scene("galaxy", 20'000), each_device());
  const Image image = easel.draw();
  const auto bulge = color_near(image, kMiddle, 2);
  const auto disc = color_near(image, *easel.camera.project({10, 0, 0}, kPicture), 8);
  CHECK(bulge[0] > 200);
  CHECK(bulge[0] > bulge[2] + 20);
  CHECK(disc[2] > 1.2 * disc[0]);
  CHECK(disc[2] > 25);
  CHECK(brightness_near(image, kCorner, 5) < 8);
  CHECK(easel.draw().pixels == image.pixels);
}

TEST_CASE("interop, a copy through the host and the CPU give the same picture", "[gpu][sanitize]") {
  require_gpu();
  const Image on_cpu = Easel(scene("collision", 20'000)).draw();
  Easel easel(scene("collision", 20'000), "gpu");
  const Image direct = easel.draw();
  easel.settings.view.hand_over = "copy";
  CHECK(easel.draw().pixels == direct.pixels);
  CHECK_FALSE(easel.renderer.path().interop);
  CHECK(easel.renderer.path().text.find("hand_over") != std::string::npos);
  CHECK(mean_difference(direct, on_cpu) < 0.01);
}

TEST_CASE("exposure suits any number of bodies, and any size of picture") {
  const double usual = mean_brightness(Easel(scene("galaxy", 20'000)).draw());
  for (const int64_t count : {2'000, 300'000}) {
    const double ratio = mean_brightness(Easel(scene("galaxy", count)).draw()) / usual;
    CHECK((ratio > 0.6 && ratio < 1.7));
  }
  const double ratio = mean_brightness(Easel(scene("galaxy", 20'000)).draw({961, 601})) / usual;
  CHECK((ratio > 0.75 && ratio < 1.33));
}

TEST_CASE("supersampling keeps the look") {
  Easel easel(scene("collision", GENERATE(500, 10'000)));
  easel.settings.view.captions = true;
  const double plain = mean_brightness(easel.draw());
  easel.renderer.draw(easel.camera, easel.settings.view, {2 * kPicture.width, 2 * kPicture.height}, {}, 2);
  const double ratio = mean_brightness(shrink(easel.renderer.read(), 2)) / plain;
  CAPTURE(ratio);
  CHECK((ratio > 0.85 && ratio < 1.2));
}

TEST_CASE("nothing flickers as the picture slides by fractions of a pixel") {
  Easel easel(scene(GENERATE("galaxy", "plummer"), 10'000));
  Image last = easel.draw();
  const double first = mean_brightness(last);
  const double pixel = easel.camera.distance / easel.camera.focal_length(kPicture);
  const double start = easel.camera.target.x;
  for (int k = 1; k <= 10; ++k) {
    easel.settings.view.camera_x = start + 0.1 * k * pixel;
    const Image image = easel.draw();
    CHECK(std::abs(mean_brightness(image) / first - 1) < 0.01);
    CHECK(mean_difference(image, last) < 0.06 * first);
    last = image;
  }
}

TEST_CASE("each setting of the picture changes it") {
  const auto [key, value] = GENERATE(table<std::string, std::string>({{"exposure", "1"},
                                                                      {"point_size", "2"},
                                                                      {"bloom", "3"},
                                                                      {"dust", "0"},
                                                                      {"sky", "true"},
                                                                      {"dark_matter", "show"},
                                                                      {"captions", "true"},
                                                                      {"color", "kind"},
                                                                      {"color", "galaxy"},
                                                                      {"color", "speed"},
                                                                      {"color", "mass"},
                                                                      {"color", "density"}}));
  CAPTURE(key, value);
  Easel easel(scene("collision", 5'000));
  const Image before = easel.draw();
  easel.settings.set(key, value);
  CHECK(mean_difference(easel.draw(), before) > 0.02);
}

TEST_CASE("colours that show data have nothing painted on them") {
  Easel easel(scene("galaxy", 5'000));
  easel.settings.view.color = "density";
  const Image painted = easel.draw();
  easel.settings.view.dust = 0;
  easel.settings.view.sky = true;
  CHECK(easel.draw().pixels == painted.pixels);
}

TEST_CASE("a body is drawn where the camera projects it", "[sanitize]") {
  Easel easel(scene("pythagorean", 3));
  easel.settings.view.camera_azimuth = 37;
  easel.settings.view.camera_elevation = 55;
  const Image image = easel.draw();
  REQUIRE(easel.frame.markers.size() == 3);
  for (const FrameMarker& marker : easel.frame.markers) {
    CHECK(brightness_near(image, *easel.camera.project(marker.position, kPicture), 1) > 200);
  }
  CHECK(brightness_near(image, kMiddle, 1) < 60);
}

TEST_CASE("Neptune, followed at its own size, is steady and lit from the Sun", "[gpu]") {
  Easel easel(scene("planets", 9), each_device());
  easel.settings.set({{"follow", "Neptune"}, {"camera_distance", "0.001"}, {"camera_elevation", "90"}});
  const Image before = easel.draw();
  const Vec3d place = marker_named(easel.frame, "Neptune").position;
  const Vec3d sunward = place * (-1e-4 / norm(place));
  CHECK(brightness_near(before, *easel.camera.project(place + sunward, kPicture), 2) >
        3 * brightness_near(before, *easel.camera.project(place - sunward, kPicture), 2));
  easel.simulation.advance(3);
  const Image after = easel.draw();
  CHECK(norm(marker_named(easel.frame, "Neptune").position - place) > 1e-3);
  CHECK(mean_difference(after, before) < 0.05);
}

TEST_CASE("a planet's trail is the path that it takes") {
  Easel easel(scene("planets", 9));
  easel.draw();
  std::vector<Vec3d> past;
  for (int k = 0; k < 8; ++k) {
    past.push_back(marker_named(easel.frame, "Mercury").position);
    easel.simulation.advance(2);
    easel.simulation.pack(easel.frame);
  }
  const std::vector<PathPoint> trail = orbit_behind(easel.frame, marker_named(easel.frame, "Mercury"));
  for (const Vec3d place : past) {
    double nearest = 1;
    for (const PathPoint& point : trail) nearest = std::min(nearest, norm(point.position - place));
    CHECK(nearest < 0.01);
  }
  CHECK(orbit_behind(easel.frame, marker_named(easel.frame, "Sun")).empty());
}

TEST_CASE("stars leave trails behind them", "[sanitize]") {
  Easel easel(scene("figure-eight", 3));
  for (int k = 0; k < 12; ++k) {
    easel.simulation.advance(1);
    easel.draw();
  }
  const double with_trails = mean_brightness(easel.draw());
  easel.settings.view.trails = false;
  CHECK(with_trails > mean_brightness(easel.draw()) + 0.1);
}

TEST_CASE("tiny pictures and extreme cameras draw without an error") {
  Easel easel(scene("galaxy", 1'000));
  for (const Viewport size : {Viewport{1, 1}, Viewport{3, 500}, Viewport{33, 17}}) {
    for (const double distance : {1e-30, 1.0, 1e30}) {
      easel.settings.view.camera_distance = distance;
      easel.settings.view.captions = true;
      CHECK(easel.draw(size).pixels.size() == size_t{3} * size.width * size.height);
    }
  }
}

TEST_CASE("unprojecting undoes projecting") {
  Random random(5);
  for (int k = 0; k < 100; ++k) {
    const Camera camera{1e6 * random.direction(), random.uniform(2, 9), random.uniform(-180, 180),
                        random.uniform(-90, 90)};
    const Vec3d point = camera.target + random.direction();
    const ScreenPoint seen = camera.project(point, kPicture).value();
    CHECK(norm(camera.unproject(seen.x, seen.y, seen.depth, kPicture) - point) < 1e-8);
  }
}

}  // namespace orrery::test
