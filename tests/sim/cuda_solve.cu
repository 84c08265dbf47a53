#include "sim/forces/direct/cuda_jerk_sum.cuh"
#include "solve.hpp"

namespace orrery::test {

Solution solve_on_gpu(const SolverInfo& solver, const SolverOptions& options, const Problem& problem) {
  CudaExec exec;
  return solve_on(exec, solver, options, problem);
}

std::vector<Derivatives> sum_jerks_on_gpu(Precision precision, const Problem& problem) {
  CudaExec exec;
  return sum_jerks_on(exec, precision, problem);
}

}  // namespace orrery::test
