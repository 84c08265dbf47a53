#pragma once

#include <cstdint>
#include <filesystem>
#include <future>
#include <memory>
#include <string>
#include <vector>

namespace reproc {
class process;
}

namespace orrery {

// One run of ffmpeg, which reads what we send: Orrery's own copy, or else the one on the PATH. It is started
// without a shell, and out of the reach of Ctrl-C, so that it ends only when its input does.
class Ffmpeg {
 public:
  // What it prints replaces the file `log`, which must exist. Throws an Error if it cannot be started.
  Ffmpeg(std::vector<std::string> arguments, const std::filesystem::path& log);
  Ffmpeg(const Ffmpeg&) = delete;
  ~Ffmpeg();

  // Waits for the bytes before, and sends these on another thread. False if ffmpeg no longer reads.
  bool send(std::vector<uint8_t> bytes);
  // Whether `send` would return at once.
  bool is_ready() const;
  // Ends its input and waits for it. True if it read everything and succeeded.
  bool finish();

 private:
  bool all_was_sent();

  std::unique_ptr<reproc::process> process_;
  std::future<bool> sending_;
  bool reads_ = true;
};

}  // namespace orrery
