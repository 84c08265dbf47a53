#include "sim/forces/solver_table.hpp"

#include "core/names.hpp"

namespace orrery {
namespace {

// Lets a kernel that knows only one Plummer length stay simple.
class WithFallback final : public ForceSolver {
 public:
  WithFallback(std::unique_ptr<ForceSolver> own, std::unique_ptr<ForceSolver> fallback)
      : own_(std::move(own)), fallback_(std::move(fallback)), last_used_(own_.get()) {}

  void evaluate(const ForceRequest& request) override {
    last_used_ = (request.source_softening().is_one_plummer_length() ? own_ : fallback_).get();
    last_used_->evaluate(request);
  }

  bool is_replayable(size_t count) const override { return last_used_->is_replayable(count); }
  std::optional<KernelResources> main_kernel() const override { return last_used_->main_kernel(); }

 private:
  std::unique_ptr<ForceSolver> own_;
  std::unique_ptr<ForceSolver> fallback_;
  ForceSolver* last_used_;
};

}  // namespace

SolverFactory<CpuExec> make_reference_solver, make_simd_solver, make_cpu_fmm_solver;
SolverFactory<CudaExec> make_one_thread_solver, make_one_block_solver, make_naive_solver, make_tiled_solver,
    make_blocked_solver, make_split_solver, make_symmetric_solver, make_tensor_solver, make_cuda_fmm_solver;

std::span<const SolverInfo> solver_table() {
  static constexpr SolverInfo kTable[] = {
      {.name = "reference",
       .description = "The plain double-precision loop on the CPU",
       .advantage = "The starting point: one pair at a time, with a square root and two divisions.",
       .on_cpu = make_reference_solver,
       .has_single = false,
       .has_any_softening = true},
      {.name = "simd",
       .description = "All pairs on every CPU core, with vector instructions",
       .advantage = "Up to 16 pairs an instruction, a fast reciprocal square root, and each pair once for "
                    "both its bodies.",
       .on_cpu = make_simd_solver,
       .has_any_softening = true},
      {.name = "one-thread",
       .description = "The CPU's loop in a single GPU thread",
       .advantage = "It beats nothing: one GPU thread is slower than one CPU core.",
       .on_gpu = if_cuda(make_one_thread_solver)},
      {.name = "one-block",
       .description = "A thread for each body, all in one block",
       .advantage = "A warp does 32 pairs in one instruction, and while it waits another warp runs.",
       .on_gpu = if_cuda(make_one_block_solver),
       .free_block_size = true},
      {.name = "naive",
       .description = "A thread for each body, reading global memory",
       .advantage = "Many blocks put every multiprocessor to work.",
       .on_gpu = if_cuda(make_naive_solver),
       .free_block_size = true},
      {.name = "tiled",
       .description = "The textbook kernel, with tiles in shared memory",
       .advantage = "A block fetches each body once, into shared memory, for all of its threads.",
       .on_gpu = if_cuda(make_tiled_solver),
       .free_block_size = true},
      {.name = "blocked",
       .description = "Tiles, with several bodies in each thread's registers",
       .advantage = "One read of shared memory serves four pairs.",
       .on_gpu = if_cuda(make_blocked_solver),
       .free_block_size = true},
      {.name = "split",
       .description = "A warp for each body, in one launch, for small N",
       .advantage =
           "With 32 threads for each body, a few thousand bodies fill the card. It wins only at small N.",
       .on_gpu = if_cuda(make_split_solver)},
      {.name = "symmetric",
       .description = "Each pair once, for both of its bodies",
       .advantage = "By Newton's third law, 17 instructions do the work of 26.",
       .on_gpu = if_cuda(make_symmetric_solver),
       .has_any_softening = true},
      {.name = "tensor",
       .description = "Every pair, with the distant ones on the tensor cores",
       .advantage =
           "Between distant tiles, distances and sums are matrix products. Sorting pays off at large N.",
       .on_gpu = if_cuda(make_tensor_solver),
       .has_double = false},
      {.name = "fmm",
       .description = "The fast multipole method, to the force error that you set",
       .advantage =
           "Distant groups of bodies interact as groups, so the work grows as N and not as its square.",
       .on_cpu = make_cpu_fmm_solver,
       .on_gpu = if_cuda(make_cuda_fmm_solver),
       .all_pairs = false,
       .has_any_softening = true},
  };
  return kTable;
}

const SolverInfo& SolverInfo::for_any_softening() const {
  return has_any_softening ? *this : find_by_name(solver_table(), "symmetric", "solver");
}

std::unique_ptr<ForceSolver> SolverInfo::make(CpuExec& exec, const SolverOptions& options) const {
  return on_cpu(exec, options);
}

std::unique_ptr<ForceSolver> SolverInfo::make(CudaExec& exec, const SolverOptions& options) const {
  if (has_any_softening) return on_gpu(exec, options);
  return std::make_unique<WithFallback>(on_gpu(exec, options), for_any_softening().on_gpu(exec, options));
}

const SolverInfo& fastest_all_pairs(Device device, Precision precision, size_t count) {
  // The crossovers on an H100. Smaller cards fill sooner, and lose little by waiting for these.
  constexpr size_t kFewestForSymmetric = 2200;
  constexpr size_t kFewestForTensor = 40'000;
  std::string_view name = "simd";
  if (device.gpu) {
    name = count < kFewestForSymmetric ? "split" : "symmetric";
    if (precision == Precision::Single && count >= kFewestForTensor) name = "tensor";
  }
  return find_by_name(solver_table(), name, "solver");
}

const SolverInfo& fastest_solver(Device device, Precision precision, size_t count) {
  // A little past the measured crossovers, since an exact answer is worth some time.
  constexpr size_t kFewestOnCpu = 30'000;
  constexpr size_t kFewestOnGpu = 100'000;
  if (count < (device.gpu ? kFewestOnGpu : kFewestOnCpu)) return fastest_all_pairs(device, precision, count);
  return find_by_name(solver_table(), "fmm", "solver");
}

}  // namespace orrery
