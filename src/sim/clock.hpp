#pragma once

#include <cstdint>

namespace orrery {

// Where the last whole step ended.
struct Clock {
  double time = 0;
  int64_t steps = 0;
};

}  // namespace orrery
