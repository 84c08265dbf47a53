// Like `tiled`, but each thread keeps four targets in registers, so one read of shared memory serves four
// pairs. That alone would leave a quarter of the threads, too few to fill the card. So four neighbouring
// threads keep the same four targets, and each takes a quarter of the sources.
//
// Limit: the 13 instructions of a pair.

#include "sim/forces/direct/patch_solver.cuh"

namespace orrery {
namespace {

constexpr unsigned kTargets = 4;
constexpr unsigned kMostThreads = 512;  // a larger block would leave each thread too few registers

template <class Field, class Real = typename Field::Real>
__global__ __launch_bounds__(kMostThreads, 1) void blocked_kernel(Patch<Real> patch) {
  ScaledBody<Real>* tile = dynamic_shared_memory<ScaledBody<Real>>();
  const unsigned quarter = threadIdx.x % kTargets;
  const unsigned i = patch.target_begin + blockIdx.x * blockDim.x + threadIdx.x - quarter;
  const Real softening2 = patch.softening2();
  Vec3<Real> targets[kTargets];
  FieldSum<Field> sums[kTargets];
  for (unsigned t = 0; t < kTargets; ++t) targets[t] = patch.target(i + t);

  for (unsigned first = patch.source_begin; first < patch.source_end; first += blockDim.x) {
    const unsigned length = min(blockDim.x, patch.source_end - first);
    __syncthreads();
    if (threadIdx.x < length) tile[threadIdx.x] = patch.sources[first + threadIdx.x];
    __syncthreads();

    for (unsigned run = quarter; run < length; run += patch.kRun) {
#pragma unroll
      for (unsigned k = 0; k < patch.kRun; k += kTargets) {
        const ScaledBody<Real> source = tile[run + k];
        for (unsigned t = 0; t < kTargets; ++t) {
          sums[t].add(targets[t], source, softening2, patch.is_self(i + t, first + run + k));
        }
      }
    }
    for (FieldSum<Field>& sum : sums) sum.settle();
  }

#pragma unroll
  for (unsigned t = 0; t < kTargets; ++t) {
    Field total = sums[t].total();
    for (int part = 0; part < Field::kParts; ++part) total[part] = warp_sum(total[part], kTargets);
    if (t == quarter) patch.deposit(i + t, total);
  }
}

struct Blocked {
  template <class Field>
  static auto kernel() {
    return blocked_kernel<Field>;
  }
  static LaunchShape shape(unsigned block_size) {
    return {.threads = std::min(block_size, unsigned{kMostThreads}), .stages_sources = true};
  }
};

}  // namespace

std::unique_ptr<ForceSolver> make_blocked_solver(CudaExec& exec, const SolverOptions& options) {
  return make_patch_solver<Blocked>(exec, options);
}

}  // namespace orrery
