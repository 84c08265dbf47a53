#pragma once

// An Exec is a place to keep arrays and run loops over them. CpuExec and CudaExec have the same members, so
// logic written as a template over Exec runs on both.

#include <string_view>

namespace orrery {

class CpuExec;
class CudaExec;

// For tables: a build without CUDA drops the reference to a function that it does not have.
template <class Function>
consteval Function* if_cuda(Function* function) {
  return ORRERY_BUILT_WITH_CUDA ? function : nullptr;
}

struct PhaseTime {
  std::string_view name;  // a literal
  double milliseconds = 0;
};

}  // namespace orrery
