#include "io/text/table_reader.hpp"

#include <fmt/format.h>

#include <mutex>

#include "core/memory.hpp"
#include "core/parallel.hpp"
#include "core/text.hpp"
#include "io/other_columns.hpp"
#include "io/text/not_bodies.hpp"
#include "io/text/row_reader.hpp"

namespace orrery {
namespace {

constexpr size_t kRowsPerTask = 256;

// The types that hold every cell of a column so far without loss.
struct Fit {
  bool integer = true;
  bool real = true;

  void add(std::string_view cell, Dialect dialect) {
    if (!integer && !real) return;
    const auto whole = parse_integer(cell);
    const bool is_long = cell.size() > 15 && cell.find_first_not_of("-0123456789") == std::string_view::npos;
    integer &= whole && !has_leading_zero(cell);
    real &= !is_long && !has_leading_zero(cell) &&
            (whole || cell.empty() || parse_number(cell, dialect.decimal_comma));
  }
};

// Lines that are left out for one reason.
struct LeftOut {
  uint64_t first = 0, count = 0;

  void add(const Line& line) { first = count++ == 0 ? line.number : first; }

  void note(std::string_view reason, Notes& notes) const {
    if (count == 0) return;
    notes.push_back(fmt::format("Line {}{} is left out, as {}.", first,
                                count > 1 ? fmt::format(", like {} more after it,", count - 1) : "", reason));
  }
};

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

void apply_properties(TableLayout& layout, FileContents& contents) {
  if (const auto units = units_from_titles(layout.columns)) contents.state_units(*units);
  for (const auto& [key, value] : layout.properties) {
    if (key == "time") {
      contents.snapshot.time = parse_quantity(value, Dimension::None, {});
    } else if (key != "units") {
      contents.snapshot.settings[key] = value;
    } else if (lower_case(value) == "unknown") {
      contents.snapshot.units_are_doubtful = layout.is_own;
    } else if (contents.units_origin != UnitsOrigin::File) {
      try {
        contents.state_units(parse_units(value));
      } catch (const UsageError&) {
        contents.notes.push_back(fmt::format("The file's units, {}, are not understood.", excerpt(value)));
      }
    }
  }
}

class TableReader {
 public:
  TableReader(InputFile& file, TableLayout& layout, const SourceSettings& settings, FileContents& contents)
      : file_(file),
        layout_(layout),
        contents_(contents),
        bodies_(contents.snapshot),
        keeps_others_(settings.other_columns),
        takes_every_row_(settings.skip_rows == 0) {}

  void read() {
    // Counting first means that memory is checked, and taken, once.
    const uint64_t count = survey();
    if (layout_.stated_count.value_or(count) != count)
      throw Error(
          fmt::format("its first line counts {} bodies, but it has {} rows", *layout_.stated_count, count));
    allocate(count);

    size_t done = 0;
    EdgeRows edges;
    bool ends_as_written = false;
    for_each_row_block([&](std::span<const Line> rows) {
      if (done + rows.size() > count) throw Error("the file changed while it was read");
      if (rows.empty()) return;
      // The first row sets the time that the others must share.
      const size_t alone = done == 0 ? 1 : 0;
      read_rows(rows.first(alone), done);
      read_rows(rows.subspan(alone), done + alone);
      edges.add(rows);
      ends_as_written = is_as_written(cells_of(rows.back().text, layout_.dialect.separator), layout_);
      done += rows.size();
    });
    if (done != count) throw Error("the file changed while it was read");
    if (!takes_every_row_ && !ends_as_written)
      edges.require_no_totals(layout_, bodies_, totals_.first, contents_.notes);
    keep_given_texts();
    totals_.note("a row of totals; skip_rows=0 keeps it", contents_.notes);
    headers_.note("a header that numbers the columns; skip_rows=0 keeps it", contents_.notes);
    comments_.note(
        "a comment, though it holds a whole row. If its mark is part of a name, put the name in quotes",
        contents_.notes);
  }

