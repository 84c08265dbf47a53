#pragma once

// What an earlier run left under the names of an output. A file of the user's may have such a name too, so
// the name alone decides nothing.

#include "driver/run/provenance.hpp"
#include "driver/run/run_files.hpp"

namespace orrery {

struct EarlierCheckpoint : RunOutline {
  std::filesystem::path path;
};

// Whether a checkpoint beside the output was written for it, and not for one in another format.
bool is_for_output(const Provenance& checkpoint, const RunFiles& files);
std::vector<EarlierCheckpoint> earlier_checkpoints(const RunFiles& files);

// Whether it is a checkpoint that lies at the time which its series has for this number.
bool is_snapshot_of_a_series(int64_t number, const std::filesystem::path& path);

bool is_same_file(const std::filesystem::path& a, const std::filesystem::path& b);

// Whether `source` is one of the output's own files, and `run` adds to its series.
bool continues_series(const RunFiles& files, const Provenance& run, const std::filesystem::path& source);

// Removes the result, snapshots, log and checkpoints, to make way for `run`, which starts from `source` at
// `time`. The source stays, and so does the part of a series that `run` continues.
void remove_earlier_run(const RunFiles& files, const Provenance& run, const std::filesystem::path& source,
                        double time);

}  // namespace orrery
