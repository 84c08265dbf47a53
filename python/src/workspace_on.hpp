#pragma once

#include <string>

#include "exec/buffer.hpp"
#include "workspace.hpp"

namespace orrery::python {

// WorkspaceOn<Exec> is Workspace's only implementation. `wait_for_others` returns when other libraries' work
// on the device is done, for an array says nothing of the stream that is filling it.
template <class Exec>
class WorkspaceOn final : public Workspace {
 public:
  WorkspaceOn(Device device, int exec_argument, void (*wait_for_others)())
      : device_(device), exec_(exec_argument), wait_for_others_(wait_for_others) {}

  Array allocate(size_t rows, size_t width, bool is_single) override {
    exec_.activate();
    Array array{.rows = rows, .width = width, .is_single = is_single, .device = device_};
    array.memory = {Exec::allocate(array.bytes()), Exec::release};
    return array;
  }

  Array gather(const ArrayView& view) override {
    const Array array = allocate(view.rows, view.width, false);
    wait_for_others_();
    const Gather gather{view.data,          view.width,     view.row_stride,
                        view.column_stride, view.is_single, array.numbers()};
    const size_t bad = exec_.reduce(view.rows * view.width, kNone, gather, Least{});
    if (bad == kNone) return array;
    throw UsageError(std::string(view.name) + "[" + std::to_string(bad / view.width) + "] is not finite");
  }

  Array to_single(const Array& array) override {
    const Array single = allocate(array.rows, array.width, true);
    exec_.for_each(array.rows * array.width,
                   Narrow{array.numbers(), static_cast<float*>(single.memory.get())});
    exec_.synchronize();
    return single;
  }

  void copy(const Array& to, const Array& from) override {
    exec_.activate();
    exec_.copy(static_cast<char*>(to.memory.get()), static_cast<const char*>(from.memory.get()),
               from.bytes());
    exec_.synchronize();
  }

  MassSummary summarise_masses(const Array& masses) override {
    exec_.activate();
    const Tally tally = exec_.reduce(masses.rows, Tally{0, 0, kNone}, Weigh{masses.numbers()}, AddUp{});
    if (tally.first_negative == kNone) return {tally.total, tally.massive_count};
    throw UsageError("masses[" + std::to_string(tally.first_negative) + "] is negative");
  }

  void evaluate(const Plan& plan, const ForceRequest& request, WorkControl& control) override {
    exec_.activate();
    // Taken out while it works, so that a solver that was interrupted is not used again.
    std::unique_ptr<ForceSolver> solver = std::move(solver_);
    if (!solver || plan.solver != solver_info_ || plan.settings != solver_settings_) {
      solver.reset();
      solver = plan.solver->make(exec_, plan.solver_options);
    }
    exec_.set_control(&control);
    solver->evaluate(request);
    exec_.synchronize();
    solver_ = std::move(solver);
    solver_info_ = plan.solver;
    solver_settings_ = plan.settings;
  }

  static constexpr size_t kNone = ~size_t{0};

  // Also gives its index if the value is not finite.
  struct Gather {
    const void* data;
    size_t width;
    int64_t row_stride, column_stride;
    bool is_single;
    double* dense;

    ORRERY_HD size_t operator()(size_t k) const {
      const int64_t at =
          static_cast<int64_t>(k / width) * row_stride + static_cast<int64_t>(k % width) * column_stride;
      dense[k] = is_single ? static_cast<const float*>(data)[at] : static_cast<const double*>(data)[at];
      return std::isfinite(dense[k]) ? kNone : k;
    }
  };

  struct Least {
    ORRERY_HD size_t operator()(size_t a, size_t b) const { return a < b ? a : b; }
  };

  struct Narrow {
    const double* from;
    float* to;

    ORRERY_HD void operator()(size_t k) const { to[k] = static_cast<float>(from[k]); }
  };

  struct Tally {
    double total;
    size_t massive_count;
    size_t first_negative;
  };

  struct Weigh {
    const double* mass;

    ORRERY_HD Tally operator()(size_t i) const { return {mass[i], mass[i] > 0, mass[i] < 0 ? i : kNone}; }
  };

  struct AddUp {
    ORRERY_HD Tally operator()(Tally a, Tally b) const {
      return {a.total + b.total, a.massive_count + b.massive_count,
              Least{}(a.first_negative, b.first_negative)};
    }
  };

 private:
  Device device_;
  Exec exec_;
  void (*wait_for_others_)();
  std::unique_ptr<ForceSolver> solver_;
  const SolverInfo* solver_info_ = nullptr;
  SimulationSettings solver_settings_;
};

}  // namespace orrery::python
