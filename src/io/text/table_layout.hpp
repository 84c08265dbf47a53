#pragma once

#include "core/source_settings.hpp"
#include "io/file_contents.hpp"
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
  bool ends_at_count = false;  // whatever follows those rows is prose
  SettingsText properties;     // units, time and settings, from the header or from comments above it
};

Dialect find_dialect(std::span<const Line> lines);

// Whether a line holds numbers enough for a body, as against a title or a count.
bool is_row(const Line& line, Dialect dialect);

using TitleReader = Columns (*)(const Row& titles);

// As far as the file itself says: with no header, the columns stay empty.
TableLayout find_stated_layout(std::span<const Line> lines, TitleReader read_titles = columns_from_titles);

// Of a table of masses, positions and velocities.
TableLayout find_table_layout(std::span<const Line> lines, std::string_view columns_setting);

// The file's first lines, less those that the settings pass over.
std::vector<Line> lines_to_read(const InputFile& file, const SourceSettings& settings);

// The title of an empty last column, "units=solar | time=2 | dt=0.1". Unlike a comment, it needs no option in
// pandas or a spreadsheet, and survives being saved again by them.
std::string properties_title(const Snapshot& snapshot);

}  // namespace orrery
