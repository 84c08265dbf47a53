// The plain double loop, one target to a call. A square root and two divisions for each pair limit it.

#include "exec/cpu_exec.hpp"
#include "sim/forces/exact_sum.hpp"

namespace orrery {
namespace {

class ReferenceSolver final : public ForceSolver {
 public:
  explicit ReferenceSolver(CpuExec& exec) : exec_(exec) {}

  void evaluate(const ForceRequest& request) override {
    constexpr size_t kPairsPerTask = size_t{1} << 16;
    constexpr size_t kTasksPerYield = 128;
    const Points targets = request.targets();
    const size_t grain = divide_up(kPairsPerTask, request.sources.count + 1);
    const size_t batch = grain * kTasksPerYield;
    for (size_t first = 0; first < targets.count; first += batch) {
      exec_.yield(static_cast<double>(first) / static_cast<double>(targets.count));
      const auto sum = [&](size_t k) {
        const size_t i = first + k;
        const Field field = exact_field(request, i, 0, request.sources.count);
        request.acceleration[i] = request.gravitational_constant * field.acceleration;
        if (request.potential != nullptr)
          request.potential[i] = request.gravitational_constant * field.potential;
      };
      exec_.for_each(std::min(batch, targets.count - first), sum, grain);
    }
  }

 private:
  CpuExec& exec_;
};

}  // namespace

std::unique_ptr<ForceSolver> make_reference_solver(CpuExec& exec, const SolverOptions& /*options*/) {
  return std::make_unique<ReferenceSolver>(exec);
}

}  // namespace orrery
