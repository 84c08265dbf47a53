#pragma once

#include "core/archive.hpp"

namespace orrery {

// Where the last whole step ended.
struct Clock {
  double time = 0;
  int64_t steps = 0;
  double work = 0;  // the energy that drag and moving potentials have given the bodies so far

  static constexpr int64_t kVersion = 1;
  template <class Self, class Field>
  static void visit(Self& self, Field& field) {
    field("time", self.time);
    field("steps", self.steps);
    field("work", self.work);
  }
};

}  // namespace orrery
