// The multipole solver on a GPU: each cell is the work of one warp.

#include "sim/forces/fmm/cuda_near_field.cuh"
#include "sim/forces/fmm/fmm.hpp"

namespace orrery::tree {

// With these, nothing spills. In single precision a multiprocessor then holds 12 warps of the walk, or 32 of
// the near field.
template <class Task>
inline constexpr int kMostRegisters = 255;
template <int kOrder, bool kIsLeaf, class Softened>
inline constexpr int kMostRegisters<WalkLevel<float, kOrder, kIsLeaf, Softened, FittedConstants>> = 168;
template <int kOrder>
inline constexpr int kMostRegisters<SummarizeLeaf<float, kOrder>> = 88;
template <class Softened>
inline constexpr int kMostRegisters<EstimateAcceleration<float, Softened, FittedConstants>> = 64;
template <bool kWantsPotential, SofteningCase kCase>
inline constexpr int kMostRegisters<WarpNearField<float, kWantsPotential, kCase>> =
    kWantsPotential                            ? 96
    : kCase == SofteningCase::OnePlummerLength ? 64
                                               : 80;
template <bool kWantsPotential, SofteningCase kCase>
inline constexpr int kMostRegisters<WarpNearField<double, kWantsPotential, kCase>> =
    kWantsPotential || kCase != SofteningCase::OnePlummerLength ? 168 : 128;

// Cells differ in their work, and a block holds its registers until its last warp ends. So a block is one
// warp.
template <class Task>
__global__ void __maxnreg__(kMostRegisters<Task>)
    team_kernel(uint32_t first_cell, const __grid_constant__ Task task) {
  __shared__ typename Task::Workspace workspace;
  task(first_cell + blockIdx.x, Warp(), workspace);
}

template <>
struct DeviceLoops<CudaExec> {
  static uint32_t cells_per_yield(CudaExec& exec) { return 2048 * exec.multiprocessors(); }

  template <class Task>
  static void for_each_team(CudaExec& exec, Range cells, const Task& task) {
    exec.launch(team_kernel<Task>, cells.count, kWarpSize, 0, cells.first, task);
  }

  template <class Real>
  static void add_near_field(CudaExec& exec, Range leaves, const NearField<Real>& near) {
    with_softening_case(near.tree.softening, [&](auto softened) {
      if (near.potential != nullptr)
        return for_each_team(exec, leaves, WarpNearField<Real, true, softened()>{near});
      for_each_team(exec, leaves, WarpNearField<Real, false, softened()>{near});
    });
  }
};

}  // namespace orrery::tree

namespace orrery {

std::unique_ptr<ForceSolver> make_cuda_fmm_solver(CudaExec& exec, const SolverOptions& options) {
  return tree::make_fmm(exec, options);
}

}  // namespace orrery
