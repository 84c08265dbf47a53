#pragma once

#include "io/input_file.hpp"

namespace orrery {

// Throws an Error that names the format, and the way out of it, if the file is of one that Orrery knows but
// does not read.
void refuse_unsupported(const InputFile& file);

}  // namespace orrery
