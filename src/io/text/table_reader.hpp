#pragma once

#include "io/text/table_layout.hpp"

namespace orrery {

// Reads the rows of any table whose layout is known, with its units, time and other columns.
void read_table(InputFile& file, TableLayout layout, const SourceSettings& settings, FileContents& contents);

}  // namespace orrery
