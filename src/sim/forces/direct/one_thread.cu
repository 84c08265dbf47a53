// The CPU loop, moved to the GPU unchanged: one thread visits every pair.
//
// Limit: one lane of one warp works, and it waits out the latency of every instruction. A single GPU thread
// is slower than a CPU core.

#include "sim/forces/direct/patch_solver.cuh"

namespace orrery {
namespace {

constexpr unsigned kTargetsPerLaunch = 16;

template <class Field>
__global__ void one_thread_kernel(Patch<typename Field::Real> patch) {
  for (unsigned i = patch.target_begin; i < patch.target_end; ++i)
    patch.template sum_from_global_memory<Field>(i);
}

struct OneThread {
  template <class Field>
  static auto kernel() {
    return one_thread_kernel<Field>;
  }
  static LaunchShape shape(unsigned /*block_size*/) {
    return {.threads = 1, .targets_per_thread = kTargetsPerLaunch, .one_block = true};
  }
};

}  // namespace

std::unique_ptr<ForceSolver> make_one_thread_solver(CudaExec& exec, const SolverOptions& options) {
  return make_patch_solver<OneThread>(exec, options);
}

}  // namespace orrery
