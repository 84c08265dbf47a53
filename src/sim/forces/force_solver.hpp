#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "core/vec3.hpp"
#include "exec/exec.hpp"
#include "sim/forces/softening.hpp"

namespace orrery {

enum class Precision { Single, Double };

inline std::string_view precision_name(Precision precision) {
  return precision == Precision::Single ? "single" : "double";
}

inline Precision precision_named(std::string_view name) {
  return name == "single" ? Precision::Single : Precision::Double;
}

struct Sources {
  const Vec3d* position = nullptr;
  const double* mass = nullptr;
  size_t count = 0;
  double total_mass = 0;
  const double* softening = nullptr;  // each source's own length, in place of the request's
};

struct Points {
  const Vec3d* position = nullptr;
  size_t count = 0;
  const double* softening = nullptr;  // given if, and only if, the sources have their own
};

// Every pointer is in the memory of the solver's Exec. A source at the very place of a target pulls it
// nowhere.
struct ForceRequest {
  Sources sources;
  // Without it the targets are the sources, each left out of its own potential. That is the fast case.
  std::optional<Points> separate_targets;
  double gravitational_constant = 1;
  double softening = 0;  // where the bodies have their own lengths, the largest of them
  SofteningKernel kernel = SofteningKernel::Plummer;

  Vec3d* acceleration = nullptr;  // one for each target, overwritten
  double* potential = nullptr;    // likewise, or null if not wanted

  ORRERY_HD Points targets() const {
    return separate_targets.value_or(Points{sources.position, sources.count, sources.softening});
  }
  ORRERY_HD Softening source_softening() const { return {softening, sources.softening, kernel}; }
  ORRERY_HD Softening target_softening() const { return {softening, targets().softening, kernel}; }
};

// What a CUDA kernel takes of a multiprocessor.
struct KernelResources {
  int registers = 0;  // for each thread
  int shared_bytes = 0;
  int threads = 0;       // in a block
  double occupancy = 0;  // the share of a multiprocessor's threads that can be resident
};

// The box around the bodies of one cell of a tree.
struct CellBox {
  Vec3d low;
  Vec3d high;
};

// There is at least one source and one target.
// The same request gives the same bits, whatever was asked before. Long work calls Exec::yield.
class ForceSolver {
 public:
  virtual ~ForceSolver() = default;
  virtual void evaluate(const ForceRequest& request) = 0;

  // Whether a repeated request of this size only queues the same kernels again, so that they can be recorded.
  virtual bool is_replayable(size_t /*count*/) const { return false; }
  virtual std::optional<KernelResources> main_kernel() const { return std::nullopt; }
  // Of the last evaluation's tree, if any: the finest level with at most this many cells, or else the top.
  virtual std::vector<CellBox> cell_boxes(size_t /*most*/) { return {}; }
};

struct SolverOptions {
  Precision precision = Precision::Single;
  int block_size = 256;
  double force_error = 1e-3;  // relative, at the 99th percentile, for a solver that approximates
};

template <class Exec>
using SolverFactory = std::unique_ptr<ForceSolver>(Exec& exec, const SolverOptions& options);

template <template <class Real> class Solver, class... Arguments>
std::unique_ptr<ForceSolver> make_in_precision(Precision precision, Arguments&... arguments) {
  if (precision == Precision::Single) return std::make_unique<Solver<float>>(arguments...);
  return std::make_unique<Solver<double>>(arguments...);
}

}  // namespace orrery
