#pragma once

#include "io/formats.hpp"

namespace orrery {

bool is_hdf5(const InputFile& file);
void read_hdf5(InputFile& file, const SourceSettings& settings, FileContents& contents);
Notes write_hdf5(const Snapshot& snapshot, AtomicFile& file);

// The time, the settings and one section of the restart state, without the cost of reading the bodies.
Snapshot read_checkpoint_outline(const std::filesystem::path& path, std::string_view section);

}  // namespace orrery
