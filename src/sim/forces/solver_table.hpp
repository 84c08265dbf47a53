#pragma once

#include <span>

#include "exec/devices.hpp"
#include "sim/forces/force_solver.hpp"

namespace orrery {

struct SolverInfo {
  std::string_view name;
  std::string_view description;
  std::string_view advantage;  // why it beats the row before
  SolverFactory<CpuExec>* on_cpu = nullptr;
  SolverFactory<CudaExec>* on_gpu = nullptr;
  bool has_single = true;
  bool has_double = true;
  bool all_pairs = true;
  bool free_block_size = false;

  bool runs_on(Device device) const { return device.gpu ? on_gpu != nullptr : on_cpu != nullptr; }
  bool has(Precision precision) const { return precision == Precision::Single ? has_single : has_double; }

  template <class Exec>
  std::unique_ptr<ForceSolver> make(Exec& exec, const SolverOptions& options) const {
    if constexpr (Exec::kIsGpu) {
      return on_gpu(exec, options);
    } else {
      return on_cpu(exec, options);
    }
  }
};

std::span<const SolverInfo> solver_table();

// What `direct` stands for. A fixed rule, never a timing, so that every run gives the same bits.
const SolverInfo& fastest_all_pairs(Device device, Precision precision, size_t count);

// What `auto` stands for: that, or `fmm`. Likewise a fixed rule.
const SolverInfo& fastest_solver(Device device, Precision precision, size_t count);

}  // namespace orrery
