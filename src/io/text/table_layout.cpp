#include "io/text/table_layout.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <utility>

#include "core/error.hpp"
#include "core/text.hpp"
#include "io/text/ecsv.hpp"

namespace orrery {
namespace {

constexpr size_t kNone = std::string_view::npos;
constexpr size_t kFewestNumbers = 4;
constexpr size_t kRowsForDialect = 20;

size_t count_numbers(const Row& cells, Dialect dialect) {
  return std::ranges::count_if(
      cells, [&](auto cell) { return parse_number(cell, dialect.decimal_comma).has_value(); });
}

void require_clear_commas(std::span<const Line> lines, Dialect dialect) {
  if (!dialect.decimal_comma || dialect.separator == ';') return;
  std::string doubt;
  for (const Line& line : lines) {
    for (const std::string_view cell : cells_of(line.text, dialect.separator)) {
      if (cell.find(',') == kNone || !parse_number(cell, true)) continue;
      if (!could_be_thousands(cell, ',')) return;
      if (doubt.empty()) doubt = fmt::format("line {}: {}", line.number, excerpt(cell));
    }
  }
  if (!doubt.empty())
    throw Error(doubt + " could hold a decimal comma or thousands; write numbers as 1234.5");
}

// In a header split at spaces, "x [kpc]" is one title.
Row titles_of(std::string_view line, char separator) {
  line.remove_prefix(std::min(line.size(), line.find_first_not_of(separator == '\t' ? "#%!/ " : "#%!/ \t")));
  if (lower_case(line.substr(0, 8)) == "columns:") line.remove_prefix(8);
  Row titles;
  bool in_brackets = false;
  for (const std::string_view cell : cells_of(line, separator)) {
    in_brackets = in_brackets || (separator == ' ' && !titles.empty() && cell.find_first_of("[(") == 0);
    if (in_brackets) {
      titles.back() =
          line.substr(titles.back().data() - line.data(), cell.data() + cell.size() - titles.back().data());
    } else {
      titles.push_back(cell);
    }
    const size_t last = titles.back().find_last_of("[(])");
    in_brackets =
        separator == ' ' && last != kNone && (titles.back()[last] == '[' || titles.back()[last] == '(');
  }
  return titles;
}

// Split at spaces, a name such as "433 Eros" gives one number more, but no longer fits the header.
bool has_tabbed_header(std::span<const Line> lines, Dialect tabs) {
  const auto row = std::ranges::find_if(lines, [&](const Line& line) { return is_row(line, tabs); });
  if (row == lines.end()) return false;
  const size_t width = cells_of(row->text, '\t').size();
  return std::any_of(lines.begin(), row, [&](const Line& line) {
    const Row titles = titles_of(line.text, '\t');
    return titles.size() == width && titles_of(line.text, ' ').size() == width;
  });
}

size_t count_known(const Columns& columns) {
  return std::ranges::count_if(
      columns, [](const Column& column) { return column.field != Field::Unused || column.must_be_number; });
}

std::string escape(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    const bool is_special = code < ' ' || letter == '|' || letter == '%';
    escaped += is_special ? fmt::format("%{:02x}", code) : std::string(1, letter);
  }
  return escaped;
}

std::string unescape(std::string_view text) {
  std::string plain;
  while (!text.empty()) {
    const bool has_code = text.find('%') != kNone;
    plain += take_until(text, "%");
    if (!has_code) break;
    const std::string_view digits = text.substr(0, 2);
    unsigned char code = '%';
    text.remove_prefix(std::from_chars(digits.data(), digits.data() + digits.size(), code, 16).ptr -
                       digits.data());
    plain += static_cast<char>(code);
  }
  return plain;
}

void take_properties(TableLayout& layout) {
  for (Column& column : layout.columns) {
    if (!lower_case(column.title).starts_with("units=")) continue;
    const std::string title = cell_to_text(column.title);
    for (std::string_view rest = title; !rest.empty();) {
      std::string_view entry = take_until(rest, "|");
      const std::string key = lower_case(trim(take_until(entry, "=")));
      layout.properties[key] = unescape(trim(entry));
    }
    column = {};
    layout.is_own = true;
  }
}

// Above the rows may stand "# units: cluster" or "# time = 2".
void read_comment(std::string_view text, TableLayout& layout) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of("#%!/\" \t")));
  const std::string key = lower_case(trim(take_until(text, ":=")));
  // A spreadsheet pads the line with separators.
  text = trim(text.substr(0, text.find_last_not_of(",;\" \t") + 1));
  if (key == "units" || (key == "time" && parse_number(text))) layout.properties[key] = text;
}

