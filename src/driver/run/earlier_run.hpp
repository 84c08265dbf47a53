#pragma once

// What an earlier run left under the names of an output. A file of the user's may have such a name too, so
// the name alone decides nothing.

#include "driver/run/provenance.hpp"
#include "driver/run/run_files.hpp"

namespace orrery {

struct EarlierCheckpoint : RunOutline {
  std::filesystem::path path;
};

// The outputs that differ from this one only in their extension, and so share the names of its logs.
std::vector<RunFiles> in_other_formats(const RunFiles& files);

// Whether there is a result or a series that Orrery wrote in CSV or Tipsy.
bool has_plain_files(const RunFiles& files);

// Whether a checkpoint beside the output was written for it, and not for one in another format.
bool is_for_output(const Provenance& checkpoint, const RunFiles& files);
std::vector<EarlierCheckpoint> earlier_checkpoints(const RunFiles& files);

// Its time, if it is a checkpoint that lies at the time which its series has for this number.
std::optional<double> time_in_series(int64_t number, const std::filesystem::path& path);

// The numbers and times of the snapshots that a run wrote for this output.
std::map<int64_t, double> earlier_series(const RunFiles& files);

bool is_same_file(const std::filesystem::path& a, const std::filesystem::path& b);

// The part of an earlier run that leads to the source of a new one.
struct Continuation {
  double time = 0;           // of the source
  int64_t last_number = -1;  // of the last snapshot up to then, if there is one
  double last_time = 0;
};

// Empty unless `source`, whose bodies are at `time`, is one of the files of the output's earlier run.
std::optional<Continuation> find_continuation(const RunFiles& files, const std::filesystem::path& source,
                                              double time);

Continuation earlier_run_up_to(const RunFiles& files, double time);

// Removes the result, snapshots, logs and checkpoints, but for the sources and what is `kept`. Returns the
// files that have such names and are not known to be a run's.
std::vector<std::string> remove_earlier_run(const RunFiles& files,
                                            const std::vector<std::filesystem::path>& sources,
                                            const std::optional<Continuation>& kept, bool owns_log);

}  // namespace orrery
