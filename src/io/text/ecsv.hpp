#pragma once

#include "io/text/columns.hpp"
#include "io/text/lines.hpp"

namespace orrery {

// Astropy's ECSV is a table under comments that hold YAML, whose list "datatype" has each column's unit. Does
// nothing if the lines are not of such a file.
void take_ecsv_units(std::span<const Line> lines, Columns& columns);

// Throws an Error if it is ECSV with an array in each cell of some column.
void refuse_ecsv_arrays(std::span<const Line> lines);

}  // namespace orrery
