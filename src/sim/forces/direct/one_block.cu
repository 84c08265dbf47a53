// One thread for each target, all in one block. While one warp waits, another runs.
//
// Limit: a block lives on one multiprocessor, and the rest of the card is idle.

#include "sim/forces/direct/patch_solver.cuh"

namespace orrery {
namespace {

template <class Field>
__global__ __launch_bounds__(1024) void one_block_kernel(Patch<typename Field::Real> patch) {
  patch.template sum_from_global_memory<Field>(patch.target_begin + threadIdx.x);
}

struct OneBlock {
  template <class Field>
  static auto kernel() {
    return one_block_kernel<Field>;
  }
  static LaunchShape shape(unsigned block_size) { return {.threads = block_size, .one_block = true}; }
};

}  // namespace

std::unique_ptr<ForceSolver> make_one_block_solver(CudaExec& exec, const SolverOptions& options) {
  return make_patch_solver<OneBlock>(exec, options);
}

}  // namespace orrery
