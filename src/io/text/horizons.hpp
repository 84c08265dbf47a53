#pragma once

#include "io/formats.hpp"

namespace orrery {

bool is_horizons(const InputFile& file);
void read_horizons(InputFile& file, const SourceSettings& settings, FileContents& contents);

// Adds the bodies of `more`, in the system's units. A mismatch becomes the system's obstacle.
void join_horizons(FileContents& system, const FileContents& more);

}  // namespace orrery
