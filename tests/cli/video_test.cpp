#include <fmt/format.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <csignal>
#include <reproc++/run.hpp>
#include <thread>

#include "cli/program.hpp"
#include "media/video_writer.hpp"

namespace orrery::test {
namespace {

namespace fs = std::filesystem;

fs::path real_ffmpeg() {
  const char* media = std::getenv("ORRERY_MEDIA_PREFIX");
  if (media == nullptr || !fs::exists(fs::path(media) / "bin/ffmpeg"))
    SKIP("ORRERY_MEDIA_PREFIX does not name a folder with bin/ffmpeg");
  return fs::path(media) / "bin/ffmpeg";
}

// While it lives, Orrery's ffmpeg is a script that runs these lines, and then the real one.
class WrappedFfmpeg {
 public:
  explicit WrappedFfmpeg(std::string_view lines) : real_prefix_(real_ffmpeg().parent_path().parent_path()) {
    fs::create_directory(prefix_ / "bin");
    for (const char* mesa : {"lib", "share"})
      fs::create_directory_symlink(real_prefix_ / mesa, prefix_ / mesa);
    fs::create_symlink(real_ffmpeg(), prefix_ / "bin/ffmpeg-real");
    fs::permissions(
        prefix_.write("bin/ffmpeg", fmt::format("#!/bin/sh\n{}\nexec \"$0-real\" \"$@\"\n", lines)),
        fs::perms::owner_all);
    setenv("ORRERY_MEDIA_PREFIX", prefix_.path().c_str(), 1);
  }
  WrappedFfmpeg(const WrappedFfmpeg&) = delete;
  ~WrappedFfmpeg() { setenv("ORRERY_MEDIA_PREFIX", real_prefix_.c_str(), 1); }

 private:
  fs::path real_prefix_;
  ScratchFolder prefix_;
};

// The lines that hide the encoders which match a shell pattern.
std::string hiding(std::string_view pattern) {
  return fmt::format(
      "for word; do case $word in {}) echo \"Unknown encoder '$word'\" >&2; exit 8;; esac; done", pattern);
}

// What ffprobe finds on decoding every frame.
nlohmann::json probe(const fs::path& ffmpeg, const fs::path& video) {
  const std::vector<std::string> words{ffmpeg.parent_path() / "ffprobe",
                                       "-v",
                                       "error",
                                       "-count_frames",
                                       "-show_streams",
                                       "-of",
                                       "json",
                                       video};
  std::string out;
  REQUIRE(reproc::run(words, {}, reproc::sink::string(out), reproc::sink::null).first == 0);
  return nlohmann::json::parse(out).at("streams").at(0);
}

Image gradient(int width, int height) {
  Image image{width, height, std::vector<uint8_t>(size_t{3} * width * height)};
  for (size_t i = 0; i < image.pixels.size(); ++i) image.pixels[i] = static_cast<uint8_t>(i / 3 % width);
  return image;
}

TEST_CASE("an MP4 gets the best encoder that ffmpeg has", "[sanitize]") {
  const auto [hidden, encoder, codec] = GENERATE(table<const char*, std::string, std::string>({
      {"nothing", "libx264", "h264"},
      {"libx264", "libopenh264", "h264"},
      {"*264", "libvpx-vp9", "vp9"},
      {"*264|*vp9", "libsvtav1", "av1"},
      {"*264|*vp9|libsvtav1", "libaom-av1", "av1"},
  }));
  CAPTURE(hidden);
  const fs::path ffmpeg = real_ffmpeg();
  const WrappedFfmpeg wrapped(hiding(hidden));
  const ScratchFolder here;
  VideoWriter video(here / "a.mp4", 30, false);
  CHECK(video.encoder() == encoder);
  for (int frame = 0; frame < 3; ++frame) video.add(gradient(65, 37));
  video.finish();
  const nlohmann::json stream = probe(ffmpeg, here / "a.mp4");
  CHECK(stream["codec_name"] == codec);
  CHECK(stream["pix_fmt"] == "yuv420p");
  CHECK(stream["nb_read_frames"] == "3");
}

TEST_CASE("render names its encoder") {
  require_able_to_write("a.png");
  const WrappedFfmpeg wrapped(hiding("*264"));
  const Outcome outcome =
      Workplace().run("render figure-eight --size 64x36 --seconds 0.1 --out a.mp4 --json");
  CHECK(outcome.says("VP9 by libvpx-vp9"));
  CHECK(nlohmann::json::parse(outcome.out)["encoder"] == "libvpx-vp9");
}

TEST_CASE("an ffmpeg with no encoder for browsers is refused before any work") {
  require_able_to_write("a.png");
  const WrappedFfmpeg wrapped(hiding("lib*"));
  const Workplace here;
  const Outcome outcome = here.attempt("render missing.csv --out a.mp4");
  CHECK(outcome.exit_code == 1);
  CHECK(outcome.says("libx264, libopenh264, libvpx-vp9"));
  CHECK(outcome.says("Unknown encoder"));
  CHECK(here.files().empty());
  CHECK(here.json("render figure-eight --size 64x36 --seconds 0.1 --out a.gif")["encoder"] == "gif");
}

TEST_CASE("a GIF has its length, and no delay that browsers would stretch") {
  require_able_to_write("a.gif");
  const int rate = GENERATE(30, 50, 60, 240);
  CAPTURE(rate);
  const Workplace here;
  const Outcome outcome =
      here.run(fmt::format("render figure-eight --size 32x18 --seconds 0.4 --fps {} --out a.gif", rate));
  CHECK(outcome.says("50 frames a second") == (rate > 50));

  // Each frame's control block starts so. Then come its flags, and its delay in hundredths of a second.
  const std::string gif = here.text("a.gif"), block = "\x21\xf9\x04";
  int length = 0;
  for (size_t at = gif.find(block); at != std::string::npos; at = gif.find(block, at + 1)) {
    const int delay = static_cast<uint8_t>(gif.at(at + 4));
    CHECK(delay >= 2);
    length += delay;
  }
  CHECK(std::abs(length - 40) <= 1);
}

TEST_CASE("after Ctrl-C in a terminal, the video holds every frame that was sent") {
  require_able_to_write("a.png");
  const fs::path ffmpeg = real_ffmpeg();
  const Workplace here;
  Program program(here, "render figure-eight --size 64x36 --seconds 1e5 --out a.mp4",
                  {.leads_a_group = true});
  while (!here.has("a.mp4") && !program.has_ended())
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  program.send_to_group(SIGINT);
  const Outcome outcome = program.wait();
  INFO(outcome.err);
  const std::string frames = probe(ffmpeg, here / "a.mp4")["nb_read_frames"];
  CHECK(outcome.says(fmt::format("holds the first {} frames", frames)));
}

// Within this process, which leaves SIGPIPE alone as the window does.
TEST_CASE("an ffmpeg that dies is an error with its last words", "[sanitize]") {
  const WrappedFfmpeg wrapped("case $* in *file:*) echo 'No space left' >&2; exit 1;; esac");
  const auto handler = std::signal(SIGPIPE, SIG_DFL);
  const ScratchFolder here;
  VideoWriter video(here.write("a.mp4", "the old one"), 30, true);
  std::string message;
  try {
    for (int frame = 0; frame < 3; ++frame) video.add(gradient(640, 360));
  } catch (const Error& error) {
    message = error.cause();
  }
  CHECK(message.ends_with("No space left"));
  CHECK(read_text(here / "a.mp4") == "the old one");
  CHECK(std::signal(SIGPIPE, handler) == SIG_DFL);
}

}  // namespace
}  // namespace orrery::test
