// Targets that are not the sources: tracers, or the few bodies that are due in a block step. A warp keeps a
// few targets in registers, the same in every lane, and its lanes split one slice of the sources. The fewer
// the targets, the more slices, so that even one target fills the card. A second kernel adds the slices in a
// fixed order.
//
// Limit: the 13 instructions of a pair or, for a handful of targets, reading the sources.

#include "sim/forces/direct/launch_budget.cuh"
#include "sim/forces/direct/pair_once.cuh"
#include "sim/forces/direct/scaled_bodies.cuh"

namespace orrery {

SolverFactory<CudaExec> make_split_solver, make_tiled_solver;

namespace {

constexpr unsigned kWarps = 4;
constexpr unsigned kThreads = kWarps * kWarpSize;
template <class Real>
constexpr unsigned kTargets = std::is_same_v<Real, float> ? 8 : 4;

// The work of one launch.
struct Slices {
  unsigned first_target;
  unsigned targets;
  unsigned sources;  // padded to whole warps
  unsigned length;   // of a slice, likewise
  unsigned count;
  double* sums;  // [target][slice][part], if there is more than one slice

  __device__ double* sum(unsigned target, unsigned slice) const {
    return sums + 4 * (size_t{target} * count + slice);
  }
};

// The warps of a block take the same slice, so that they find it in the cache.
template <class Field, SofteningCase kCase, class Real = typename Field::Real,
          class Body = BodyFor<Real, kCase>>
__global__ __launch_bounds__(kThreads) void slice_kernel(ForceRequest request,
                                                         const Body* __restrict__ sources,
                                                         const Scaling<Real>* scaling, Slices slices) {
  constexpr unsigned kEach = kTargets<Real>;
  constexpr unsigned kRun = FieldSum<Field>::kSettleEvery * kWarpSize;
  __shared__ Body staged[kWarps][kEach];
  const unsigned lane = threadIdx.x % kWarpSize;
  const unsigned warp = threadIdx.x / kWarpSize;
  const unsigned groups = divide_up(slices.targets, kEach);
  const unsigned first = (blockIdx.x * kWarps + warp) % groups * kEach;
  const unsigned slice = (blockIdx.x * kWarps + warp) / groups;
  if (slice >= slices.count) return;
  const bool has_target = lane < kEach && first + lane < slices.targets;
  const unsigned target = slices.first_target + first + (has_target ? lane : 0);
  if (lane < kEach) staged[warp][lane] = scaling->template target<Body>(request, target);
  __syncwarp();
  Body targets[kEach];
  for (unsigned k = 0; k < kEach; ++k) targets[k] = staged[warp][k];

  const Real softening2 = shared_softening2<kCase>(*scaling);
  const unsigned end = min((slice + 1) * slices.length, slices.sources);
  FieldSum<Field> sums[kEach];
  Body next = sources[slice * slices.length + lane];
  for (unsigned run = slice * slices.length; run < end; run += kRun) {
#pragma unroll 2
    for (unsigned j = run; j < min(run + kRun, end); j += kWarpSize) {
      const Body source = next;
      next = sources[min(j + kWarpSize, end - kWarpSize) + lane];  // on its way while this one is met
      for_each_pair<kCase, FastCube, kEach>(targets, source, softening2, [&](int k, const auto& pair) {
        sums[k].recent.add(pair, source.mass);
      });
    }
#pragma unroll
    for (unsigned k = 0; k < kEach; ++k) sums[k].settle();
  }

  Field own;
#pragma unroll
  for (unsigned k = 0; k < kEach; ++k) {
    Field total = sums[k].total();
    for (int part = 0; part < Field::kParts; ++part) total[part] = warp_sum(total[part]);
    if (lane == k) own = total;
  }
  if (!has_target) return;
  if (slices.count == 1)
    return store_total(*scaling, request, target, own.acceleration.template as<double>(), own.potential);
  double* sum = slices.sum(first + lane, slice);
  for (int axis = 0; axis < 3; ++axis) sum[axis] = own.acceleration[axis];
  sum[3] = own.potential;
}

// A warp for each target.
template <class Real>
__global__ void add_slices_kernel(ForceRequest request, const Scaling<Real>* scaling, Slices slices) {
  double total[4] = {};
#pragma unroll 8
  for (unsigned slice = threadIdx.x; slice < slices.count; slice += kWarpSize) {
    for (int part = 0; part < 4; ++part) total[part] += slices.sum(blockIdx.x, slice)[part];
  }
  for (double& part : total) part = warp_sum(part);
  if (threadIdx.x == 0)
    store_total(*scaling, request, slices.first_target + blockIdx.x, {total[0], total[1], total[2]},
                total[3]);
}

template <class Real>
class SeparateTargetSolver final : public ForceSolver {
 public:
  SeparateTargetSolver(CudaExec& exec, const SolverOptions& options)
      : exec_(exec),
        for_few_(make_split_solver(exec, options)),
        for_many_(make_tiled_solver(exec, options)) {}

