#include "media/video_writer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <fstream>
#include <limits>
#include <span>

#include "core/error.hpp"
#include "core/text.hpp"

namespace orrery {

struct VideoEncoder {
  std::string_view name;
  std::string_view codec;
  std::string_view options;
};

namespace {

namespace fs = std::filesystem;

struct VideoFormat {
  std::string_view extension;
  std::string_view filters;
  std::string_view options;
  std::span<const VideoEncoder> encoders;  // the best first
  double highest_rate = std::numeric_limits<double>::infinity();
};

// Only what browsers play. Left to itself, an ffmpeg without H.264 takes MPEG-4 part 2, which they do not.
constexpr auto kMp4Encoders = std::to_array<VideoEncoder>({
    {"libx264", "H.264", "-crf 17 -preset fast"},
    {"libopenh264", "H.264", "-b:v 50M -qmin 16 -qmax 20"},
    {"libvpx-vp9", "VP9", "-crf 20 -b:v 0 -cpu-used 4 -row-mt 1"},
    {"libsvtav1", "AV1", "-crf 20 -preset 8"},
    {"libaom-av1", "AV1", "-crf 20 -b:v 0 -cpu-used 6 -row-mt 1"},
});
constexpr auto kGifEncoders = std::to_array<VideoEncoder>({{"gif", "GIF", ""}});

// A GIF's delays are whole hundredths of a second, and browsers stretch one below 2 to 10.
constexpr double kHighestGifRate = 50;

constexpr auto kVideoFormats = std::to_array<VideoFormat>({
    {".mp4",
     "pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709,format=yuv420p,"
     "setparams=colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1",
     "-movflags +faststart -f mp4", kMp4Encoders},
    {".gif", "split[a][b];[a]palettegen[p];[b][p]paletteuse=dither=bayer:bayer_scale=5", "-f gif",
     kGifEncoders, kHighestGifRate},
});

const VideoFormat* format_of(const fs::path& path) {
  const auto row =
      std::ranges::find(kVideoFormats, lower_case(path.extension().string()), &VideoFormat::extension);
  return row == kVideoFormats.end() ? nullptr : &*row;
}

// All but the output's name, which may hold spaces.
std::vector<std::string> ffmpeg_arguments(const VideoFormat& format, const VideoEncoder& encoder,
                                          const Image& frame, double rate, std::string_view output_options) {
  const std::string options = fmt::format(
      "-nostdin -loglevel error -f rawvideo -pix_fmt rgb24 -video_size {}x{} -framerate {} -i pipe:0 "
      "-vf {} -c:v {} {} {}",
      frame.width, frame.height, rate, format.filters, encoder.name, encoder.options, output_options);
  std::vector<std::string> arguments;
  for (std::string_view rest = options; !rest.empty();) {
    if (const std::string_view word = take_until(rest, " "); !word.empty()) arguments.emplace_back(word);
  }
  return arguments;
}

}  // namespace

bool VideoWriter::is_video(const fs::path& path) { return format_of(path) != nullptr; }

VideoWriter::VideoWriter(const fs::path& path, double frames_per_second, bool overwrite)
    : path_(path),
      frames_per_second_(frames_per_second),
      log_(fs::temp_directory_path() / "orrery-ffmpeg.log", true) {
  if (!is_video(path))
    throw UsageError(fmt::format("{}: a video's name ends in .mp4 or .gif", path.string()));
  frames_per_second_ = std::min(frames_per_second, format_of(path)->highest_rate);
  require_writable(path, overwrite);
  choose_encoder();
  if (fs::exists(path)) replacement_.emplace(path, overwrite);
}

VideoWriter::~VideoWriter() {
  try {
    finish();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): whoever wants to know calls finish
  }
}

std::string_view VideoWriter::encoder() const { return encoder_->name; }

std::string_view VideoWriter::codec() const { return encoder_->codec; }

// Each is tried on one frame, since ffmpeg also lists encoders whose library is only a stub.
void VideoWriter::choose_encoder() {
  constexpr int kSide = 64;
  const Image trial{kSide, kSide, std::vector<uint8_t>(size_t{3} * kSide * kSide)};
  const VideoFormat& format = *format_of(path_);
  std::vector<std::string_view> tried;
  std::string first_complaint;
  for (const VideoEncoder& encoder : format.encoders) {
    Ffmpeg ffmpeg(ffmpeg_arguments(format, encoder, trial, frames_per_second_, "-f null -"),
                  log_.temporary_path());
    if (ffmpeg.send(trial.pixels) && ffmpeg.finish()) {
      encoder_ = &encoder;
      return;
    }
    if (tried.empty()) first_complaint = complaint();
    tried.push_back(encoder.name);
  }
  throw Error(
      fmt::format("cannot write {}: it needs an ffmpeg with an encoder that browsers play ({}), and none "
                  "works in this one{}",
                  path_.string(), fmt::join(tried, ", "), first_complaint));
}

void VideoWriter::start(const Image& first) {
  const VideoFormat& format = *format_of(path_);
  std::vector<std::string> arguments =
      ffmpeg_arguments(format, *encoder_, first, frames_per_second_, format.options);
  arguments.emplace_back(replacement_ ? "-y" : "-n");
  // The prefix keeps a name from being taken for an option or an address.
  arguments.push_back("file:" + (replacement_ ? replacement_->temporary_path() : path_).string());
  ffmpeg_.emplace(std::move(arguments), log_.temporary_path());
  frame_bytes_ = first.pixels.size();
}

void VideoWriter::add(Image image) {
  if (frames_ == 0) start(image);
  if (!ffmpeg_) throw Error("the video has ended");
  if (image.pixels.size() != frame_bytes_) throw Error("the frames of a video must all have one size");
  if (!ffmpeg_->send(std::move(image.pixels))) fail();
  ++frames_;
}

bool VideoWriter::is_ready() const { return !ffmpeg_ || ffmpeg_->is_ready(); }

void VideoWriter::finish() {
  if (!ffmpeg_) return;
  if (!ffmpeg_->finish()) fail();
  ffmpeg_.reset();
  if (replacement_) replacement_->commit();
}

// The first thing that ffmpeg said, as the end of a sentence. SVT-AV1 chatters at any log level.
std::string VideoWriter::complaint() const {
  std::ifstream log(log_.temporary_path());
  for (std::string line; std::getline(log, line);) {
    if (!line.empty() && !line.starts_with("Svt[")) return ": " + line;
  }
  return "";
}

void VideoWriter::fail() {
  ffmpeg_.reset();
  throw Error(fmt::format("ffmpeg could not write {} with {}{}", path_.string(), encoder(), complaint()));
}

}  // namespace orrery
