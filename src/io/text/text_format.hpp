#pragma once

#include "io/formats.hpp"

namespace orrery {

bool is_text(const InputFile& file);
bool is_csv(const InputFile& file);
void read_text(InputFile& file, const SourceSettings& settings, FileContents& contents);
Notes write_csv(const Snapshot& snapshot, AtomicFile& file);

// Empty unless Orrery wrote it.
std::optional<double> time_of_own_table(const InputFile& file);

}  // namespace orrery
