#pragma once

#include <span>
#include <string_view>

#include "core/snapshot.hpp"

namespace orrery {

struct IntegratorInfo {
  std::string_view name;
  std::string_view description;
  int order = 0;
  bool adapts = false;  // its steps follow `accuracy`, and it sums its own forces
  size_t most_masses = kMaxBodies;
  double tolerance = 0;  // the largest energy error of a healthy run
};

// The rows are in integrator_table.hpp.
std::span<const IntegratorInfo> integrator_table();

}  // namespace orrery
