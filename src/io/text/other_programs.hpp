#pragma once

// Text files of other programs, each known by its first lines.

#include "io/formats.hpp"

namespace orrery {

bool is_petar(const InputFile& file);
void read_petar(InputFile& file, const SourceSettings& settings, FileContents& contents);

bool is_nbody6(const InputFile& file);
void read_nbody6(InputFile& file, const SourceSettings& settings, FileContents& contents);

bool is_princeton(const InputFile& file);
void read_princeton(InputFile& file, const SourceSettings& settings, FileContents& contents);

}  // namespace orrery
