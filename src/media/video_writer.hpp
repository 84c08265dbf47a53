#pragma once

#include <optional>

#include "core/image.hpp"
#include "io/atomic_file.hpp"
#include "media/ffmpeg.hpp"

namespace orrery {

struct VideoEncoder;

// Hands pictures of one size to ffmpeg. However the work ends, even by a kill, the frames so far make a video
// that plays. An MP4 with an odd side gets one more row or column, since players want even ones.
class VideoWriter {
 public:
  // By the extension: .mp4 or .gif.
  static bool is_video(const std::filesystem::path& path);

  // Throws an Error now if ffmpeg is missing, or has no encoder that browsers play, or the file cannot be
  // written.
  VideoWriter(const std::filesystem::path& path, double frames_per_second, bool overwrite);
  ~VideoWriter();

  // Waits for the picture before, and sends this one on another thread.
  void add(Image image);
  // Whether `add` would return at once.
  bool is_ready() const;
  // Waits for ffmpeg to complete the file. With no frames, there is none.
  void finish();

  // For a GIF, it may be lower than was asked for.
  double frames_per_second() const { return frames_per_second_; }
  int64_t frames() const { return frames_; }
  // As ffmpeg names it: "libx264".
  std::string_view encoder() const;
  // As players name it: "H.264".
  std::string_view codec() const;

 private:
  void choose_encoder();
  void start(const Image& first);
  std::string complaint() const;
  [[noreturn]] void fail();

  std::filesystem::path path_;
  double frames_per_second_;
  const VideoEncoder* encoder_ = nullptr;
  std::optional<AtomicFile> replacement_;  // so that a file which exists outlasts a failure
  AtomicFile log_;                         // never committed
  std::optional<Ffmpeg> ffmpeg_;
  size_t frame_bytes_ = 0;
  int64_t frames_ = 0;
};

}  // namespace orrery
