#pragma once

// Rows that look like a body and are none: a header of numbers, a run's parameters, a spreadsheet's totals.

#include "io/text/table_layout.hpp"

namespace orrery {

// Removes such a line from the top, with a note. Throws an Error if the first row may or may not be one.
void remove_leading_line(InputFile& file, std::vector<Line>& lines, Notes& notes);

// Whether a row starts with a word such as "Total".
bool is_labelled_as_total(std::string_view line);

// Throws an Error that names the line if the first or the last body holds the sums or means of the others.
void require_no_totals(const Snapshot& bodies, uint64_t first_line, uint64_t last_line);

}  // namespace orrery
