#include "sim/forces/fmm/cuda_loops.cuh"

namespace orrery {

std::unique_ptr<ForceSolver> make_cuda_fmm_solver(CudaExec& exec, const SolverOptions& options) {
  return tree::make_fmm(exec, options);
}

}  // namespace orrery
