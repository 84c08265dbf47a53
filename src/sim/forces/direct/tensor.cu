// The ordinary lanes cannot issue more instructions, so most pairs go to the tensor cores. Bodies are sorted
// into compact tiles. Between two well-separated tiles, the distances and both sets of sums are matrix
// products (far_tiles.cuh); near tiles take the loop of `symmetric`. Every pair is still evaluated. Warps of
// both kinds share a multiprocessor, and keep different units of it busy.
//
// Limit: the half-precision arithmetic between the matrix products, and the near tiles, which are fewer the
// larger N is.

#include "sim/forces/direct/far_tiles.cuh"
#include "sim/forces/direct/launch_budget.cuh"
#include "sim/forces/direct/pair_once.cuh"

namespace orrery {
namespace {

constexpr int kResidentWarps = 12;  // leaves each thread 168 registers

enum class Method { Near, Rsqrt, FiveTerms, FourTerms, ThreeTerms };

__device__ Method choose_method(const Tile& own, const Tile& other, const TileGap& gap) {
  const bool is_quiet =
      gap.noise_from(other) <= own.tolerated_noise && gap.noise_from(own) <= other.tolerated_noise;
  if (!gap.is_far() || !is_quiet) return Method::Near;
  // From these distances on, the first term left out of the series stays near the rounding noise.
  if (gap.radii > 44) return Method::ThreeTerms;
  if (gap.radii > 20) return Method::FourTerms;
  return gap.radii > 10 ? Method::FiveTerms : Method::Rsqrt;
}

// Tiles are ranked by radius. A block is one warp, which owns a tile and meets a stretch of larger ones.
template <class Field>
__global__ __launch_bounds__(kWarpSize, kResidentWarps) void tensor_kernel(
    const ScaledBody<float>* __restrict__ bodies, const Tile* __restrict__ tiles, unsigned end_tile,
    unsigned stretch, const Scaling<float>* scaling, IntegerSums sums) {
  using Near = WarpGroup<Field, kTileSize / kWarpSize, 8>;
  using Far = FarTiles<Field>;
  __shared__ typename Near::Stage near_stage;
  __shared__ typename Far::Stage far_stage;
  const unsigned end = end_tile - blockIdx.y * stretch;
  const unsigned begin = max(end - min(end, stretch), blockIdx.x);
  if (begin >= end) return;

  // Each lane judges one tile of the stretch.
  const Tile& own = tiles[blockIdx.x];
  const Tile& judged = tiles[min(begin + threadIdx.x, end - 1)];
  const float softening2 = scaling->softening2;
  const TileGap gap(own, judged, softening2);
  const Method method = choose_method(own, judged, gap);
  const auto tiles_for = [&](Method wanted) {
    return __ballot_sync(kAllLanes, begin + threadIdx.x < end && method == wanted);
  };

  const unsigned near_tiles = tiles_for(Method::Near);
  if (near_tiles != 0) {
    Near group(bodies, own.first, softening2, sums, near_stage);
    for (unsigned left = near_tiles; left != 0; left &= left - 1) {
      const unsigned first = tiles[begin + __ffs(left) - 1].first;
      ScaledBody<float> next = bodies[first + threadIdx.x];
#pragma unroll 1
      for (unsigned k = 0; k < kTileSize; k += kWarpSize) {
        const ScaledBody<float> visitor = next;
        next = bodies[first + (k + kWarpSize) % kTileSize + threadIdx.x];
        group.meet(visitor, first + k);
      }
    }
    group.deposit();
  }
  if (__popc(near_tiles) == end - begin) return;

  Far matrices(bodies, own, softening2, sums, far_stage);
  const auto meet_all = [&]<class Weights>(Method wanted, Weights) {
    for (unsigned left = tiles_for(wanted); left != 0; left &= left - 1) {
      const int k = __ffs(left) - 1;
      matrices.template meet<Weights>(tiles[begin + k], __shfl_sync(kAllLanes, gap.squared, k));
    }
  };
  meet_all(Method::ThreeTerms, SeriesWeights<3>{});
  meet_all(Method::FourTerms, SeriesWeights<4>{});
  meet_all(Method::FiveTerms, SeriesWeights<5>{});
  meet_all(Method::Rsqrt, RsqrtWeights{});
  matrices.deposit();
}

class TensorSolver final : public ForceSolver {
 public:
  explicit TensorSolver(CudaExec& exec)
      : exec_(exec), separate_(make_separate_target_solver(exec, Precision::Single)) {}

  void evaluate(const ForceRequest& request) override {
    if (request.separate_targets) return separate_->evaluate(request);
    exec_.mark("tiling");
    scaled_.fill(exec_, request, kTileSize);
    const IntegerSums sums = sums_.begin(exec_, scaled_.size(), request);
    tiling_.build(exec_, scaled_);
    exec_.mark("force");
    with_field_type<float>(request, [&]<class Field>(Field) { meet_all_tiles<Field>(sums); });
    sums_.finish(exec_, sums, scaled_.scaling(), tiling_.order(), request);
  }

  std::optional<KernelResources> main_kernel() const override {
    return resources_of(exec_, tensor_kernel<KernelField<float, false>>, kWarpSize);
  }

 private:
  // The largest tiles go first: they have the most near neighbours, so their blocks are the longest.
  template <class Field>
  void meet_all_tiles(IntegerSums sums) {
    const unsigned tiles = tiling_.tile_count();
    const unsigned stretch = std::clamp<unsigned>(tiles / 64, 4, kWarpSize);
    // This kernel is quicker than the ones that the budget is set by, and loses more at the end of a launch.
    constexpr double kLaunchLength = 6;
    const double tile_pairs =
        kLaunchLength * interactions_per_launch<float>(exec_) / (2 * kTileSize * kTileSize);
    for (unsigned end = tiles; end > 0;) {
      const auto stretches =
          std::min(static_cast<unsigned>(tile_pairs / end / stretch) + 1, divide_up(end, stretch));
      exec_.launch(tensor_kernel<Field>, dim3(end, stretches), kWarpSize, 0, tiling_.bodies(),
                   tiling_.tiles(), end, stretch, scaled_.scaling(), sums);
      end -= std::min(end, stretches * stretch);
      if (end > 0) exec_.yield(1 - square(static_cast<double>(end) / tiles));
    }
  }

  CudaExec& exec_;
  std::unique_ptr<ForceSolver> separate_;
  ScaledBodies<float> scaled_;
  Tiling tiling_;
  IntegerSumStore sums_;
};

}  // namespace

std::unique_ptr<ForceSolver> make_tensor_solver(CudaExec& exec, const SolverOptions& /*options*/) {
  return std::make_unique<TensorSolver>(exec);
}

}  // namespace orrery
