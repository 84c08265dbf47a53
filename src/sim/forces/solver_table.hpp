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
  bool has_any_softening = false;  // each body's own length, and the spline

  bool runs_on(Device device) const { return device.gpu ? on_gpu != nullptr : on_cpu != nullptr; }
  bool has(Precision precision) const { return precision == Precision::Single ? has_single : has_double; }

  // The solver that does this one's work unless the softening is one Plummer length: itself, or `symmetric`.
  const SolverInfo& for_any_softening() const;

  // What this makes takes any request, if need be by handing it to that solver.
  std::unique_ptr<ForceSolver> make(CpuExec& exec, const SolverOptions& options) const;
  std::unique_ptr<ForceSolver> make(CudaExec& exec, const SolverOptions& options) const;
};

std::span<const SolverInfo> solver_table();

// What `direct` stands for. A fixed rule, never a timing, so that every run gives the same bits.
const SolverInfo& fastest_all_pairs(Device device, Precision precision, size_t count);

// What `auto` stands for: that, or `fmm`. Likewise a fixed rule.
const SolverInfo& fastest_solver(Device device, Precision precision, size_t count);

}  // namespace orrery
