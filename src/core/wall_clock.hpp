#pragma once

#include <chrono>

namespace orrery {

// From an arbitrary start, on a clock that never goes back.
inline double wall_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace orrery
