#include "media/ffmpeg.hpp"

#include <fmt/format.h>

#include <csignal>
#include <cstdlib>
#include <reproc++/reproc.hpp>
#include <span>

#include "core/error.hpp"
#include "core/text.hpp"

#ifndef _WIN32
#include <unistd.h>
#endif

namespace orrery {
namespace {

namespace fs = std::filesystem;

#ifdef _WIN32

constexpr std::string_view kPathSeparator = ";";
constexpr const char* kFileName = "ffmpeg.exe";

// Here reproc gives every child a process group of its own.
std::error_code start_apart(reproc::process& process, const reproc::arguments& arguments,
                            const reproc::options& options) {
  return process.start(arguments, options);
}

void block_sigpipe_on_this_thread() {}

#else

constexpr std::string_view kPathSeparator = ":";
constexpr const char* kFileName = "ffmpeg";

// A terminal signals a whole process group, and reproc has no option to leave ours. So it only forks.
std::error_code start_apart(reproc::process& process, const reproc::arguments& arguments,
                            const reproc::options& options) {
  const auto [is_child, error] = process.fork(options);
  if (!is_child) return error;
  setpgid(0, 0);
  execv(arguments.data()[0], const_cast<char* const*>(arguments.data()));
  constexpr std::string_view kCause = "it is not a program that this system can start\n";
  std::ignore = write(STDERR_FILENO, kCause.data(), kCause.size());
  _exit(EXIT_FAILURE);
}

// reproc leaves SIGPIPE to its caller. Blocked, it ends with the thread, and the host's handlers are
// untouched.
void block_sigpipe_on_this_thread() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

#endif

// Unlike the system's search, this never takes an empty entry of the PATH for the current folder.
fs::path find_ffmpeg() {
  std::vector<fs::path> folders;
  if (const char* media = std::getenv("ORRERY_MEDIA_PREFIX")) folders.push_back(fs::path(media) / "bin");
  const char* path = std::getenv("PATH");
  for (std::string_view rest = path != nullptr ? path : ""; !rest.empty();)
    folders.emplace_back(take_until(rest, kPathSeparator));
  for (const fs::path& folder : folders) {
    std::error_code unreadable;
    if (!folder.empty() && fs::is_regular_file(folder / kFileName, unreadable)) return folder / kFileName;
  }
  throw Error("video needs ffmpeg, which is not on the PATH. Install it, or start Orrery with ./run");
}

bool write_all(reproc::process& process, std::span<const uint8_t> bytes) {
  block_sigpipe_on_this_thread();
  while (!bytes.empty()) {
    const auto [written, error] = process.write(bytes.data(), bytes.size());
    if (error == std::errc::interrupted) continue;
    if (error) return false;
    bytes = bytes.subspan(written);
  }
  return true;
}

}  // namespace

Ffmpeg::Ffmpeg(std::vector<std::string> arguments, const fs::path& log)
    : process_(std::make_unique<reproc::process>()) {
  arguments.insert(arguments.begin(), find_ffmpeg().string());
  // A file, since a pipe would end ffmpeg at its first message if we were killed.
  fs::resize_file(log, 0);
  const std::string log_name = log.string();
  reproc::options options;
  options.redirect.out.path = log_name.c_str();
  options.redirect.err.type = reproc::redirect::stdout_;
  if (const std::error_code error = start_apart(*process_, arguments, options))
    throw Error(fmt::format("cannot start {}: {}", arguments.front(), error.message()));
}

Ffmpeg::~Ffmpeg() { finish(); }

bool Ffmpeg::all_was_sent() {
  if (sending_.valid()) reads_ = sending_.get();
  return reads_;
}

bool Ffmpeg::send(std::vector<uint8_t> bytes) {
  if (!all_was_sent()) return false;
  sending_ = std::async(std::launch::async,
                        [this, bytes = std::move(bytes)] { return write_all(*process_, bytes); });
  return true;
}

bool Ffmpeg::is_ready() const {
  return !sending_.valid() || sending_.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

bool Ffmpeg::finish() {
  const bool read_everything = all_was_sent();
  if (process_->close(reproc::stream::in)) return false;
  for (;;) {
    const auto [status, error] = process_->wait(reproc::infinite);
    if (error != std::errc::interrupted) return read_everything && !error && status == 0;
  }
}

}  // namespace orrery
