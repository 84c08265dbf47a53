#pragma once

#include <functional>
#include <future>

#include "driver/run/diagnostics_log.hpp"
#include "driver/run/run_files.hpp"
#include "io/file_contents.hpp"

namespace orrery {

// A state, and its row of the log.
struct Output {
  std::shared_ptr<const Snapshot> snapshot;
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
  };

  RunWriter(RunFiles files, Rules rules);

  // Throws now what would otherwise fail after the work, for snapshots numbered `first` to `last`.
  void require_writable(int64_t first, int64_t last) const;

  // With no number, only the row of the log is written.
  void start_numbered(std::optional<int64_t> number, Output output);
  void throw_if_failed();
  void wait();

  // These two wait for the write.
  Notes write_last(const Output& output, bool is_logged);
  std::filesystem::path write_checkpoint(const Snapshot& snapshot);

 private:
  void write_own_checkpoint(const Snapshot& snapshot);
  void log(const Output& output);

  RunFiles files_;
  Rules rules_;
  std::optional<DiagnosticsLog> log_;
  std::future<void> writing_;  // last, since it waits for a thread that uses the others
};

}  // namespace orrery
