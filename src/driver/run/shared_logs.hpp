#pragma once

// night.csv and night.hdf5 give their logs the same names. The run that is under way has those names, and the
// other's logs wait under its own full name until it goes on.

#include "driver/run/run_files.hpp"
#include "io/file_contents.hpp"

namespace orrery {

// Makes the log of events this output's, and that of diagnostics too if the run `has_series` or had one.
// Returns whether the latter is now this output's.
bool take_over_logs(const RunFiles& files, bool has_series, Notes& notes);

}  // namespace orrery
