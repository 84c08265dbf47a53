#include "exec/cpu_exec.hpp"
#include "sim/backend/backend_on.hpp"

namespace orrery {

std::unique_ptr<Backend> make_cpu_backend(const Plan& plan, Snapshot& state, Clock clock) {
  return std::make_unique<BackendOn<CpuExec>>(static_cast<int>(plan.settings.threads), plan, state, clock);
}

}  // namespace orrery
