#include <fmt/format.h>
#include <fmt/ranges.h>

#include <charconv>
#include <cmath>

#include "core/error.hpp"
#include "core/parallel.hpp"
#include "core/text.hpp"
#include "io/text/table_layout.hpp"
#include "io/text/text_format.hpp"

namespace orrery {
namespace {

constexpr size_t kRowsPerTask = 256;

// Exact for all 64 bits, and also as NumPy saves whole numbers: 1.2e+01.
std::optional<uint64_t> parse_whole(std::string_view cell, Dialect dialect) {
  uint64_t whole = 0;
  const auto [end, error] = std::from_chars(cell.data(), cell.data() + cell.size(), whole);
  if (error == std::errc() && end == cell.data() + cell.size()) return whole;
  const auto real = parse_number(cell, dialect.decimal_comma);
  if (real && *real >= 0 && *real <= 0x1p53 && *real == std::floor(*real))
    return static_cast<uint64_t>(*real);
  return {};
}

// A name, or GADGET's number. Anything else, such as a spectral type, leaves the body a star.
Kind parse_kind(std::string_view cell, Dialect dialect) {
  const std::string word = lower_case(cell);
  for (int k = 0; k < kKindCount; ++k) {
    if (word == kind_name(static_cast<Kind>(k))) return static_cast<Kind>(k);
  }
  if (is_one_of(word, "dm halo")) return Kind::Dark;
  if (word == "disk") return Kind::Disc;
  if (is_one_of(word, "bh blackhole black_hole") || word == "black hole") return Kind::BlackHole;
  if (word == "moon") return Kind::Planet;
  const auto type = parse_whole(cell, dialect);
  return type && *type <= static_cast<uint64_t>(Kind::BlackHole) ? static_cast<Kind>(*type) : Kind::Star;
}

class RowReader {
 public:
  RowReader(const TableLayout& layout, Snapshot& bodies) : layout_(layout), bodies_(bodies) {}

  void read(const Line& line, size_t index) {
    split_cells(line.text, layout_.dialect.separator, cells_);
    if (has_open_quote(cells_)) fail(line, "a quote is not closed; a cell cannot hold a line break");
    const size_t width = layout_.columns.size();
    if (cells_.size() > width)
      fail(line, fmt::format("there are {} values for {} columns", cells_.size(), width));
    // Where spaces separate the values, a missing one shifts the rest.
    if (layout_.dialect.separator == ' ' && cells_.size() < width && !layout_.columns.back().title.empty()) {
      fail(line, fmt::format("there are only {} values for {} columns", cells_.size(), width));
    }
    cells_.resize(width);
    for (size_t c = 0; c < width; ++c) read_cell(line, layout_.columns[c], cells_[c], index);
  }

 private:
  [[noreturn]] static void fail(const Line& line, std::string_view problem) {
    throw Error(fmt::format("line {}: {}", line.number, problem));
  }

  double number(const Line& line, const Column& column, std::string_view cell) const {
    const auto value = parse_number(cell, layout_.dialect.decimal_comma);
    const std::string_view name = field_name(column.field);
    if (cell.empty()) fail(line, fmt::format("{} is missing", name));
    if (!value && could_be_thousands(cell, '.') && parse_number(cell))
      fail(line, fmt::format("{} is {}, which could be thousands in a file with decimal commas", name,
                             excerpt(cell)));
    if (!value || !std::isfinite(*value))
      fail(line, fmt::format("{} is {}, not a finite number", name, excerpt(cell)));
    const bool is_size =
        column.field == Field::Mass || column.field == Field::Radius || column.field == Field::Softening;
    if (is_size && *value < 0) fail(line, fmt::format("{} is negative", name));
    return *value * column.scale;
  }

  void read_cell(const Line& line, const Column& column, std::string_view cell, size_t i) {
    const auto axis = [&](Field first) { return static_cast<int>(column.field) - static_cast<int>(first); };
    if (cell.empty() && column.field > Field::Vz) return;
    switch (column.field) {
      case Field::Mass:
        bodies_.mass[i] = number(line, column, cell);
        break;
      case Field::X:
      case Field::Y:
      case Field::Z:
        bodies_.position[i][axis(Field::X)] = number(line, column, cell);
        break;
      case Field::Vx:
      case Field::Vy:
      case Field::Vz:
        bodies_.velocity[i][axis(Field::Vx)] = number(line, column, cell);
        break;
      case Field::Radius:
        bodies_.radius[i] = number(line, column, cell);
        break;
      case Field::Softening:
        bodies_.softening[i] = number(line, column, cell);
        break;
      case Field::Time:
        if (i == 0) {
          bodies_.time = number(line, column, cell);
        } else if (number(line, column, cell) != bodies_.time) {
          fail(line, "the time differs from the first row's; a file must hold the bodies at one time");
        }
        break;
      case Field::Id:
        bodies_.id[i] = parse_whole(cell, layout_.dialect).value_or(bodies_.id[i]);
        break;
      case Field::Component:
        bodies_.component[i] = static_cast<uint16_t>(parse_whole(cell, layout_.dialect).value_or(0));
        break;
      case Field::Kind:
        bodies_.kind[i] = parse_kind(cell, layout_.dialect);
        break;
      case Field::Name:
        bodies_.name[i] = cell_to_text(cell);
        break;
      case Field::Unused:
        break;
    }
  }

