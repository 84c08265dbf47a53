#pragma once

// The launching and bookkeeping that the five simplest GPU kernels share, so that each one's file holds only
// its idea.

#include "sim/forces/direct/launch_budget.cuh"
#include "sim/forces/direct/scaled_bodies.cuh"

namespace orrery {

// The work of one launch: a range of sources and a range of targets.
template <class Real>
struct Patch {
  static constexpr unsigned kRun = FieldSum<KernelField<Real, false>>::kSettleEvery;

  ForceRequest request;
  const Scaling<Real>* scaling;
  const ScaledBody<Real>* sources;
  unsigned source_begin, source_end;  // multiples of kRun
  unsigned target_begin, target_end;

  __device__ Real softening2() const { return scaling->softening2; }
  __device__ bool is_self(unsigned target, unsigned source) const {
    return !request.separate_targets && target == source;
  }

  // A thread past the last target repeats the last target, and `deposit` drops its sum.
  __device__ Vec3<Real> target(unsigned i) const {
    return scaling->position(request.targets().position[min(i, target_end - 1)]);
  }

  template <class Field>
  __device__ void deposit(unsigned i, const Field& total) const {
    if (i >= target_end) return;
    request.acceleration[i] +=
        total.acceleration.template as<double>() * (kDeferredFactor<Real> * scaling->acceleration_unit);
    if constexpr (Field::kPotential)
      request.potential[i] += total.potential * (kDeferredFactor<Real> * scaling->potential_unit);
  }

  // One thread's whole sum for one target, with every source read from global memory.
  template <class Field>
  __device__ void sum_from_global_memory(unsigned i) const {
    const Vec3<Real> position = target(i);
    const Real softening = softening2();
    FieldSum<Field> sum;
    for (unsigned run = source_begin; run < source_end; run += kRun) {
#pragma unroll 8
      for (unsigned j = run; j < run + kRun; ++j) sum.add(position, sources[j], softening, is_self(i, j));
      sum.settle();
    }
    deposit(i, sum.total());
  }
};

// The shared memory whose size was given at the launch.
template <class T>
__device__ T* dynamic_shared_memory() {
  extern __shared__ uint4 shared_memory[];
  return reinterpret_cast<T*>(shared_memory);
}

// How a kernel is launched.
struct LaunchShape {
  unsigned threads = 1;             // in a block
  unsigned targets_per_thread = 1;  // in a launch
  bool one_block = false;
  bool stages_sources = false;  // one source for each thread, in dynamic shared memory
};

// `Kernel` has `shape(block_size)` and `kernel<Field>()`.
template <class Kernel, class Real>
class PatchSolver final : public ForceSolver {
 public:
  PatchSolver(CudaExec& exec, const SolverOptions& options)
      : exec_(exec),
        shape_(Kernel::shape(round_up(static_cast<unsigned>(options.block_size), Patch<Real>::kRun))) {}

  void evaluate(const ForceRequest& request) override {
    const auto targets = static_cast<unsigned>(request.targets().count);
    sources_.fill(exec_, request, Patch<Real>::kRun);
    exec_.zero(request.acceleration, targets);
    if (request.potential != nullptr) exec_.zero(request.potential, targets);

    const unsigned per_block = shape_.threads * shape_.targets_per_thread;
    const unsigned target_step = shape_.one_block ? per_block : targets;
    const unsigned source_step = sources_per_launch(target_step);
    const bool is_long = target_step < targets || source_step < sources_.size();
    with_field_type<Real>(request, [&]<class Field>(Field) {
      for (unsigned i = 0; i < targets; i += target_step) {
        for (unsigned j = 0; j < sources_.size(); j += source_step) {
          const Patch<Real> patch{request,
                                  sources_.scaling(),
                                  sources_.data(),
                                  j,
                                  std::min(j + source_step, sources_.size()),
                                  i,
                                  std::min(i + target_step, targets)};
          exec_.launch(Kernel::template kernel<Field>(), divide_up(patch.target_end - i, per_block),
                       shape_.threads, shared_bytes(), patch);
          const double swept = static_cast<double>(patch.source_end) / sources_.size();
          if (is_long) exec_.yield((i + swept * (patch.target_end - i)) / targets);
        }
      }
    });
  }

  bool is_replayable(size_t count) const override {
    return !shape_.one_block && sources_per_launch(count) >= round_up(count, Patch<Real>::kRun);
  }

  std::optional<KernelResources> main_kernel() const override {
    return resources_of(exec_, Kernel::template kernel<KernelField<Real, false>>(), shape_.threads,
                        shared_bytes());
  }

 private:
  size_t shared_bytes() const {
    return shape_.stages_sources ? shape_.threads * sizeof(ScaledBody<Real>) : 0;
  }

  unsigned sources_per_launch(size_t targets) const {
    // Fewer threads than this leave a multiprocessor waiting, and finish no sooner.
    constexpr double kThreadsToFill = 512;
    const double busiest =
        shape_.one_block ? std::max<double>(targets, kThreadsToFill * shape_.targets_per_thread)
                         : std::max(static_cast<double>(targets) / exec_.multiprocessors(), kThreadsToFill);
    const double sources = interactions_per_launch_and_multiprocessor<Real>(exec_) / busiest;
    return round_up(static_cast<unsigned>(sources) + 1, std::max(shape_.threads, Patch<Real>::kRun));
  }

  CudaExec& exec_;
  LaunchShape shape_;
  ScaledBodies<Real> sources_;
};

template <class Kernel>
std::unique_ptr<ForceSolver> make_patch_solver(CudaExec& exec, const SolverOptions& options) {
  if (options.precision == Precision::Single)
    return std::make_unique<PatchSolver<Kernel, float>>(exec, options);
  return std::make_unique<PatchSolver<Kernel, double>>(exec, options);
}

}  // namespace orrery
