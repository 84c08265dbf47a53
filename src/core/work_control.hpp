#pragma once

#include <atomic>
#include <functional>

#include "core/error.hpp"

namespace orrery {

// Lets another thread, or a signal handler, watch and stop a long piece of work.
struct WorkControl {
  std::atomic<bool> stop_requested{false};
  std::atomic<float> fraction_done{0};       // of the force evaluation under way
  std::atomic<float> fraction_of_whole{-1};  // of work that takes many of them; negative if not told

  // For a caller that has to look for a stop by itself. The working threads call it.
  std::function<void()> on_report;

  void report(double fraction) {
    if (on_report) on_report();
    fraction_done.store(static_cast<float>(fraction), std::memory_order_relaxed);
    if (stop_requested.load(std::memory_order_relaxed)) throw Cancelled();
  }
};

}  // namespace orrery