// Under the header stands a row of units, or a faulty row that must not be passed over.
void read_under_header(const Line& line, const Row& cells, TableLayout& layout) {
  if (count_numbers(cells, layout.dialect) > 0 || has_open_quote(cells)) {
    layout.first_row = std::min(layout.first_row, line.number);
  } else if (line.text.find_first_not_of("-=:|+, \t") != kNone) {
    for (size_t c = 0; c < std::min(cells.size(), layout.columns.size()); ++c) {
      std::string_view unit = cells[c].substr(cells[c].find_first_of("[(") == 0 ? 1 : 0);
      unit = take_until(unit, "])");
      Column& column = layout.columns[c];
      column.set_unit(unit);
      if (column.is_other() && !unit.empty() && unit != "-") column.title += fmt::format(" [{}]", unit);
    }
  }
}

// With no header, the first line may give the number of bodies, and it or the next the time.
void read_bare_numbers(const Line& line, const Row& cells, TableLayout& layout) {
  for (const std::string_view cell : cells) {
    const double value = *parse_number(cell, layout.dialect.decimal_comma);
    if (!layout.stated_count && value >= 1 && value <= kMaxBodies && value == std::floor(value) &&
        cells.size() <= 2) {
      layout.stated_count = static_cast<uint64_t>(value);
    } else if (!layout.stated_count || !layout.properties.emplace("time", fmt::to_string(value)).second) {
      layout.first_row = std::min(layout.first_row, line.number);
    }
  }
}

void read_preamble(std::span<const Line> lines, TableLayout& layout) {
  bool is_under_header = false;
  for (const Line& line : lines) {
    const Row cells = cells_of(line.text, layout.dialect.separator);
    if (is_blank(line.text)) continue;
    if (line.text == layout.header) {
      is_under_header = true;
    } else if (is_comment(line.text)) {
      read_comment(line.text, layout);
    } else if (is_under_header) {
      read_under_header(line, cells, layout);
    } else if (layout.header.empty() && count_numbers(cells, layout.dialect) == cells.size()) {
      read_bare_numbers(line, cells, layout);
    }
  }
}

// The titles within a longer comment, such as "# The columns are mass x vx y vy z vz".
Columns titles_in_prose(const Columns& words, size_t width) {
  for (size_t first = 0; first + width <= words.size(); ++first) {
    const std::span run = std::span(words).subspan(first, width);
    Columns columns(run.begin(), run.end());
    const auto of_state =
        std::ranges::count_if(run, [](const Column& word) { return word.field <= Field::Vz; });
    if (of_state == 7 && count_known(columns) == width) return columns;
  }
  return {};
}

// The nearest line above the rows that names columns. A header may use other separators than the rows do.
void find_header(std::span<const Line> above, size_t width, TitleReader read_titles, TableLayout& layout) {
  for (auto line = above.rbegin(); line != above.rend(); ++line) {
    for (const char separator : {layout.dialect.separator, ',', ' '}) {
      Columns columns = read_titles(titles_of(line->text, separator));
      // A comment may be a sentence that happens to speak of mass and x, y and z.
      if (is_comment(line->text) && columns.size() != width) columns = titles_in_prose(columns, width);
      if (count_known(columns) < 3) continue;
      layout.columns = std::move(columns);
      layout.header = line->text;
      return;
    }
  }
}

// Titles that Orrery does not know must not be passed over: they may give another order.
void require_no_unknown_header(std::span<const Line> above, size_t width, const TableLayout& layout) {
  for (const Line& line : above) {
    const Row titles = titles_of(line.text, layout.dialect.separator);
    if (is_comment(line.text) || titles.size() != width || count_numbers(titles, layout.dialect) > 0)
      continue;
    require_complete(columns_from_titles(titles));
  }
}

// One stray mark would otherwise turn a column of numbers into names, and shift the meaning of the rest.
void require_clean_numbers(std::span<const Row> rows, uint64_t first_line, Dialect dialect) {
  for (size_t c = 0; c < rows.front().size(); ++c) {
    const std::string_view cell = rows.front()[c];
    const auto is_number = [&](std::string_view text) {
      return parse_number(text, dialect.decimal_comma).has_value();
    };
    if (is_number(cell)) continue;
    const size_t below =
        std::ranges::count_if(rows, [&](const Row& row) { return c < row.size() && is_number(row[c]); });
    const bool is_marred = cell.find_first_not_of("0123456789+-.eE,;:") == kNone &&
                           cell.find_first_of("0123456789") != kNone && cell.find_first_of(",;") != kNone;
    if (is_marred || (below > 0 && below == rows.size() - 1)) {
      throw columns_needed(fmt::format(
          "line {}: {} is not a number but stands among numbers, so the order of the columns cannot be known",
          first_line, excerpt(cell)));
    }
  }
}

}  // namespace

