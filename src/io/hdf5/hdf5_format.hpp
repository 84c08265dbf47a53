#pragma once

#include "io/formats.hpp"

namespace orrery {

bool is_hdf5(const InputFile& file);
void read_hdf5(InputFile& file, const SourceSettings& settings, FileContents& contents);
Notes write_hdf5(const Snapshot& snapshot, AtomicFile& file);

}  // namespace orrery
