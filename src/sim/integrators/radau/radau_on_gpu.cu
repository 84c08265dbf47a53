#include "exec/cuda_exec.cuh"
#include "sim/integrators/radau/radau.hpp"

namespace orrery {

std::unique_ptr<Integrator<CudaExec>> make_cuda_radau(const System<CudaExec>& system) {
  return construct<Radau>(system);
}

}  // namespace orrery
