#pragma once

#include <filesystem>

#include "core/wall_clock.hpp"
#include "driver/source.hpp"
#include "sim/simulation.hpp"

namespace orrery {

// Times are in the source's units. The run ends at whichever limit comes first.
struct RunRequest {
  std::optional<double> until;   // an absolute time
  std::optional<int64_t> steps;  // counted from the source, so a resumed run ends where an unbroken one does
  std::optional<double> every;   // the time between numbered snapshots
  std::filesystem::path out;     // empty if nothing is to be written
  bool resume = false;
  bool force = false;
  std::function<double()> clock = wall_seconds;  // says when a checkpoint is due
};

struct RunResult {
  double time = 0;
  int64_t steps = 0;        // since the source
  int64_t total_steps = 0;  // with those that led to the source, if it is a checkpoint
  int64_t steps_taken = 0;  // by this call
  double stepping_seconds = 0;
  size_t bodies = 0;
  int64_t snapshots = 0;  // numbered ones, written by this call
  size_t mergers = 0;     // likewise
  size_t removals = 0;
  Plan plan;
  Health health;
};

// Called on the thread that runs.
class RunListener {
 public:
  virtual ~RunListener() = default;
  virtual void note(std::string_view /*text*/) {}
  virtual void started(const Simulation& /*simulation*/, double /*time*/) {}
  // The fraction is of the work that was left when this call began.
  virtual void advanced(const Simulation& /*simulation*/, double /*fraction*/) {}
  // Called when the control has stopped the work. To get a checkpoint and have the run go on, take the
  // control's request back and return true.
  virtual bool goes_on_after_stop() { return false; }
};

// Runs to the end with no display, and keeps a recent checkpoint beside its output. If `control` or a failure
// stops it early, it writes a checkpoint of the last good state and throws an Error that names the file.
RunResult run_to_end(Source source, const RunRequest& request, WorkControl& control, RunListener& listener);

}  // namespace orrery
