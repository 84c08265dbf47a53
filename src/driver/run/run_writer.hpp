#pragma once

#include <functional>
#include <future>
#include <utility>

#include "driver/run/diagnostics_log.hpp"
#include "driver/run/run_files.hpp"
#include "io/file_contents.hpp"

namespace orrery {

// A state, and its row of the log.
struct Output {
  std::shared_ptr<Snapshot> snapshot;
  Health health;
  int64_t steps = 0;
};

// Writes a run's files on a thread of its own, one output at a time, while the run steps on. A failed write
// is thrown by the next call. The order of writes is such that a run killed between any two can be resumed.
class RunWriter {
 public:
  struct Rules {
    bool series = false;  // there are numbered snapshots and a log
    bool replace_series = false;
    bool replace_out = false;
    double keep_log_before = 0;
    std::filesystem::path own_checkpoint;  // to replace, in place of starting a new one
    std::filesystem::path resumed_from;
  };

  struct Saved {
    double seconds = 0;
    std::string failure;  // empty if it was written
  };

  RunWriter(RunFiles files, Rules rules);

  // Throws now what would otherwise fail after the work, for snapshots numbered `first` to `last`.
  void require_writable(int64_t first, int64_t last) const;

  // With no number, only the row of the log is written.
  void start_numbered(std::optional<int64_t> number, Output output);
  // Writes the checkpoint beside the output. A failure is not thrown, since the run can go on without it.
  void start_checkpoint(std::shared_ptr<const Snapshot> snapshot);
  // How that went, once. Call it when idle.
  std::optional<Saved> take_saved() { return std::exchange(saved_, {}); }
  // The file that the run would be resumed from. Call it when idle.
  const std::filesystem::path& newest_checkpoint() const { return newest_checkpoint_; }

  // Waits. The state of a numbered snapshot that could not be written; null if there is none.
  std::shared_ptr<Snapshot> unwritten();
  bool is_idle();
  void wait();

  // These two wait for the write. An output that is a checkpoint takes the place of the one beside it.
  Notes write_last(const Output& output, bool is_logged);
  std::filesystem::path write_stopped(const Snapshot& snapshot);

 private:
  Notes write_out(const Snapshot& snapshot);
  void write_own_checkpoint(const Snapshot& snapshot);
  void log(const Output& output);

  RunFiles files_;
  Rules rules_;
  std::optional<DiagnosticsLog> log_;
  std::shared_ptr<Snapshot> unwritten_;
  std::optional<Saved> saved_;
  std::filesystem::path newest_checkpoint_;
  std::future<void> writing_;  // last, since it waits for a thread that uses the others
};

}  // namespace orrery
