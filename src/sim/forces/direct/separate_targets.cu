#include "sim/forces/direct/pair_once.cuh"

namespace orrery {

SolverFactory<CudaExec> make_split_solver, make_tiled_solver;

namespace {

class SeparateTargetSolver final : public ForceSolver {
 public:
  SeparateTargetSolver(CudaExec& exec, const SolverOptions& options)
      : enough_to_fill_(static_cast<size_t>(exec.multiprocessors()) * 128),
        for_few_(make_split_solver(exec, options)),
        for_many_(make_tiled_solver(exec, options)) {}

  void evaluate(const ForceRequest& request) override {
    (request.targets().count < enough_to_fill_ ? for_few_ : for_many_)->evaluate(request);
  }

 private:
  size_t enough_to_fill_;
  std::unique_ptr<ForceSolver> for_few_;
  std::unique_ptr<ForceSolver> for_many_;
};

}  // namespace

std::unique_ptr<ForceSolver> make_separate_target_solver(CudaExec& exec, Precision precision) {
  return std::make_unique<SeparateTargetSolver>(exec,
                                                SolverOptions{.precision = precision, .block_size = 128});
}

}  // namespace orrery
