// For few bodies. A thread for each target would leave most of the card idle, so a whole warp takes a target
// and its lanes split the sources. Everything happens in one launch, scaling included.
//
// Limit: the microseconds that a launch takes, and then one read of shared memory for every pair.

#include "sim/forces/direct/launch_budget.cuh"
#include "sim/forces/direct/scaled_bodies.cuh"

namespace orrery {
namespace {

constexpr unsigned kWarps = 8;
constexpr unsigned kThreads = kWarps * kWarpSize;
constexpr unsigned kTile = 1024;

template <class Field, class Real = typename Field::Real>
__global__ __launch_bounds__(kThreads) void split_kernel(unsigned first_target, ForceRequest request) {
  __shared__ ScaledBody<Real> tile[kTile];
  const Scaling<Real> scaling = scaling_for_block<Real>(request);
  const Points targets = request.targets();
  const unsigned lane = threadIdx.x % kWarpSize;
  const unsigned i = first_target + blockIdx.x * kWarps + threadIdx.x / kWarpSize;
  const unsigned self = request.separate_targets ? ~0U : i;
  const Vec3<Real> target = scaling.position(targets.position[min(size_t{i}, targets.count - 1)]);
  FieldSum<Field> sum;

  const auto count = static_cast<unsigned>(request.sources.count);
  for (unsigned first = 0; first < count; first += kTile) {
    const unsigned length = min(kTile, count - first);
    __syncthreads();
#pragma unroll
    for (unsigned slot = 0; slot < kTile; slot += kThreads) {
      tile[slot + threadIdx.x] = scaling.body(request.sources, min(first + slot + threadIdx.x, count - 1));
    }
    __syncthreads();
#pragma unroll 8
    for (unsigned j = lane; j < length; j += kWarpSize)
      sum.add(target, tile[j], scaling.softening2, first + j == self);
    sum.settle();
  }

  Field total = sum.total();
  for (int part = 0; part < Field::kParts; ++part) total[part] = warp_sum(total[part]);
  if (lane == 0 && i < targets.count)
    store_total(scaling, request, i, total.acceleration.template as<double>(), total.potential);
}

template <class Real>
class SplitSolver final : public ForceSolver {
 public:
  explicit SplitSolver(CudaExec& exec) : exec_(exec) {}

  void evaluate(const ForceRequest& request) override {
    const auto targets = static_cast<unsigned>(request.targets().count);
    const unsigned step = targets_per_launch(request.sources.count);
    with_field_type<Real>(request, [&]<class Field>(Field) {
      for (unsigned first = 0; first < targets; first += step) {
        exec_.launch(split_kernel<Field>, divide_up(std::min(step, targets - first), kWarps), kThreads, 0,
                     first, request);
        if (step < targets) exec_.yield(static_cast<double>(first) / targets);
      }
    });
  }

  bool is_replayable(size_t count) const override { return targets_per_launch(count) >= count; }

  std::optional<KernelResources> main_kernel() const override {
    return resources_of(exec_, split_kernel<KernelField<Real, false>>, kThreads);
  }

 private:
  unsigned targets_per_launch(size_t sources) const {
    const double targets =
        interactions_per_launch<Real>(exec_) / 2 / static_cast<double>(std::max<size_t>(sources, kTile));
    return round_up(static_cast<unsigned>(targets) + 1, kWarps * exec_.multiprocessors());
  }

  CudaExec& exec_;
};

}  // namespace

std::unique_ptr<ForceSolver> make_split_solver(CudaExec& exec, const SolverOptions& options) {
  return make_in_precision<SplitSolver>(options.precision, exec);
}

}  // namespace orrery