 private:
  // Prose may follow the counted rows, but no more bodies.
  void require_prose(const Line& line) const {
    const Row cells = cells_of(line.text, layout_.dialect.separator);
    const auto is_number = [](std::string_view cell) { return parse_number(cell).has_value(); };
    if (std::ranges::find_if_not(cells, is_number) - cells.begin() < 4) return;
    throw Error(fmt::format("line {} holds a body more than the {} that its first line counts", line.number,
                            *layout_.stated_count));
  }

  void for_each_row_block(const std::function<void(std::span<const Line>)>& visit) {
    std::vector<Line> rows;
    uint64_t wanted = layout_.ends_at_count ? *layout_.stated_count : UINT64_MAX;
    const char separator = layout_.dialect.separator;
    const bool has_no_titles = layout_.header.empty();
    totals_ = headers_ = comments_ = {};
    for_each_line_block(file_, [&](std::span<const Line> lines) {
      rows.clear();
      for (const Line& line : lines) {
        if (is_blank(line.text) || line.text == layout_.header) continue;
        if (rows.size() == wanted) {
          require_prose(line);
        } else if (is_comment(line.text)) {
          if (hides_row(line, layout_)) comments_.add(line);
        } else if (line.number < layout_.first_row) {
          continue;
        } else if (!takes_every_row_ && is_labelled_as_total(line, layout_)) {
          totals_.add(line);
        } else if (!takes_every_row_ && has_no_titles && line.number > layout_.first_row &&
                   is_numbered_header(line.text, separator)) {
          headers_.add(line);
        } else {
          if (totals_.count > 0) require_no_statistic(line, separator);
          rows.push_back(line);
        }
      }
      wanted -= rows.size();
      visit(rows);
    });
  }

  // Counts the rows, and finds the type of each column that may hold anything.
  uint64_t survey() {
    const Columns& columns = layout_.columns;
    std::vector<size_t> open;
    for (size_t c = 0; c < columns.size(); ++c) {
      if ((keeps_others_ && columns[c].is_other() && !columns[c].must_be_number) ||
          (columns[c].field == Field::Component && !layout_.is_own))
        open.push_back(c);
    }
    if (open.size() > kMostOtherColumns) {
      throw Error(ErrorCode::BadValue, fmt::format("it has more than {} other columns", kMostOtherColumns),
                  {{"To leave them out, give", "other_columns", "false"}});
    }
    fits_.resize(columns.size());
    uint64_t count = 0;
    std::mutex mutex;
    for_each_row_block([&](std::span<const Line> rows) {
      count += rows.size();
      if (open.empty()) return;
      parallel_chunks(rows.size(), kRowsPerTask, [&](size_t begin, size_t end) {
        std::vector<Fit> fits(open.size());
        Row cells;
        for (const Line& line : rows.subspan(begin, end - begin)) {
          split_cells(line.text, layout_.dialect.separator, cells);
          for (size_t k = 0; k < open.size(); ++k)
            fits[k].add(open[k] < cells.size() ? cells[open[k]] : "", layout_.dialect);
        }
        const std::lock_guard lock(mutex);
        for (size_t k = 0; k < open.size(); ++k) {
          fits_[open[k]].integer &= fits[k].integer;
          fits_[open[k]].real &= fits[k].real;
        }
      });
    });
    return count;
  }

