#pragma once

#include <limits>

#include "core/frame.hpp"
#include "core/work_control.hpp"
#include "sim/collisions/event_log.hpp"
#include "sim/diagnostics/trials.hpp"
#include "sim/forces/force_error.hpp"
#include "sim/planning/plan.hpp"

namespace orrery {

class Backend;

struct Forces {
  std::vector<Vec3d> acceleration;
  std::vector<double> potential;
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
  // end of the last whole step. Any other time is a UsageError.
  using Moment = std::optional<double>;

  // Continues from the snapshot's restart state if it has one, so clear that after editing bodies. Whatever
  // is on "auto" is chosen from the bodies as they are. No force is evaluated yet.
  Simulation(Snapshot snapshot, const SimulationSettings& settings);
  // The same with a plan that was made for these bodies, so that its automatic choices stand.
  static Simulation with_plan(Snapshot snapshot, const Plan& plan);
  Simulation(Simulation&&) noexcept;
  Simulation& operator=(Simulation&&) noexcept;
  ~Simulation();

  // Takes up to `max_steps` whole steps, none of which ends after `until`, and returns how many.
  // If it throws, the state is that of a whole, good step. With tracers or merging, size() and labels() can
  // change.
  int64_t advance(int64_t max_steps, double until = kNever);

  // One step, if it fits, and the time of each of its phases: "integration", "force" and the solver's own.
  std::vector<PhaseTime> timed_step(double until = kNever);

  // Changes anything, the device included, and keeps the bodies: see `reconcile`. If it throws, nothing has
  // changed. The new settings are judged only on the steps beyond `shown`.
  void configure(const SimulationSettings& settings, Moment shown = {});

  // With a control, long calls report their progress there, and throw Cancelled when it asks them to stop.
  void set_control(WorkControl* control);

  const Plan& plan() const;
  // As last measured, but for the numbers of bodies, which are up to date.
  const Statistics& statistics() const { return statistics_; }
  // What there was to say about the restart state.
  const std::vector<std::string>& notes() const { return notes_; }
  double time() const;
  int64_t steps() const;
  size_t size() const { return statistics_.count; }
  const Units& units() const { return statistics_.units; }
  // Whether `time` can be a Moment.
  bool is_within_next_step(double time);
  // After mergers, the first call takes a pass over all of them.
  const Labels& labels() const;

  // The mergers and removals since this Simulation was made, step by step.
  const EventLog& log() const { return log_; }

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
  Health health(Moment moment = {});        // since the first step
  double energy_error(Moment moment = {});  // the same as in that, with no verdict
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
  Simulation(Snapshot snapshot, const SimulationSettings& settings, const Plan* earlier);

  Snapshot bodies(Moment moment);
  std::optional<Diagnostics> settle_books();
  EnergyErrors audit(Moment moment, Health& health, ForceError* error);
  void open_trials();
  void update_findings(double now, const EnergyErrors& energy);
  void update_findings(const Diagnostics& now);
  void merge_contacts();
  void follow_mergers(const MergerChange& change);
  void remove_lost_tracers();
  void recount();
  // Runs step(most), which takes up to that many steps, with whatever must happen between them.
  template <class Step>
  void between_steps(int64_t max_steps, const Step& step);
  // Checks the moment, runs work(), and puts names to the bodies in what an integrator throws.
  template <class Work>
  auto guarded(Moment moment, const Work& work);

  std::unique_ptr<Backend> backend_;
  mutable Labels labels_;  // by row: see Particles
  SettingsText source_settings_;
  bool units_are_doubtful_ = false;
  bool has_softenings_ = false;
  std::vector<std::string> notes_;

  Statistics statistics_;
  std::optional<int64_t> measured_at_step_;  // empty if the bodies have changed in another way since
  std::optional<int64_t> surveyed_at_step_;  // the same, but it may have been within the next step

  std::optional<Ledger> ledger_;
  double configured_at_ = 0;
  double judged_after_ = -kNever;  // within a step, which a moment takes on a copy
  std::optional<Trials> trials_;
  Findings earlier_findings_;  // before those trials began
  Findings findings_;          // with them, at the last audit
  std::optional<ForceError> force_error_;
  int64_t forces_checked_at_ = 0;
  EventLog log_;
  bool books_are_settled_ = false;
  bool contacts_are_merged_ = false;
  WorkControl* control_ = nullptr;
};

}  // namespace orrery