  const TableLayout& layout_;
  Snapshot& bodies_;
  Row cells_;
};

void for_each_row_block(InputFile& file, const TableLayout& layout,
                        const std::function<void(std::span<const Line>)>& visit) {
  std::vector<Line> rows;
  for_each_line_block(file, [&](std::span<const Line> lines) {
    rows.clear();
    std::ranges::copy_if(lines, std::back_inserter(rows), [&](const Line& line) {
      return line.number >= layout.first_row && !is_blank(line.text) && !is_comment(line.text) &&
             line.text != layout.header;
    });
    visit(rows);
  });
}

// Of several bad rows, the first is reported, whichever thread met its row first.
void read_rows(std::span<const Line> rows, size_t first_index, const TableLayout& layout, Snapshot& bodies) {
  std::vector<std::string> problems(divide_up(rows.size(), kRowsPerTask) + 1);
  parallel_chunks(rows.size(), kRowsPerTask, [&](size_t begin, size_t end) {
    try {
      RowReader reader(layout, bodies);
      for (size_t k = begin; k < end; ++k) reader.read(rows[k], first_index + k);
    } catch (const Error& error) {
      problems[begin / kRowsPerTask] = error.what();
    }
  });
  for (const std::string& problem : problems) {
    if (!problem.empty()) throw Error(problem);
  }
}

// Orrery ends each row with an empty cell and a line break, and an editor takes away no more than the break.
void require_whole_last_row(InputFile& file, const TableLayout& layout) {
  const size_t length = std::min<uint64_t>(file.size(), 1 << 12);
  const std::string_view tail = file.read(file.size() - length, length, "the last row");
  const std::string_view row = tail.substr(tail.find_last_of("\r\n") + 1);
  if (!is_blank(row) && !is_comment(row) &&
      std::ranges::count(row, layout.dialect.separator) + 1 < std::ssize(layout.columns)) {
    throw Error("the file is cut off inside its last row");
  }
}

void allocate(Snapshot& bodies, uint64_t count, const Columns& columns) {
  const bool has_names = has_field(columns, Field::Name);
  allocate_bodies(bodies, count, 2 * sizeof(double) + (has_names ? sizeof(std::string) : 0));
  if (has_names) bodies.name.resize(count);
  if (has_field(columns, Field::Radius)) bodies.radius.resize(count);
  if (has_field(columns, Field::Softening)) bodies.softening.resize(count);
  if (has_field(columns, Field::Component)) bodies.component.resize(count);
}

void apply_properties(TableLayout& layout, FileContents& contents) {
  if (const auto units = units_from_titles(layout.columns)) contents.state_units(*units);
  for (const auto& [key, value] : layout.properties) {
    if (key == "time") {
      contents.snapshot.time = parse_quantity(value, Dimension::None, {});
    } else if (key != "units") {
      contents.snapshot.settings[key] = value;
    } else if (contents.units_origin != UnitsOrigin::File && lower_case(value) != "unknown") {
      try {
        contents.state_units(parse_units(value));
      } catch (const UsageError&) {
        contents.notes.push_back(fmt::format("The file's units, {}, are not understood.", excerpt(value)));
      }
    }
  }
}

void note_columns(const TableLayout& layout, const SourceSettings& settings, FileContents& contents) {
  std::vector<std::string> unused, with_units;
  for (const Column& column : layout.columns) {
    if (column.field == Field::Unused && column.title.size() > 1) unused.push_back(excerpt(column.title));
    if (column.unit_in_si || !column.unknown_unit.empty()) with_units.push_back(excerpt(column.title));
  }
  if (layout.is_order_guessed) {
    contents.notes.push_back(
        fmt::format("With no header, the columns are taken as {}; set the columns to change that.",
                    columns_text(layout.columns)));
  }
  if (!unused.empty())
    contents.notes.push_back(fmt::format("Columns not used: {}.", fmt::join(unused, ", ")));
  if (!with_units.empty() && contents.units_origin != UnitsOrigin::File && settings.units == "auto") {
    contents.obstacle.emplace(
        ErrorCode::UnitsNeeded,
        fmt::format("the header's units ({}) do not give a known length, mass and velocity",
                    fmt::join(with_units, ", ")),
        std::vector<Suggestion>{{"State all three, as in", "units", "au,kg,km/s"}});
  }
}

}  // namespace

bool is_text(const InputFile& file) {
  return file.head().substr(0, 1024).find('\0') == std::string_view::npos;
}

bool is_csv(const InputFile& file) {
  if (!is_text(file)) return false;
  const char separator = find_dialect(first_lines(file)).separator;
  return separator == ',' || separator == ';';
}

void read_text(InputFile& file, const SourceSettings& settings, FileContents& contents) {
  TableLayout layout = find_table_layout(first_lines(file), settings.columns);
  apply_properties(layout, contents);

  if (layout.is_own) require_whole_last_row(file, layout);

  // Counting first means that memory is checked, and taken, once.
  uint64_t count = 0;
  for_each_row_block(file, layout, [&](std::span<const Line> rows) { count += rows.size(); });
  if (layout.stated_count.value_or(count) != count) {
    throw Error(
        fmt::format("its first line counts {} bodies, but it has {} rows", *layout.stated_count, count));
  }
  Snapshot& bodies = contents.snapshot;
  allocate(bodies, count, layout.columns);

  size_t done = 0;
  for_each_row_block(file, layout, [&](std::span<const Line> rows) {
    if (done + rows.size() > count) throw Error("the file changed while it was read");
    // The first row sets the time that the others must share.
    const size_t alone = done == 0 ? std::min<size_t>(1, rows.size()) : 0;
    read_rows(rows.first(alone), done, layout, bodies);
    read_rows(rows.subspan(alone), done + alone, layout, bodies);
    done += rows.size();
  });
  if (done != count) throw Error("the file changed while it was read");
  note_columns(layout, settings, contents);
}

}  // namespace orrery
