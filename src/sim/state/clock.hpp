#pragma once

#include <cstdint>

namespace orrery {

// Where the last whole step ended.
struct Clock {
  double time = 0;
  int64_t steps = 0;
  double damped_energy = 0;  // all that damping has taken so far
};

}  // namespace orrery
