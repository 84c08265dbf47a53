#pragma once

// Rows that look like a body and are none: a header of numbers, a run's parameters, a spreadsheet's totals.

#include <map>

#include "io/text/table_layout.hpp"

namespace orrery {

// Removes such a line from the top, with a note. Throws an Error if the first row may or may not be one.
void remove_leading_line(InputFile& file, std::vector<Line>& lines, Notes& notes);

// What pandas writes over columns that have no names: 0,1,2,..., after an empty cell if it writes the index.
bool is_numbered_header(std::string_view line, char separator);

// Whether a cell says "Total" or "Mean value", as against a name such as "Sum 41".
bool is_label_of_totals(std::string_view cell);

// Whether the row starts with such a label. Throws an Error if that may be a body's value in another column.
bool is_labelled_as_total(const Line& line, const TableLayout& layout);

// Below a row of totals, "std" or "max" is no name either. Throws an Error that names the line.
void require_no_statistic(const Line& line, char separator);

// Whether a comment is a whole row behind its mark.
bool hides_row(const Line& comment, const TableLayout& layout);

// The rows at the two ends of a table, where its sums would stand.
class EdgeRows {
 public:
  // Takes all the rows, block by block.
  void add(std::span<const Line> rows);

  // Throws an Error that names the line if one holds the sums, means or centre of mass of the others.
  // `line_of_totals` is that of a labelled row which was left out, or 0.
  void require_no_totals(const TableLayout& layout, const Snapshot& bodies, uint64_t line_of_totals,
                         Notes& notes) const;

 private:
  struct Kept {
    std::string text;
    uint64_t line;
  };

  std::map<size_t, Kept> rows_;  // by the index of the body
  size_t count_ = 0;
};

}  // namespace orrery
