#include "exec/cuda_exec.cuh"
#include "sim/backend/backend_on.hpp"

namespace orrery {

std::unique_ptr<Backend> make_cuda_backend(const Plan& plan, Snapshot& state, Clock clock) {
  return std::make_unique<BackendOn<CudaExec>>(plan.device.gpu.value(), plan, state, clock);
}

}  // namespace orrery
