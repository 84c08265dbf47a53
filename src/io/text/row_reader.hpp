#pragma once

// Turns the cells of a table's rows into bodies.

#include "io/text/table_layout.hpp"

namespace orrery {

std::optional<int64_t> parse_integer(std::string_view cell);

// The few cells of an id or kind column that have to be kept as text.
using GivenTexts = std::vector<std::pair<size_t, std::string>>;

// What one task finds besides its bodies.
struct RowFindings {
  std::string problem;
  GivenTexts ids, kinds;
  std::vector<size_t> without_id;
};

// For each column of the table, the extra column that it goes to, or null.
using Targets = std::vector<ExtraColumn*>;

// Every row that Orrery writes has a kind, and a row that a spreadsheet sums has none.
bool is_as_written(const Row& cells, const TableLayout& layout);

// Fills in the bodies from `first_index` on. Throws an Error that names the first bad line.
void read_bodies(std::span<const Line> rows, size_t first_index, const TableLayout& layout,
                 const Targets& targets, bool takes_every_row, Snapshot& bodies, RowFindings& findings);

}  // namespace orrery
