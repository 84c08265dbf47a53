#pragma once

// The rows of NBODY6++'s binary.40, whose layout and units differ between its versions.

#include "io/file_contents.hpp"
#include "io/text/columns.hpp"

namespace orrery {

// Throws an Error if no known version writes rows of that width.
Columns columns_of_pairs(size_t width);

// Replaces each row, read with those columns, by its two stars, and finds their units.
void split_pairs(size_t width, FileContents& contents);

}  // namespace orrery
