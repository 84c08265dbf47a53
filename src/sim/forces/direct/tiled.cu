// The textbook kernel (Nyland, Harris and Prins, GPU Gems 3). The threads of a block fetch a tile of sources
// into shared memory together, one each, and then every thread reads the whole tile from there. A source
// comes from global memory once for each block, not once for each thread.
//
// Limit: instruction issue. A pair takes 13 instructions of arithmetic and a read of shared memory.

#include "sim/forces/direct/patch_solver.cuh"

namespace orrery {
namespace {

template <class Field, class Real = typename Field::Real>
__global__ __launch_bounds__(1024) void tiled_kernel(Patch<Real> patch) {
  ScaledBody<Real>* tile = dynamic_shared_memory<ScaledBody<Real>>();
  const unsigned i = patch.target_begin + blockIdx.x * blockDim.x + threadIdx.x;
  const Vec3<Real> target = patch.target(i);
  const Real softening2 = patch.softening2();
  FieldSum<Field> sum;

  for (unsigned first = patch.source_begin; first < patch.source_end; first += blockDim.x) {
    const unsigned length = min(blockDim.x, patch.source_end - first);
    if (threadIdx.x < length) tile[threadIdx.x] = patch.sources[first + threadIdx.x];
    __syncthreads();  // the tile is whole before anyone reads it

    for (unsigned run = 0; run < length; run += patch.kRun) {
#pragma unroll 32
      for (unsigned k = 0; k < patch.kRun; ++k) {
        sum.add(target, tile[run + k], softening2, patch.is_self(i, first + run + k));
      }
      sum.settle();
    }
    __syncthreads();  // everyone has read it before anyone overwrites it
  }
  patch.deposit(i, sum.total());
}

struct Tiled {
  template <class Field>
  static auto kernel() {
    return tiled_kernel<Field>;
  }
  static LaunchShape shape(unsigned block_size) { return {.threads = block_size, .stages_sources = true}; }
};

}  // namespace

std::unique_ptr<ForceSolver> make_tiled_solver(CudaExec& exec, const SolverOptions& options) {
  return make_patch_solver<Tiled>(exec, options);
}

}  // namespace orrery
