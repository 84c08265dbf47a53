#pragma once

#include <limits>

#include "core/frame.hpp"
#include "core/work_control.hpp"
#include "sim/diagnostics/diagnostics.hpp"
#include "sim/diagnostics/ledger.hpp"
#include "sim/forces/force_error.hpp"
#include "sim/planning/plan.hpp"

namespace orrery {

class Backend;

struct Forces {
  std::vector<Vec3d> acceleration;
  std::vector<double> potential;
};

struct BodyState {
  double mass = 0;
  Vec3d position{};
  Vec3d velocity{};
};

// One entry for each body, in the memory of the host or of the plan's device. Null if not wanted.
struct BodyArrays {
  double* mass = nullptr;
  Vec3d* position = nullptr;
  Vec3d* velocity = nullptr;
};

// Bodies moving under gravity, on the CPU or a GPU. Use it from one thread at a time.
class Simulation {
 public:
  static constexpr double kNever = std::numeric_limits<double>::infinity();
  static constexpr int64_t kAnySteps = std::numeric_limits<int64_t>::max();

  // A time within the next step, reached on a copy so that the trajectory does not change. Empty for the
  // end of the last whole step.
  using Moment = std::optional<double>;

  // Continues from the snapshot's restart state if it has one, so clear that after editing bodies.
  // No force is evaluated yet.
  Simulation(Snapshot snapshot, const SimulationSettings& settings);
  Simulation(Simulation&&) noexcept;
  Simulation& operator=(Simulation&&) noexcept;
  ~Simulation();

  // Takes up to `max_steps` whole steps, none of which ends after `until`, and returns how many.
  // If it throws, the state is that of a whole, good step. With merging on, size() and labels() can change.
  int64_t advance(int64_t max_steps, double until = kNever);

  // One step, if it fits, and the time of each of its phases: "integration", "force" and the solver's own.
  std::vector<PhaseTime> timed_step(double until = kNever);

  // Changes anything, the device included, and keeps the bodies. If it throws, nothing has changed.
  void configure(const SimulationSettings& settings);

  // With a control, long calls report their progress there, and throw Cancelled when it asks them to stop.
  void set_control(WorkControl* control);

  const Plan& plan() const;
  const Statistics& statistics() const { return statistics_; }
  double time() const;
  int64_t steps() const;
  size_t size() const { return labels_.id.size(); }
  // Ids, kinds, names, units and the like. It has no masses, positions or velocities.
  const Snapshot& labels() const { return labels_; }

  // A full checkpoint: with the pinned settings and the restart state.
  Snapshot snapshot(Moment moment = {});
  BodyState body(size_t index);
  void copy_bodies(const BodyArrays& to, Moment moment = {});
  // Takes finite values from the same memories; null keeps the present ones. The run goes on from `moment`
  // with the same plan, and its health is measured afresh.
  void move_bodies(const Vec3d* position, const Vec3d* velocity, Moment moment = {});
  // Reuses the frame's memory where it can, and keeps its origin.
  void pack(Frame& frame, Moment moment = {});

  // Each of these costs a force evaluation.
  Diagnostics diagnostics(Moment moment = {});
  Health health(Moment moment = {});  // against its first call, so make one before stepping
  Forces forces();
  ForceError force_error(size_t samples);

  // For benchmarks: the mean seconds of this many force evaluations, and the solver's CUDA kernel if it has
  // one.
  double time_forces(int64_t times);
  std::optional<KernelResources> main_kernel();

  // See ForceSolver::cell_boxes.
  std::vector<CellBox> cell_boxes(size_t most);

  // For a Simulation made by editing the bodies of `before`: its errors carry on, and the edit is booked.
  void inherit_health(Simulation& before);

 private:
  void keep_labels(Snapshot bodies);
  void book_change_of_law();
  void merge_contacts();
  // Runs step(most), which takes up to that many steps, with whatever must happen between them.
  template <class Step>
  void between_steps(int64_t max_steps, const Step& step);

  Snapshot labels_;
  Statistics statistics_;
  std::unique_ptr<Backend> backend_;
  std::optional<Ledger> ledger_;
  bool law_may_have_changed_ = true;
  bool contacts_are_merged_ = false;
  WorkControl* control_ = nullptr;
};

}  // namespace orrery
