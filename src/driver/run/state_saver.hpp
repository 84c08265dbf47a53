#pragma once

#include "driver/driver.hpp"
#include "driver/run/checkpoint_pace.hpp"
#include "driver/run/resume.hpp"
#include "driver/run/run_writer.hpp"

namespace orrery {

// Keeps a recent state of a run safe: on the disk, and for a GPU also on the host. It saves the last whole
// step, which costs no force evaluation and leaves the trajectory alone.
class StateSaver {
 public:
  StateSaver(const Start& start, const RunRequest& request, Driver& driver, RunWriter& writer,
             RunListener& listener);

  // A checkpoint that says which run it is from. The one before is let go.
  std::shared_ptr<Snapshot> take(Simulation::Moment moment = {},
                                 Provenance::Stage stage = Provenance::Stage::Unfinished);
  void mark(Snapshot& snapshot, Provenance::Stage stage);

  // Call it between steps. It never waits for a write.
  void save_if_due();
  // For when a numbered snapshot has saved the present step.
  void count_as_saved();
  // Waits for the write, and tells the listener where it is.
  void save_now();
  // Saves the last good state, and adds to the error where that is.
  Error save_after(const Error& error, bool has_series);

 private:
  void start_checkpoint();
  void hear_of_checkpoint();
  void refresh_spare();
  std::string saved_text(double time, const std::filesystem::path& path) const;

  const RunRequest& request_;
  Driver& driver_;
  RunWriter& writer_;
  RunListener& listener_;
  Provenance provenance_;
  std::string resumed_from_;  // empty for a run that starts from its source
  double start_time_;
  int64_t start_steps_;

  CheckpointPace pace_;
  std::optional<int64_t> saved_steps_;  // of the newest state on the disk
  double copying_seconds_ = 0;
  bool is_failing_ = false;
  std::shared_ptr<Snapshot> spare_;
  double spare_taken_ = wall_seconds();
};

}  // namespace orrery
