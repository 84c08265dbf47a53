#pragma once

#include <memory>

#include "core/work_control.hpp"
#include "sim/planning/plan.hpp"

namespace orrery::python {

// A caller's array of single or double precision, with any strides.
struct ArrayView {
  const void* data = nullptr;
  size_t rows = 0;
  size_t width = 1;
  int64_t row_stride = 0;  // in values
  int64_t column_stride = 0;
  bool is_single = false;
  Device device;
  std::string_view name;  // for messages
};

// A dense array that owns its memory.
struct Array {
  std::shared_ptr<void> memory;
  size_t rows = 0;
  size_t width = 1;
  bool is_single = false;
  Device device;

  size_t bytes() const { return rows * width * (is_single ? sizeof(float) : sizeof(double)); }
  double* numbers() const { return static_cast<double*>(memory.get()); }
  Vec3d* vectors() const { return static_cast<Vec3d*>(memory.get()); }
};

struct MassSummary {
  double total = 0;
  size_t massive_count = 0;
};

// Work on arrays in one device's memory. Each call has finished when it returns.
class Workspace {
 public:
  virtual ~Workspace() = default;

  virtual Array allocate(size_t rows, size_t width, bool is_single = false) = 0;
  // In double. Throws a UsageError that names the first row that is not finite.
  virtual Array gather(const ArrayView& view) = 0;
  virtual Array to_single(const Array& array) = 0;
  // Between any two of host memory and this device's.
  virtual void copy(const Array& to, const Array& from) = 0;
  // Throws a UsageError that names the first negative mass.
  virtual MassSummary summarise_masses(const Array& masses) = 0;
  // The solver and its buffers are kept for the next call.
  virtual void evaluate(const Plan& plan, const ForceRequest& request, WorkControl& control) = 0;
};

using WorkspaceFactory = std::unique_ptr<Workspace>(Device device, int threads);
WorkspaceFactory make_cpu_workspace, make_cuda_workspace;

// The calling thread's own.
Workspace& workspace(Device device, int threads = 0);

// The array itself if it is there already.
Array move_to(Device device, const Array& array);

}  // namespace orrery::python
