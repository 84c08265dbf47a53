#pragma once

#include "driver/run/run.hpp"

namespace orrery {

struct ResumePoint {
  Source checkpoint;
  bool owns_out = false;  // the output, if it exists, is this run's to replace
};

// The furthest whole checkpoint that an earlier try at this same run has left, to be run on the device that
// `source` asks for. Nothing if it left none. Throws an Error if the outputs are those of another run.
std::optional<ResumePoint> find_resume_point(const Source& source, const RunRequest& request,
                                             RunListener& listener);

}  // namespace orrery