  void evaluate(const ForceRequest& request) override {
    // So few sources are not worth slicing, and these kernels spend less on each target.
    constexpr size_t kFewSources = 2048;
    if (request.sources.count <= kFewSources && request.source_softening().is_one_plummer_length())
      return (request.targets().count < enough_to_fill() ? for_few_ : for_many_)->evaluate(request);
    with_softening_case(request.source_softening(), [&](auto softened) {
      with_field_type<Real>(request,
                            [&]<class Field>(Field) { run<Field, decltype(softened)::value>(request); });
    });
  }

 private:
  unsigned enough_to_fill() const { return 128 * exec_.multiprocessors(); }

  template <class Field, SofteningCase kCase>
  void run(const ForceRequest& request) {
    // A warp pays for adding up its lanes, so a slice is no shorter than this.
    constexpr unsigned kShortestSlice = 512;
    auto& sources = sources_.template of<kCase>();
    sources.fill(exec_, request, kWarpSize);
    const auto targets = static_cast<unsigned>(request.targets().count);
    const double affordable = interactions_per_launch<Real>(exec_) / std::max(sources.size(), kShortestSlice);
    const unsigned step = round_up(static_cast<unsigned>(affordable) + 1, kTargets<Real>);
    for (unsigned first = 0; first < targets; first += step) {
      Slices slices{first, std::min(step, targets - first), sources.size()};
      const unsigned groups = divide_up(slices.targets, kTargets<Real>);
      const unsigned length = divide_up(sources.size(), divide_up(enough_to_fill(), groups));
      slices.length = round_up(std::max(length, kShortestSlice), kWarpSize);
      slices.count = divide_up(sources.size(), slices.length);
      // Always the most that can be needed, so that the number of targets can change without an allocation.
      if (slices.count > 1) slices.sums = sums_.resize(size_t{4} * 2 * enough_to_fill() * kTargets<Real>);
      exec_.launch(slice_kernel<Field, kCase>, divide_up(groups * slices.count, kWarps), kThreads, 0, request,
                   sources.data(), sources.scaling(), slices);
      if (slices.count > 1)
        exec_.launch(add_slices_kernel<Real>, slices.targets, kWarpSize, 0, request, sources.scaling(),
                     slices);
      if (step < targets) exec_.yield(static_cast<double>(first) / targets);
    }
  }

  CudaExec& exec_;
  std::unique_ptr<ForceSolver> for_few_;
  std::unique_ptr<ForceSolver> for_many_;
  ScaledBodiesByCase<Real> sources_;
  Buffer<double, CudaExec> sums_;
};

}  // namespace

std::unique_ptr<ForceSolver> make_separate_target_solver(CudaExec& exec, Precision precision) {
  const SolverOptions options{.precision = precision, .block_size = 128};
  return make_in_precision<SeparateTargetSolver>(precision, exec, options);
}

}  // namespace orrery
