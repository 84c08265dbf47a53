#pragma once

#include <future>
#include <optional>

#include "core/image.hpp"
#include "io/atomic_file.hpp"
#include "media/child_process.hpp"

namespace orrery {

// Hands pictures of one size to ffmpeg. However the work ends, even by a kill, the frames so far make a video
// that plays. An MP4 with an odd side gets one more row or column, since players want even ones.
class VideoWriter {
 public:
  // By the extension: .mp4 or .gif.
  static bool is_video(const std::filesystem::path& path);

  // Throws an Error now if ffmpeg is missing or the file cannot be written.
  VideoWriter(const std::filesystem::path& path, double frames_per_second, bool overwrite);
  ~VideoWriter();

  // Waits for the picture before, and sends this one on another thread.
  void add(Image image);
  // Whether `add` would return at once.
  bool is_ready() const;
  // Waits for ffmpeg to complete the file. With no frames, there is none.
  void finish();

  double frames_per_second() const { return frames_per_second_; }
  int64_t frames() const { return frames_; }

 private:
  void start(const Image& first);
  [[noreturn]] void fail();

  std::filesystem::path path_;
  double frames_per_second_;
  std::filesystem::path program_;
  std::optional<AtomicFile> replacement_;  // so that a file which exists outlasts a failure
  AtomicFile log_;                         // never committed
  std::optional<ChildProcess> ffmpeg_;
  size_t frame_bytes_ = 0;
  int64_t frames_ = 0;
  std::future<bool> sending_;
};

}  // namespace orrery
