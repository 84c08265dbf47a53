#include "io/text/row_reader.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>

#include "core/text.hpp"
#include "io/other_columns.hpp"
#include "io/text/not_bodies.hpp"

namespace orrery {
namespace {

class RowReader {
 public:
  RowReader(const TableLayout& layout, const Targets& targets, Snapshot& bodies, RowFindings& findings,
            bool takes_every_row)
      : layout_(layout),
        targets_(targets),
        bodies_(bodies),
        findings_(findings),
        takes_every_row_(takes_every_row) {}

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
    for (size_t c = 0; c < width; ++c) {
      require_no_label_of_totals(line, layout_.columns[c].field, cells_[c]);
      read_cell(line, layout_.columns[c], cells_[c], index);
      if (targets_[c] != nullptr) read_other(line, layout_.columns[c], cells_[c], *targets_[c], index);
    }
  }

 private:
  [[noreturn]] static void fail(const Line& line, std::string_view problem) {
    throw Error(fmt::format("line {}: {}", line.number, problem));
  }

  void require_no_label_of_totals(const Line& line, Field field, std::string_view cell) const {
    if (takes_every_row_ || (field != Field::Name && field != Field::Id) || !is_label_of_totals(cell) ||
        is_as_written(cells_, layout_))
      return;
    fail(line,
         fmt::format(
             "a row named {} is no body; remove it, or start it with #. If it is one, skip_rows=0 keeps it",
             excerpt(cell)));
  }

  double number(const Line& line, const Column& column, std::string_view cell) const {
    auto value = parse_number(cell, layout_.dialect.decimal_comma);
    if (!value && column.parse_text != nullptr) value = column.parse_text(cell);
    const std::string_view name = column.must_be_number ? column.title : field_name(column.field);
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

  void read_other(const Line& line, const Column& column, std::string_view cell, ExtraColumn& target,
                  size_t i) const {
    if (cell.empty()) return;
    if (auto* reals = std::get_if<std::vector<double>>(&target.values)) {
      (*reals)[i] = column.must_be_number
                        ? number(line, column, cell)
                        : parse_number(cell, layout_.dialect.decimal_comma).value_or(kNoValue);
    }
    if (auto* integers = std::get_if<std::vector<int64_t>>(&target.values))
      (*integers)[i] = parse_integer(cell).value_or(0);
    if (auto* texts = std::get_if<std::vector<std::string>>(&target.values)) (*texts)[i] = cell_to_text(cell);
  }

  void read_id(std::string_view cell, size_t i) {
    const auto whole = parse_id(cell, layout_.dialect.decimal_comma);
    if (whole) bodies_.id[i] = *whole;
    if (!whole) findings_.without_id.push_back(i);
    if (!cell.empty() && (!whole || has_leading_zero(cell)))
      findings_.ids.emplace_back(i, cell_to_text(cell));
  }

  void read_kind(std::string_view cell, size_t i) {
    const auto kind = parse_kind(cell, layout_.dialect.decimal_comma);
    bodies_.kind[i] = kind ? *kind : nearest_kind(cell);
    if (!kind) findings_.kinds.emplace_back(i, cell_to_text(cell));
  }

  void read_cell(const Line& line, const Column& column, std::string_view cell, size_t i) {
    const auto axis = [&](Field first) { return static_cast<int>(column.field) - static_cast<int>(first); };
    if (cell.empty() && column.field > Field::Vz && column.field != Field::Id) return;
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
        read_id(cell, i);
        break;
      case Field::Component:
        bodies_.component[i] =
            static_cast<uint16_t>(parse_whole(cell, layout_.dialect.decimal_comma).value_or(0));
        break;
      case Field::Kind:
        read_kind(cell, i);
        break;
      case Field::Name:
        bodies_.name[i] = cell_to_text(cell);
        break;
      case Field::Unused:
        break;
    }
  }

  const TableLayout& layout_;
  const Targets& targets_;
  Snapshot& bodies_;
  RowFindings& findings_;
  const bool takes_every_row_;
  Row cells_;
};

}  // namespace

std::optional<int64_t> parse_integer(std::string_view cell) {
  int64_t value = 0;
  const auto [end, error] = std::from_chars(cell.data(), cell.data() + cell.size(), value);
  return error == std::errc() && end == cell.data() + cell.size() ? std::optional(value) : std::nullopt;
}

bool is_as_written(const Row& cells, const TableLayout& layout) {
  const size_t c = std::ranges::find(layout.columns, Field::Kind, &Column::field) - layout.columns.begin();
  return layout.is_own && c < cells.size() && !cells[c].empty() && cells[c] != "0";
}

void read_bodies(std::span<const Line> rows, size_t first_index, const TableLayout& layout,
                 const Targets& targets, bool takes_every_row, Snapshot& bodies, RowFindings& findings) {
  RowReader reader(layout, targets, bodies, findings, takes_every_row);
  for (const Line& row : rows) reader.read(row, first_index++);
}

}  // namespace orrery
