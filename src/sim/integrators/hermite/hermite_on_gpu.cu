#include "exec/cuda_exec.cuh"
#include "sim/forces/direct/cuda_jerk_sum.cuh"
#include "sim/integrators/hermite/hermite.hpp"

namespace orrery {

std::unique_ptr<Integrator<CudaExec>> make_cuda_hermite(const System<CudaExec>& system) {
  return construct<Hermite>(system);
}

}  // namespace orrery
