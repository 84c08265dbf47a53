// Like `tiled`, but each thread keeps several targets in registers. One read of shared memory serves them
// all, and their sums are independent, so a thread seldom waits for its own last instruction.
//
// Limit: the 13 instructions of a pair. It also has fewer threads, so it needs more bodies to fill the card.

#include "sim/forces/cuda/rung.cuh"

namespace orrery {
namespace {

constexpr unsigned kTargets = 4;
constexpr unsigned kMostThreads = 512;  // a larger block would leave each thread too few registers

template <class Pull, class Real = typename Pull::Real>
__global__ __launch_bounds__(kMostThreads) void blocked_kernel(Patch<Real> patch) {
  ScaledBody<Real>* tile = dynamic_shared_memory<ScaledBody<Real>>();
  const unsigned i = patch.target_begin + (blockIdx.x * blockDim.x + threadIdx.x) * kTargets;
  const Real softening2 = patch.softening2();
  Vec3<Real> targets[kTargets];
  PullSum<Pull> sums[kTargets];
  for (unsigned t = 0; t < kTargets; ++t) targets[t] = patch.target(i + t);

  for (unsigned first = patch.source_begin; first < patch.source_end; first += blockDim.x) {
    const unsigned length = min(blockDim.x, patch.source_end - first);
    __syncthreads();
    if (threadIdx.x < length) tile[threadIdx.x] = patch.sources[first + threadIdx.x];
    __syncthreads();

    for (unsigned run = 0; run < length; run += patch.kRun) {
#pragma unroll 8
      for (unsigned k = 0; k < patch.kRun; ++k) {
        const ScaledBody<Real> source = tile[run + k];
        for (unsigned t = 0; t < kTargets; ++t) {
          sums[t].add(targets[t], source, softening2, patch.is_self(i + t, first + run + k));
        }
      }
      for (PullSum<Pull>& sum : sums) sum.settle();
    }
  }
  for (unsigned t = 0; t < kTargets; ++t) patch.deposit(i + t, sums[t]);
}

struct Blocked {
  template <class Pull>
  static auto kernel() {
    return blocked_kernel<Pull>;
  }
  static RungShape shape(unsigned block_size) {
    return {.threads = std::min(block_size, unsigned{kMostThreads}),
            .targets_per_thread = kTargets,
            .stages_sources = true};
  }
};

}  // namespace

std::unique_ptr<ForceSolver> make_blocked_solver(CudaExec& exec, const SolverOptions& options) {
  return make_rung<Blocked>(exec, options);
}

}  // namespace orrery
