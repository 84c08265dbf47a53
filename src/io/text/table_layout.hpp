#pragma once

#include "core/snapshot.hpp"
#include "io/text/cells.hpp"
#include "io/text/columns.hpp"
#include "io/text/lines.hpp"

namespace orrery {

// What the first lines of a text file say about the rest.
struct TableLayout {
  Dialect dialect;
  Columns columns;
  bool is_order_guessed = false;
  bool is_own = false;     // Orrery wrote it
  std::string header;      // its line, which joined files repeat
  uint64_t first_row = 0;  // a line number
  std::optional<uint64_t> stated_count;
  SettingsText properties;  // units, time and settings, from the header or from comments above it
};

Dialect find_dialect(std::span<const Line> lines);
TableLayout find_table_layout(std::span<const Line> lines, std::string_view columns_setting);

// The title of an empty last column, "units=solar | time=2 | dt=0.1". Unlike a comment, it needs no option in
// pandas or a spreadsheet, and survives being saved again by them.
std::string properties_title(const Snapshot& snapshot);

}  // namespace orrery
