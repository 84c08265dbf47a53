#include "media/video_writer.hpp"

#include <fmt/format.h>

#include <array>
#include <fstream>

#include "core/error.hpp"
#include "core/text.hpp"

namespace orrery {
namespace {

namespace fs = std::filesystem;

struct VideoFormat {
  std::string_view extension;
  std::string_view options;
};

// No encoder is named, so an ffmpeg without x264 uses what it has.
constexpr auto kVideoFormats = std::to_array<VideoFormat>({
    {".mp4",
     "-vf pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709,format=yuv420p,"
     "setparams=colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1 "
     "-crf 17 -preset fast -movflags +faststart -f mp4"},
    {".gif", "-vf split[a][b];[a]palettegen[p];[b][p]paletteuse=dither=bayer:bayer_scale=5 -f gif"},
});

const VideoFormat* format_of(const fs::path& path) {
  const auto row =
      std::ranges::find(kVideoFormats, lower_case(path.extension().string()), &VideoFormat::extension);
  return row == kVideoFormats.end() ? nullptr : &*row;
}

fs::path find_ffmpeg() {
  const char* media = std::getenv("ORRERY_MEDIA_PREFIX");
  fs::path program = find_program("ffmpeg", media != nullptr ? fs::path(media) / "bin" : fs::path());
  if (program.empty())
    throw Error("video needs ffmpeg, which is not on the PATH. Install it, or start Orrery with ./run");
  return program;
}

}  // namespace

bool VideoWriter::is_video(const fs::path& path) { return format_of(path) != nullptr; }

VideoWriter::VideoWriter(const fs::path& path, double frames_per_second, bool overwrite)
    : path_(path),
      frames_per_second_(frames_per_second),
      program_(find_ffmpeg()),
      log_(fs::temp_directory_path() / "orrery-ffmpeg.log", true) {
  if (!is_video(path))
    throw UsageError(fmt::format("{}: a video's name ends in .mp4 or .gif", path.string()));
  require_writable(path, overwrite);
  if (fs::exists(path)) replacement_.emplace(path, overwrite);
}

VideoWriter::~VideoWriter() {
  try {
    finish();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): whoever wants to know calls finish
  }
}

void VideoWriter::start(const Image& first) {
  const std::string options = fmt::format(
      "-nostdin -loglevel error {} -f rawvideo -pix_fmt rgb24 -video_size {}x{} -framerate {} -i pipe:0 {}",
      replacement_ ? "-y" : "-n", first.width, first.height, frames_per_second_, format_of(path_)->options);
  std::vector<std::string> arguments;
  for (std::string_view rest = options; !rest.empty();) arguments.emplace_back(take_until(rest, " "));
  // The prefix keeps a name from being taken for an option or an address.
  arguments.push_back("file:" + (replacement_ ? replacement_->temporary_path() : path_).string());
  ffmpeg_.emplace(program_, arguments, log_.temporary_path());
  frame_bytes_ = first.pixels.size();
}

void VideoWriter::add(Image image) {
  if (frames_ == 0) start(image);
  if (!ffmpeg_) throw Error("the video has ended");
  if (image.pixels.size() != frame_bytes_) throw Error("the frames of a video must all have one size");
  if (sending_.valid() && !sending_.get()) fail();
  sending_ = std::async(std::launch::async,
                        [this, image = std::move(image)] { return ffmpeg_->write(image.pixels); });
  ++frames_;
}

bool VideoWriter::is_ready() const {
  return !sending_.valid() || sending_.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

void VideoWriter::finish() {
  if (!ffmpeg_) return;
  if ((sending_.valid() && !sending_.get()) || !ffmpeg_->finish()) fail();
  ffmpeg_.reset();
  if (replacement_) replacement_->commit();
}

void VideoWriter::fail() {
  ffmpeg_.reset();
  std::string cause;
  std::getline(std::ifstream(log_.temporary_path()), cause);
  throw Error(fmt::format("ffmpeg could not write {}{}", path_.string(), cause.empty() ? "" : ": " + cause));
}

}  // namespace orrery
