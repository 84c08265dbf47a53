#include "exec/cuda_exec.cuh"
#include "sim/integrators/leapfrog/leapfrog.hpp"

namespace orrery {

std::unique_ptr<Integrator<CudaExec>> make_cuda_leapfrog(const System<CudaExec>& system) {
  return construct<Leapfrog>(system);
}

}  // namespace orrery
