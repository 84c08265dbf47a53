#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "driver/source.hpp"
#include "io/formats.hpp"
#include "io/png.hpp"
#include "media/keyframes.hpp"
#include "media/picture.hpp"
#include "sim/simulation.hpp"
#include "support/environment.hpp"

namespace orrery {
namespace {

using Catch::Approx;
using Catch::Matchers::ContainsSubstring;

const Image kImage{2, 2, {255, 0, 7, 0, 0, 7, 255, 0, 7, 0, 255, 7}};

// Between two steps, with a camera.
PictureMoment moment_of(const std::string& name, const SettingsText& settings) {
  Source source = load_source(name, settings);
  Simulation simulation(source.snapshot, source.settings.simulation);
  const double time = 1.5 * simulation.plan().dt;
  simulation.advance(Simulation::kAnySteps, time);
  PictureMoment moment{source.origin, simulation.snapshot(time)};
  record_settings(ViewSettings{.camera_azimuth = 12}, moment.checkpoint.settings);
  return moment;
}

std::string past_the_limit() { return std::to_string(kMostBodiesInPicture + 1); }

TEST_CASE("shrinking averages light, not codes") {
  CHECK(shrink(kImage, 2).pixels == std::vector<uint8_t>{188, 137, 7});
  for (int code = 0; code < 256; ++code) {
    const Image flat{3, 3, std::vector<uint8_t>(27, static_cast<uint8_t>(code))};
    CHECK(shrink(flat, 3).pixels[0] == code);
  }
}

TEST_CASE("a small picture holds its bodies, settings and camera", "[sanitize]") {
  const test::ScratchFolder folder;
  write_snapshot(folder / "gone.csv", load_source("plummer", {{"n", "200"}}).snapshot, false);
  const PictureMoment moment = moment_of((folder / "gone.csv").string(), {{"softening", "0.25"}});
  save_picture(folder / "a.png", kImage, moment, false);
  std::filesystem::remove(folder / "gone.csv");

  const Source opened = load_source((folder / "a.png").string(), {{"exposure", "2"}});
  CHECK(opened.snapshot.position == moment.checkpoint.position);
  CHECK(opened.snapshot.time == moment.checkpoint.time);
  CHECK(opened.settings.simulation.softening == 0.25);
  CHECK(opened.settings.view == ViewSettings{.exposure = 2, .camera_azimuth = 12});
  CHECK(read_png(folder / "a.png").pixels == kImage.pixels);
  CHECK(read_png_extras(folder / "a.png").texts.at("orrery source 1") == "./gone.csv");
}

TEST_CASE("a large picture replays, and says whether that was exact") {
  const test::ScratchFolder folder;
  PictureMoment moment = moment_of("collision", {{"n", past_the_limit()}, {"seed", "3"}});
  save_picture(folder / "a.png", kImage, moment, false);
  CHECK(std::filesystem::file_size(folder / "a.png") < 2000);
  const Source opened = load_source((folder / "a.png").string());
  CHECK(opened.snapshot.position == moment.checkpoint.position);
  CHECK(opened.settings.view == ViewSettings{.camera_azimuth = 12});
  CHECK_THAT(opened.notes.back(), ContainsSubstring("exactly"));

  moment.checkpoint.time = 0;
  save_picture(folder / "b.png", kImage, moment, false);
  CHECK_THAT(load_source((folder / "b.png").string()).notes.back(), ContainsSubstring("approximate"));
}

TEST_CASE("a picture that cannot be opened says why") {
  const test::ScratchFolder folder;
  const std::string path = (folder / "a.png").string();
  PictureMoment moment{{{(folder / "gone.hdf5").string()}},
                       load_source("plummer", {{"n", past_the_limit()}}).snapshot};
  save_picture(path, kImage, moment, false);
  CHECK_THROWS_WITH(load_source(path), ContainsSubstring("a.png") && ContainsSubstring("gone.hdf5"));

  moment.origin.names = {path};
  save_picture(path, kImage, moment, true);
  CHECK_THROWS_WITH(load_source(path), ContainsSubstring("is a picture too"));

  save_picture(path, kImage, moment_of("figure-eight", {}), true);
  std::filesystem::resize_file(path, std::filesystem::file_size(path) / 2);
  CHECK_THROWS_WITH(load_source(path), ContainsSubstring("a.png: it is cut off"));

  write_png(path, kImage, true);
  CHECK_THROWS_WITH(load_source(path), ContainsSubstring("carries no scene"));
}

TEST_CASE("keyframes pass through their values and never overshoot", "[sanitize]") {
  const ViewSettings start{.camera_distance = 100, .camera_elevation = 10};
  const Keyframes keyframes("2: distance=1000pc elevation=89; 2.5: elevation=90;9: elevation=0, exposure=1",
                            start, kGalacticUnits);
  const auto at = [&](double seconds) {
    ViewSettings view = start;
    keyframes.apply(seconds, view);
    return view;
  };
  CHECK(keyframes.last_second() == 9);
  CHECK(at(0).camera_elevation == 10);
  CHECK(*at(1).camera_distance == Approx(10));
  CHECK(*at(5).camera_distance == Approx(1));
  CHECK(at(2).camera_elevation == 89);
  CHECK(at(4.5).exposure == Approx(0.5));
  CHECK(at(20).camera_elevation == 0);
  for (int i = 0; i < 25; ++i) CHECK(at(0.1 * i).camera_elevation < at(0.1 * (i + 1)).camera_elevation);

  CHECK_THROWS_WITH(Keyframes("1: camera_distanse=3", start, {}), ContainsSubstring("camera_distance"));
  CHECK_THROWS_WITH(Keyframes("1: elevation=100", start, {}), ContainsSubstring("at most 90"));
  CHECK_THROWS_WITH(Keyframes("1: distance=auto", start, {}), ContainsSubstring("not a number"));
  CHECK_THROWS_AS(Keyframes("distance=3", start, {}), UsageError);
}

}  // namespace
}  // namespace orrery
