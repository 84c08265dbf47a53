#include "sim/forces/fmm/cpu_loops.hpp"

namespace orrery {

std::unique_ptr<ForceSolver> make_cpu_fmm_solver(CpuExec& exec, const SolverOptions& options) {
  return tree::make_fmm(exec, options);
}

}  // namespace orrery
