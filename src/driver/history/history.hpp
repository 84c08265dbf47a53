#pragma once

// Rewind. A run is a first state and a log of the changes made to it, so any step of it can be computed
// again, with the same bits. Checkpoints only shorten that replay.

#include <algorithm>
#include <mutex>

#include "driver/editing/body_edit.hpp"
#include "driver/history/checkpoints.hpp"
#include "driver/worker/worker_types.hpp"

namespace orrery {

// The history, as a timeline draws it.
struct Timeline {
  struct Mark {
    double time = 0;
    bool is_edit = false;  // of bodies, not of settings
  };

  bool has_edits() const { return std::ranges::any_of(marks, &Mark::is_edit); }
  bool has_edits_after_start() const {
    return std::ranges::any_of(marks, [&](Mark mark) { return mark.is_edit && mark.time > start.time; });
  }

  bool can_rewind = false;  // false if not even one checkpoint fits the budget
  Clock start;
  Clock end;
  std::vector<Mark> marks;
  std::string undo;  // what an undo would take back; empty if there is nothing

  bool is_edited = false;  // the bodies on show are not just those of the source

  size_t checkpoints = 0;
  size_t bytes = 0;
  size_t budget = 0;
};

// Give it to Worker::observe. Call it from jobs of Worker::change; only timeline() is for other threads.
class History final : public WorkerObserver {
 public:
  // An eighth of the host's memory, and at most 4 GiB.
  static size_t default_budget();

  // A checkpoint is taken after at least `spacing` seconds of stepping.
  explicit History(size_t budget = default_budget(), double spacing = 0.1);

  // Goes to the last recorded step that is after neither the target's step nor its time. Returns false if
  // `seconds` ran out first: call again to go on.
  bool seek(Driver& driver, Clock target, double seconds = Simulation::kNever);

  // Makes the edit at the moment on show. In the past, that starts a new branch in place of what followed.
  void edit(Driver& driver, BodyEdit edit, std::string description);

  // Takes the last edit out, and brings back the branch that it replaced. It goes back only as far as the
  // checkpoint before, and returns the place of the edit to `seek`, so that a long replay can be interrupted.
  // Empty if there is no edit.
  std::optional<Clock> undo(Driver& driver);

  // The first bodies with every edit on the timeline made at once, whenever it was made first. Empty if they
  // did not fit the budget. A job of Worker::ask may call it too.
  std::optional<Snapshot> edited_start(const Driver& driver) const;

  void set_budget(Driver& driver, size_t budget);

  // For a simulation that has been replaced by an unrelated one. Nothing is recorded until `loaded`.
  void forget(Driver& driver);

  Timeline timeline() const;

  void loaded(Driver& driver) override;
  int64_t before_steps(Driver& driver) override;
  void stepped(Driver& driver) override;
  void changed(Driver& driver) override;

 private:
  struct Branch;

  struct Change {
    Clock clock;  // just after it
    SimulationSettings settings;
    std::optional<BodyEdit> edit;
    std::string description;
    std::shared_ptr<const Branch> replaced;  // by an edit

    bool is_edit() const { return edit.has_value(); }
    size_t bytes() const;
  };

  // The rest of a timeline, from some place on it.
  struct Branch {
    std::vector<Change> changes;
    Clock end;
  };

  TimelinePlace here(const Driver& driver) const;
  void extend_end(const Driver& driver);
  bool is_due(const Driver& driver) const;
  void replay_change(Driver& driver);
  void restore(Driver& driver, const Checkpoint& checkpoint);
  bool go_to(Driver& driver, const TimelinePlace& target, double seconds);
  void record(Driver& driver, Change change);
  void take_checkpoint(Driver& driver);
  void keep_to_budget();
  void publish();

  size_t budget_;
  double spacing_;
  Checkpoints checkpoints_;
  std::vector<Change> changes_;
  size_t change_bytes_ = 0;
  Clock end_;

  // Of the driver's simulation.
  size_t made_ = 0;
  bool has_forgotten_edits_ = false;
  SimulationSettings settings_;

  double steps_began_ = 0;
  double work_since_checkpoint_ = 0;
  double checkpoint_cost_ = 0;

  mutable std::mutex mutex_;
  Timeline timeline_;
};

}  // namespace orrery
