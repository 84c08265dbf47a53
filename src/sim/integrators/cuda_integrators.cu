#include "exec/cuda_exec.cuh"
#include "sim/forces/direct/cuda_jerk_sum.cuh"
#include "sim/integrators/integrator_table.hpp"

namespace orrery {

std::unique_ptr<Integrator<CudaExec>> make_integrator(System<CudaExec> system) {
  return make_from_table(system);
}

}  // namespace orrery
