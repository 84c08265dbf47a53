#pragma once

#include <span>
#include <string_view>

namespace orrery {

struct IntegratorInfo {
  std::string_view name;
  std::string_view description;
  int order = 0;
  bool runs_on_gpu = true;
};

// The rows are in integrator_table.hpp.
std::span<const IntegratorInfo> integrator_table();

}  // namespace orrery
