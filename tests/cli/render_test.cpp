#include <fmt/format.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <csignal>
#include <numeric>
#include <thread>

#include "cli/program.hpp"
#include "io/png.hpp"

namespace orrery::test {
namespace {

uint32_t number_at(const std::string& bytes, size_t at) {
  uint32_t number = 0;
  for (size_t i = 0; i < 4; ++i) number = number << 8 | static_cast<uint8_t>(bytes.at(at + i));
  return number;
}

// From the MP4's table of sample sizes, which is written last and without which it does not play.
uint32_t frames_in(const std::string& mp4) {
  const size_t table = mp4.find("stsz");
  return table == std::string::npos ? 0 : number_at(mp4, table + 12);
}

double brightness(const Image& image) {
  return std::accumulate(image.pixels.begin(), image.pixels.end(), 0.0) /
         static_cast<double>(image.pixels.size());
}

TEST_CASE("a picture opens as the moment that it shows, and draws the same again", "[sanitize]") {
  require_able_to_write("a.png");
  const Workplace here;
  here.run("render collision --n 500 --until 5Myr --camera-azimuth 40 --size 161x91 --out a.png");
  const Image first = read_png(here / "a.png");
  CHECK(first.width == 161);
  CHECK(first.height == 91);
  CHECK(std::ranges::max(first.pixels) > 100);

  here.run("render a.png --size 161x91 --out b.png");
  CHECK(read_png(here / "b.png").pixels == first.pixels);
  here.run("render a.png --size 161x91 --supersample 2 --exposure 3 --out bright.png");
  CHECK(read_png(here / "bright.png").width == 161);
  CHECK(brightness(read_png(here / "bright.png")) > brightness(first));

  here.run("run a.png --until 9Myr --out rest.hdf5");
  here.run("run collision --n 500 --until 9Myr --out whole.hdf5");
  CHECK(same_bits(here.read("rest.hdf5"), here.read("whole.hdf5")));
}

TEST_CASE("a video takes any size and name, and ends at its time") {
  require_able_to_write("a.mp4");
  const Workplace here;
  const std::string name = "-i a:b %d;$x.mp4";
  const std::string line = fmt::format(
      "render figure-eight --size 65x37 --seconds 0.5 --until 2 --orbit 20 --keyframes '0.5: distance=9' "
      "'--out={}'",
      name);
  CHECK(here.json(line)["time"] == 2);
  CHECK(frames_in(here.text(name)) == 15);
  CHECK(here.attempt(line).says("--force"));
  here.run(line + " --fps 8 --force");
  CHECK(frames_in(here.text(name)) == 4);
  CHECK(here.files() == std::vector{name});
}

TEST_CASE("an interrupted video plays") {
  require_able_to_write("a.mp4");
  const int signal = GENERATE(SIGINT, SIGKILL);
  const Workplace here;
  Program program(here, "render figure-eight --size 64x36 --seconds 1e5 --out a.mp4");
  while (!here.has("a.mp4") && !program.has_ended())
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  program.send(signal);
  CHECK(program.wait().exit_code == (signal == SIGINT ? 1 : -SIGKILL));
  // After a kill, ffmpeg completes the file by itself.
  for (int tries = 0; tries < 3000 && frames_in(here.text("a.mp4")) == 0; ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  CHECK(frames_in(here.text("a.mp4")) > 0);
}

TEST_CASE("a missing ffmpeg is reported before any work") {
  require_able_to_write("a.png");
  const Workplace here;
  const Outcome outcome =
      Program(here, "render missing.csv --out a.mp4", {.environment = {"PATH=", "ORRERY_MEDIA_PREFIX=none"}})
          .wait();
  CHECK(outcome.exit_code == 1);
  CHECK(outcome.says("ffmpeg"));
  CHECK(here.files().empty());
}

TEST_CASE("render refuses options that make no sense") {
  require_able_to_write("a.png");
  const Workplace here;
  for (const char* options : {"--out a.jpg", "--out a.png --size 9000x10", "--out a.png --seconds 3",
                              "--out a.png --size 8000x10 --supersample 3", "--out a.png --until -1",
                              "--out a.png --follow Vulcan", "--out a.png --follow 4"}) {
    CAPTURE(options);
    CHECK(here.attempt(std::string("render figure-eight ") + options).exit_code == 2);
  }
  CHECK(here.files().empty());
  CHECK(here.json("bench --render --n 100,200 --size 32x18")[1]["frame_ms"] > 0);
}

}  // namespace
}  // namespace orrery::test
