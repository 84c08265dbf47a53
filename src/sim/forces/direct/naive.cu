// One thread for each target, in as many blocks as that takes, so that every multiprocessor has work.
//
// Limit: each thread fetches each source from global memory. The caches serve most of those reads, but every
// pair still waits for one.

#include "sim/forces/direct/patch_solver.cuh"

namespace orrery {
namespace {

template <class Field>
__global__ __launch_bounds__(1024) void naive_kernel(Patch<typename Field::Real> patch) {
  patch.template sum_from_global_memory<Field>(patch.target_begin + blockIdx.x * blockDim.x + threadIdx.x);
}

struct Naive {
  template <class Field>
  static auto kernel() {
    return naive_kernel<Field>;
  }
  static LaunchShape shape(unsigned block_size) { return {.threads = block_size}; }
};

}  // namespace

std::unique_ptr<ForceSolver> make_naive_solver(CudaExec& exec, const SolverOptions& options) {
  return make_patch_solver<Naive>(exec, options);
}

}  // namespace orrery
