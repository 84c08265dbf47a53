#pragma once

// Results go to standard output; everything here goes to standard error.

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>

#include "core/work_control.hpp"

namespace orrery::cli {

// Prints a line, clear of any progress bar.
void say(std::string_view line);

// Appears only once the work has proved long. Where standard error is no terminal, it prints a line now and
// then instead.
class ProgressBar {
 public:
  // Until the first `set`, it shows the progress that `control` reports.
  explicit ProgressBar(std::string label, const WorkControl* control = nullptr);
  ~ProgressBar();

  void set(double fraction, std::string detail = {});

 private:
  void draw_until_done();
  std::string line(double seconds) const;

  std::string label_;
  const WorkControl* control_;
  double fraction_ = 0;
  std::string detail_;
  bool done_ = false;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::thread thread_;
};

// For example "3 min 20 s".
std::string format_duration(double seconds);

}  // namespace orrery::cli
