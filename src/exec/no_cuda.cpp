#include "core/error.hpp"
#include "exec/devices.hpp"

namespace orrery {

const GpuSurvey& gpu_survey() {
  static const GpuSurvey survey{{}, "this build has no CUDA", "none", "none"};
  return survey;
}

MemoryUse gpu_memory(int /*index*/) { throw Error(gpu_survey().why_none); }

}  // namespace orrery
