#pragma once

#include "driver/run/earlier_run.hpp"
#include "driver/run/run.hpp"

namespace orrery {

// Where a run picks up.
struct Start {
  Source source;           // the user's, or the checkpoint to go on from
  std::string given_name;  // of the user's
  Provenance provenance;
  std::optional<int64_t> steps_of_source;  // of the user's, if `source` is a checkpoint in its place
  bool owns_out = false;                   // the output, if it exists, is this run's to replace
  std::filesystem::path own_checkpoint;    // beside the output, and this run's to replace

  // Set if the source is one of the output's own files, and the run adds to what led to it.
  std::optional<Continuation> continuation;

  bool is_resumed() const { return steps_of_source.has_value(); }
};

// For a request to resume, the furthest whole checkpoint that an earlier try at this same run has left, to be
// run on the device that `source` asks for. Throws an Error if the outputs are those of another run.
Start choose_start(Source source, const RunRequest& request, RunListener& listener);

}  // namespace orrery