bool is_row(const Line& line, Dialect dialect) {
  return !is_comment(line.text) &&
         count_numbers(cells_of(line.text, dialect.separator), dialect) >= kFewestNumbers;
}

std::vector<Line> lines_to_read(const InputFile& file, const SourceSettings& settings) {
  std::vector<Line> lines = first_lines(file);
  const int64_t skipped = settings.skip_rows.value_or(0);
  if (skipped > 0 && skipped >= std::ssize(lines)) {
    throw Error(ErrorCode::BadValue,
                fmt::format("skip_rows is {}, which leaves none of the {} lines in {}", skipped, lines.size(),
                            file.head().size() < file.size() ? "its first 64 KiB" : "it"));
  }
  lines.erase(lines.begin(), lines.begin() + skipped);
  return lines;
}

Dialect find_dialect(std::span<const Line> lines) {
  // Under a header like Orrery's own, numbers inside names and settings must not sway the choice.
  const bool has_commas = !lines.empty() && lines.front().text.starts_with("mass,x,y,z,vx,vy,vz,");
  Dialect best;
  size_t most = 0;
  for (const Dialect dialect : std::to_array<Dialect>(
           {{' '}, {'\t'}, {';'}, {'|'}, {','}, {';', true}, {' ', true}, {'\t', true}, {',', true}})) {
    if (has_commas && dialect.separator != ',') continue;
    size_t numbers = 0, rows = 0;
    for (size_t k = 0; k < lines.size() && rows < kRowsForDialect; ++k) {
      if (!is_row(lines[k], dialect)) continue;
      numbers += count_numbers(cells_of(lines[k].text, dialect.separator), dialect);
      ++rows;
    }
    // Tabs win a tie with spaces, for then a name may hold a space and a cell may be empty.
    if (numbers > most || (numbers == most && numbers > 0 && dialect.separator == '\t' &&
                           best.separator == ' ' && best.decimal_comma == dialect.decimal_comma)) {
      best = dialect;
      most = numbers;
    }
  }
  const Dialect tabs{'\t', best.decimal_comma};
  return best.separator == ' ' && has_tabbed_header(lines, tabs) ? tabs : best;
}

TableLayout find_stated_layout(std::span<const Line> lines, TitleReader read_titles) {
  TableLayout layout{.dialect = find_dialect(lines)};
  const auto first_row =
      std::ranges::find_if(lines, [&](const Line& line) { return is_row(line, layout.dialect); });
  if (first_row == lines.end()) throw Error("there are no bodies: no line holds a row of numbers");
  const std::span above(lines.begin(), first_row), below(first_row, lines.end());
  require_clear_commas(below, layout.dialect);
  layout.first_row = first_row->number;

  const auto width = [&] { return cells_of(first_row->text, layout.dialect.separator).size(); };
  find_header(above, width(), read_titles, layout);
  // Tabs that only line the columns up come in runs.
  if (layout.dialect.separator == '\t' && layout.columns.size() < width() &&
      std::ranges::count(cells_of(first_row->text, '\t'), "") > 0) {
    layout.dialect.separator = ' ';
    find_header(above, width(), read_titles, layout);
  }
  read_preamble(above, layout);
  take_properties(layout);
  take_ecsv_units(above, layout.columns);
  return layout;
}

TableLayout find_table_layout(std::span<const Line> lines, std::string_view columns_setting) {
  TableLayout layout = find_stated_layout(lines);
  if (columns_setting != "auto") {
    layout.columns = columns_from_setting(columns_setting);
    take_ecsv_units(lines, layout.columns);
  } else if (layout.columns.empty()) {
    const Dialect found = find_dialect(lines);
    const size_t first =
        std::ranges::find_if(lines, [&](const Line& line) { return is_row(line, found); }) - lines.begin();
    std::vector<Row> rows{cells_of(lines[first].text, layout.dialect.separator)};
    for (const Line& line : lines.subspan(first + 1)) {
      if (is_row(line, layout.dialect)) rows.push_back(cells_of(line.text, layout.dialect.separator));
    }
    require_no_unknown_header(lines.first(first), rows.front().size(), layout);
    require_clean_numbers(rows, lines[first].number, layout.dialect);
    layout.columns = columns_from_values(rows, layout.dialect.decimal_comma);
    layout.is_order_guessed = true;
    take_ecsv_units(lines, layout.columns);
  }
  require_complete(layout.columns);
  return layout;
}

std::string properties_title(const Snapshot& snapshot) {
  std::string title =
      fmt::format("units={} | time={}", snapshot.units_are_doubtful ? "unknown" : units_text(snapshot.units),
                  snapshot.time);
  for (const auto& [key, value] : snapshot.settings) {
    if (key != "units") title += fmt::format(" | {}={}", escape(key), escape(value));
  }
  return title;
}

}  // namespace orrery
