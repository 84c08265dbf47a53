#include "sim/forces/solver_table.hpp"

#include "core/names.hpp"

namespace orrery {

SolverFactory<CpuExec> make_reference_solver, make_simd_solver;

std::span<const SolverInfo> solver_table() {
  static constexpr SolverInfo kTable[] = {
      {.name = "reference",
       .description = "The plain double-precision loop on the CPU",
       .advantage = "The starting point: one pair at a time, with a square root and two divisions.",
       .on_cpu = make_reference_solver,
       .has_single = false},
      {.name = "simd",
       .description = "All pairs on every CPU core, with vector instructions",
       .advantage =
           "Up to 16 pairs an instruction, an estimated root, and each pair once for both its bodies.",
       .on_cpu = make_simd_solver},
  };
  return kTable;
}

const SolverInfo& fastest_all_pairs(Device /*device*/, Precision /*precision*/, size_t /*count*/) {
  return find_by_name(solver_table(), "simd", "solver");
}

}  // namespace orrery
