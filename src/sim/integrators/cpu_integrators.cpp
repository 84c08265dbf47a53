#include "exec/cpu_exec.hpp"
#include "sim/forces/direct/cpu_jerk_sum.hpp"
#include "sim/integrators/integrator_table.hpp"

namespace orrery {

std::span<const IntegratorInfo> integrator_table() {
  static const auto rows = integrator_rows<CpuExec>();
  static const std::vector<IntegratorInfo> table(rows.begin(), rows.end());
  return table;
}

std::unique_ptr<Integrator<CpuExec>> make_integrator(System<CpuExec> system) {
  return make_from_table(system);
}

}  // namespace orrery
