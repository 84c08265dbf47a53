#include "exec/cuda_exec.cuh"
#include "workspace_on.hpp"

namespace orrery::python {

std::unique_ptr<Workspace> make_cuda_workspace(Device device, int /*threads*/) {
  const auto wait_for_others = [] { check(cudaDeviceSynchronize(), "waiting for an array"); };
  return std::make_unique<WorkspaceOn<CudaExec>>(device, device.gpu.value(), wait_for_others);
}

}  // namespace orrery::python
