#include "io/other_columns.hpp"
#include "io/text/ecsv.hpp"
#include "io/text/not_bodies.hpp"
#include "io/text/table_reader.hpp"
#include "io/text/text_format.hpp"

namespace orrery {

bool is_text(const InputFile& file) {
  return file.head().substr(0, 1024).find('\0') == std::string_view::npos;
}

bool is_csv(const InputFile& file) {
  if (!is_text(file)) return false;
  const char separator = find_dialect(first_lines(file)).separator;
  return separator == ',' || separator == ';';
}

std::optional<double> time_of_own_table(const InputFile& file) {
  if (!is_text(file)) return {};
  TableLayout layout = find_stated_layout(first_lines(file));
  return layout.is_own ? parse_number(layout.properties["time"]) : std::nullopt;
}

void read_text(InputFile& file, const SourceSettings& settings, FileContents& contents) {
  std::vector<Line> lines = lines_to_read(file, settings);
  if (!settings.skip_rows) remove_leading_line(file, lines, contents.notes);
  TableLayout layout;
  try {
    layout = find_table_layout(lines, settings.columns);
  } catch (const Error&) {
    refuse_ecsv_arrays(lines);
    throw;
  }
  read_table(file, layout, settings, contents);
  if (!layout.is_own) note_other_columns(contents);
}

}  // namespace orrery
