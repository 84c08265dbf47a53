#pragma once

// A snapshot's extra columns, as one dataset each under /Orrery/Columns.

#include "io/hdf5/hdf5_objects.hpp"

namespace orrery::hdf5 {

void write_extra_columns(Group& own, const Snapshot& bodies);
void read_extra_columns(const Group& own, Snapshot& bodies);

}  // namespace orrery::hdf5
