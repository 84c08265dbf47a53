#pragma once

#include "io/formats.hpp"

namespace orrery {

bool is_tipsy(const InputFile& file);
void read_tipsy(InputFile& file, const SourceSettings& settings, FileContents& contents);
Notes write_tipsy(const Snapshot& snapshot, AtomicFile& file);

// Empty unless Orrery wrote it.
std::optional<double> time_of_own_tipsy(InputFile& file);

}  // namespace orrery
