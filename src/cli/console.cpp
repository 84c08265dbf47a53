#include "cli/console.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdio>

#include "cli/process.hpp"

namespace orrery::cli {
namespace {

using namespace std::chrono_literals;

constexpr size_t kLineWidth = 79;
constexpr size_t kBarWidth = 16;

// The last line of standard error: a bar stays there until something is written over it.
class StatusLine {
 public:
  void write(std::string_view text, bool stays) {
    const std::lock_guard lock(mutex_);
    std::string output = shown_ > 0 ? fmt::format("\r{:{}}\r", "", shown_) : "";
    output += text;
    if (stays) output += '\n';
    std::fwrite(output.data(), 1, output.size(), stderr);
    shown_ = stays ? 0 : text.size();
  }

 private:
  std::mutex mutex_;
  size_t shown_ = 0;
};

StatusLine status_line;

}  // namespace

void say(std::string_view line) { status_line.write(line, true); }

std::string format_duration(double seconds) {
  if (seconds < 10) return fmt::format("{:.2g} s", seconds);
  const int64_t whole = std::llround(std::min(seconds, 1e15));
  if (whole < 60) return fmt::format("{} s", whole);
  if (whole < 3600) return fmt::format("{} min {} s", whole / 60, whole % 60);
  if (whole < 48 * 3600) return fmt::format("{} h {} min", whole / 3600, whole / 60 % 60);
  return fmt::format("{} days", whole / (24 * 3600));
}

ProgressBar::ProgressBar(std::string label, const WorkControl* control)
    : label_(std::move(label)), control_(control), thread_([this] { draw_until_done(); }) {}

ProgressBar::~ProgressBar() {
  {
    const std::lock_guard lock(mutex_);
    done_ = true;
  }
  wake_.notify_one();
  thread_.join();
  status_line.write("", false);
}

void ProgressBar::set(double fraction, std::string detail) {
  const std::lock_guard lock(mutex_);
  control_ = nullptr;
  fraction_ = fraction;
  detail_ = std::move(detail);
}

void ProgressBar::draw_until_done() {
  const bool terminal = errors_go_to_terminal();
  const auto start = std::chrono::steady_clock::now();
  std::chrono::milliseconds wait = terminal ? 500ms : 5s;
  for (std::unique_lock lock(mutex_); !wake_.wait_for(lock, wait, [this] { return done_; });) {
    const std::string text =
        line(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    status_line.write(terminal ? text.substr(0, kLineWidth) : text, !terminal);
    wait = terminal ? 200ms : std::min<std::chrono::milliseconds>(2 * wait, 10min);
  }
}

std::string ProgressBar::line(double seconds) const {
  double reported = fraction_;
  if (control_ != nullptr)
    reported = control_->fraction_of_whole >= 0 ? control_->fraction_of_whole : control_->fraction_done;
  const double fraction = reported > 0 ? std::min(reported, 1.0) : 0;
  const std::string left =
      fraction > 0 ? format_duration(std::ceil(seconds * (1 / fraction - 1))) + " left  " : "";
  return fmt::format("{} [{:{}}] {:3.0f}%  {}{}", label_,
                     std::string(static_cast<size_t>(fraction * kBarWidth), '#'), kBarWidth,
                     std::floor(100 * fraction), left, detail_);
}

}  // namespace orrery::cli