  void allocate(uint64_t count) {
    Columns& columns = layout_.columns;
    std::vector<size_t> kept;
    size_t bytes = 2 * sizeof(double) + (has_field(columns, Field::Name) ? sizeof(std::string) : 0);
    for (size_t c = 0; c < columns.size(); ++c) {
      // Components may have names, such as "disc".
      if (columns[c].field == Field::Component && !fits_[c].integer && !fits_[c].real)
        columns[c].field = Field::Unused;
      if (!columns[c].must_be_number && !(keeps_others_ && columns[c].is_other())) continue;
      kept.push_back(c);
      bytes += fits_[c].integer || fits_[c].real ? sizeof(double) : sizeof(std::string);
    }
    allocate_bodies(bodies_, count, bytes);
    if (has_field(columns, Field::Name)) bodies_.name.resize(count);
    if (has_field(columns, Field::Radius)) bodies_.radius.resize(count);
    if (has_field(columns, Field::Softening)) bodies_.softening.resize(count);
    if (has_field(columns, Field::Component)) bodies_.component.resize(count);
    for (const size_t c : kept) {
      const std::string name = free_column_name(bodies_, cell_to_text(columns[c].title));
      if (fits_[c].integer && !columns[c].must_be_number) {
        other_column<int64_t>(bodies_, name);
      } else if (fits_[c].real) {
        other_column<double>(bodies_, name);
      } else {
        other_column<std::string>(bodies_, name);
      }
    }
    targets_.resize(columns.size());
    for (size_t k = 0; k < kept.size(); ++k) targets_[kept[k]] = &bodies_.extra[k];
  }

  // Of several bad rows, the first is reported, whichever thread met its row first.
  void read_rows(std::span<const Line> rows, size_t first_index) {
    std::vector<RowFindings> tasks(divide_up(rows.size(), kRowsPerTask) + 1);
    parallel_chunks(rows.size(), kRowsPerTask, [&](size_t begin, size_t end) {
      RowFindings& findings = tasks[begin / kRowsPerTask];
      try {
        read_bodies(rows.subspan(begin, end - begin), first_index + begin, layout_, targets_,
                    takes_every_row_, bodies_, findings);
      } catch (const Error& error) {
        findings.problem = error.what();
      }
    });
    for (RowFindings& findings : tasks) {
      if (!findings.problem.empty()) throw Error(findings.problem);
      if (found_.ids.empty() && found_.kinds.empty() && !(findings.ids.empty() && findings.kinds.empty()))
        require_host_memory(4.0 * sizeof(std::string) * static_cast<double>(bodies_.size()),
                            "its ids and kinds");
      std::ranges::move(findings.ids, std::back_inserter(found_.ids));
      std::ranges::move(findings.kinds, std::back_inserter(found_.kinds));
      std::ranges::copy(findings.without_id, std::back_inserter(found_.without_id));
    }
  }

  void keep_given_texts() {
    for (const size_t i : found_.without_id) bodies_.id[i] = 0;
    uint64_t next = std::ranges::max(bodies_.id);
    for (const size_t i : found_.without_id) bodies_.id[i] = ++next;
    if (!found_.kinds.empty() && !layout_.is_own) {
      contents_.notes.push_back(
          fmt::format("Kinds that Orrery does not have, such as {}, run as {}s and keep their words.",
                      excerpt(found_.kinds[0].second), kind_name(bodies_.kind[found_.kinds[0].first])));
    }
    for (auto [info, texts] : {std::pair(&kGivenId, &found_.ids), std::pair(&kGivenKind, &found_.kinds)}) {
      if (texts->empty()) continue;
      std::vector<std::string>& column = bodies_.column(*info);
      for (auto& [i, text] : *texts) column[i] = std::move(text);
    }
  }

  InputFile& file_;
  TableLayout& layout_;
  FileContents& contents_;
  Snapshot& bodies_;
  const bool keeps_others_;
  const bool takes_every_row_;
  std::vector<Fit> fits_;
  Targets targets_;
  RowFindings found_;
  LeftOut totals_, headers_, comments_;
};

}  // namespace

void read_table(InputFile& file, TableLayout layout, const SourceSettings& settings, FileContents& contents) {
  apply_properties(layout, contents);
  if (layout.is_own) require_whole_last_row(file, layout);
  TableReader(file, layout, settings, contents).read();
  if (layout.is_order_guessed) {
    contents.notes.push_back(
        fmt::format("With no header, the columns are taken as {}; set the columns to change that.",
                    columns_text(layout.columns)));
  }
  if (contents.units_origin != UnitsOrigin::File) contents.obstacle = doubt_about_titles(layout.columns);
}

}  // namespace orrery
