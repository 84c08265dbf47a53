#include "sim/forces/solver_table.hpp"

#include "core/names.hpp"

namespace orrery {

SolverFactory<CpuExec> make_reference_solver;

std::span<const SolverInfo> solver_table() {
  static constexpr SolverInfo kTable[] = {
      {.name = "reference",
       .description = "The plain double-precision loop on the CPU",
       .advantage = "The starting point: one pair at a time, with a square root and two divisions.",
       .on_cpu = make_reference_solver,
       .has_single = false},
  };
  return kTable;
}

const SolverInfo& fastest_all_pairs(Device /*device*/, Precision /*precision*/, size_t /*count*/) {
  return find_by_name(solver_table(), "reference", "solver");
}

}  // namespace orrery
