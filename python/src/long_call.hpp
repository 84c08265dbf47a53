#pragma once

#include <nanobind/nanobind.h>

#include <chrono>
#include <thread>

#include "core/work_control.hpp"

namespace orrery::python {

// Runs work without the GIL. Now and then the calling thread takes it back to let Python's signal handlers
// run; if one raises, as Ctrl-C's does, the work is cancelled and that exception goes on.
class LongCall {
 public:
  LongCall() {
    control_.on_report = [this] { look_for_signals(); };
  }
  LongCall(const LongCall&) = delete;

  WorkControl& control() { return control_; }

  // The GIL guards this flag, so a second thread or a signal handler gets an error, never a race.
  void require_idle() const {
    if (is_running_) throw Error("this simulation is busy in another call; use it from one thread at a time");
  }

  template <class Work>
  void run(const Work& work) {
    require_idle();
    is_running_ = true;
    caller_ = std::this_thread::get_id();
    next_look_ = Clock::now() + kBetweenLooks;
    std::exception_ptr failure;
    try {
      const nanobind::gil_scoped_release release;
      work();
    } catch (...) {
      failure = std::current_exception();
    }
    is_running_ = false;
    if (control_.stop_requested.exchange(false)) throw nanobind::python_error();
    if (failure) std::rethrow_exception(failure);
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds kBetweenLooks{50};

  void look_for_signals() {
    if (std::this_thread::get_id() != caller_ || control_.stop_requested || Clock::now() < next_look_) return;
    const nanobind::gil_scoped_acquire acquire;
    if (PyErr_CheckSignals() != 0) control_.stop_requested = true;
    next_look_ = Clock::now() + kBetweenLooks;
  }

  WorkControl control_;
  bool is_running_ = false;
  std::thread::id caller_;
  Clock::time_point next_look_;
};

}  // namespace orrery::python
