#include "io/text/not_bodies.hpp"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "core/text.hpp"

namespace orrery {
namespace {

using Numbers = std::vector<double>;

constexpr size_t kFewestRowsToCompare = 3;
constexpr size_t kManyRows = 8;
constexpr size_t kRowsOfTotals = 4;  // at the end of a table

// The digits that have to agree before chance or symmetry is ruled out.
constexpr size_t kDigitsOfSums = 4;
constexpr size_t kDigitsOfLastMeans = 6;  // below many rows
constexpr size_t kDigitsOfMeans = 10;

bool has_content(const Line& line) { return !is_blank(line.text) && !is_comment(line.text); }

uint64_t count_rows_after(InputFile& file, uint64_t number) {
  uint64_t count = 0;
  for_each_line_block(file, [&](std::span<const Line> lines) {
    count += std::ranges::count_if(
        lines, [&](const Line& line) { return line.number > number && has_content(line); });
  });
  return count;
}

bool is_whole(double value) { return value == std::floor(value); }

// The whole numbers of the first row, from column `from` on, that stand far above a column of fractions.
Numbers outliers_of(const Numbers& first, const std::vector<Numbers>& rows, size_t from = 0) {
  Numbers outliers;
  for (size_t c = from; c < first.size(); ++c) {
    double largest = 0;
    bool has_fractions = false;
    for (const Numbers& row : rows) {
      largest = std::max(largest, std::abs(row[c]));
      has_fractions |= !is_whole(row[c]);
    }
    if (has_fractions && is_whole(first[c]) && first[c] > largest) outliers.push_back(first[c]);
  }
  return outliers;
}

// With or without a name.
bool has_width(std::string_view line, size_t width, Dialect dialect) {
  const Row cells = cells_of(line, dialect.separator);
  const auto is_number = [&](std::string_view cell) {
    return parse_number(cell, dialect.decimal_comma).has_value();
  };
  return cells.size() == width || std::cmp_equal(std::ranges::count_if(cells, is_number), width);
}

// Parameters are typed, and rows are printed with many more digits.
bool is_far_shorter(std::string_view line, std::string_view other, Dialect dialect) {
  const auto longest_cell = [&](std::string_view text) {
    size_t longest = 0;
    for (const std::string_view cell : cells_of(text, dialect.separator))
      longest = std::max(longest, cell.size());
    return longest;
  };
  return longest_cell(line) + 4 < longest_cell(other);
}

// Parameters are counts, steps and limits: none is negative, and few are zero. A central body is mostly
// zeros.
bool could_be_parameters(const Numbers& row) {
  return row.size() >= 3 && std::ranges::min(row) >= 0 && std::ranges::count(row, 0.0) <= 2;
}

Error no_body(uint64_t line, std::string_view reason) {
  return {ErrorCode::BadValue,
          fmt::format("line {}: it {}, so it is no body; remove it, or start it with #", line, reason),
          {{"If it is a body, give", "skip_rows", "0"}}};
}

// The mass, position and velocity.
using State = std::array<double, 7>;

State state_of(const Snapshot& bodies, size_t i) {
  const Vec3d x = bodies.position[i], v = bodies.velocity[i];
  return {bodies.mass[i], x.x, x.y, x.z, v.x, v.y, v.z};
}

State roundings_of(std::string_view line, const TableLayout& layout) {
  const Row cells = cells_of(line, layout.dialect.separator);
  State roundings{};
  for (size_t c = 0; c < std::min(cells.size(), layout.columns.size()); ++c) {
    const Column& column = layout.columns[c];
    if (column.field <= Field::Vz)
      roundings.at(static_cast<size_t>(column.field)) = rounding_of(cells[c]) * column.scale;
  }
  return roundings;
}

// Significant ones, up to six.
size_t digits_of(double value) {
  if (value == 0) return 0;
  const std::string text = fmt::format("{:.5e}", std::abs(value));
  return std::max<size_t>(1, text.find_last_not_of('0', text.find('e') - 1));
}

// Too weak to leave a row out by, but telling where its numbers fit.
bool has_name_of_no_body(const Snapshot& bodies, size_t i, size_t neighbour) {
  if (bodies.name.empty() || bodies.name[neighbour].empty()) return false;
  return bodies.name[i].empty() ||
         is_one_of(lower_case(bodies.name[i]), "all com cm cog barycentre barycenter centroid");
}

struct Sums {
  State plain{}, sizes{}, weighted{};
  double count = 0;

  void add(const State& row, double sign = 1) {
    for (size_t c = 0; c < row.size(); ++c) {
      plain[c] += sign * row[c];
      sizes[c] += sign * std::abs(row[c]);
      weighted[c] += sign * row[0] * row[c];
    }
    count += sign;
  }
};

// A row, and how far it and the others may be off by the digits that were printed.
struct Suspect {
  State row, neighbour, rounding, rounding_of_others;
  Sums others;
  bool is_first, is_last;
  bool is_marked;  // by its name, or by a row of totals above it

  // `share` is 1 for a sum, and 1 / count for a mean.
  double tolerance(size_t c, double share) const {
    // Short numbers are often exact. Equal masses are all rounded the same way.
    const double most = (c == 0 && others.count >= kManyRows ? 0.25 : 0.02) * share * others.sizes[c];
    const double printed = std::min(most, rounding[c] + share * others.count * rounding_of_others[c]);
    return printed + 1e-5 * std::abs(row[c]) + 1e-12 * share * others.sizes[c];
  }

  bool fits(size_t c, double expected, double share) const {
    return std::abs(row[c] - expected) <= tolerance(c, share);
  }

  bool has_total_mass() const { return fits(0, others.plain[0], 1); }
  auto nonzero() const {
    return std::count_if(row.begin() + 1, row.end(), [](double value) { return value != 0; });
  }

  // Empty for a body. A real one may rest at the origin with the mass of the rest, or lie midway between a
  // few.
  std::string_view summary() const {
    const double each = 1 / others.count;
    bool sums = has_total_mass(), centre = sums, means = fits(0, others.plain[0] * each, each);
    for (size_t c = 1; c < row.size(); ++c) {
      sums &= fits(c, others.plain[c], 1);
      means &= fits(c, others.plain[c] * each, each);
      centre &= fits(c, others.weighted[c] / others.plain[0], each);
    }
    size_t digits = 0, digits_of_mean = 0;
    for (size_t c = 1; c < row.size(); ++c) {
      digits += digits_of(row[c]);
      // In a tight group far from the origin, every body lies at the mean.
      if (std::abs(row[c] - neighbour[c]) > 5 * tolerance(c, each)) digits_of_mean += digits_of(row[c]);
    }
    const bool has_many = others.count > kManyRows;
    const bool may_be_chance = others.count < kFewestRowsToCompare || !(has_many || is_first || is_last);
    if (sums && (is_marked || (nonzero() >= 2 && (!may_be_chance || digits >= kDigitsOfSums)))) return "sums";
    const size_t needed = has_many && !is_first ? kDigitsOfLastMeans : kDigitsOfMeans;
    const bool is_telling =
        others.count >= kFewestRowsToCompare && digits_of_mean >= needed && (!has_many || nonzero() >= 4);
    if (!is_marked && !is_telling) return "";
    return means ? "means" : centre ? "total mass and the centre" : "";
  }
};

}  // namespace

bool is_numbered_header(std::string_view line, char separator) {
  const size_t start = line.find_first_not_of(" \t,;|\"");
  if (start == std::string_view::npos || line[start] != '0' || line.find('.') != std::string_view::npos)
    return false;
  const Row cells = cells_of(line, separator);
  const size_t first = !cells.empty() && cells.front().empty() ? 1 : 0;
  for (size_t c = first; c < cells.size(); ++c) {
    if (cells[c] != fmt::to_string(c - first)) return false;
  }
  return cells.size() >= first + 5;
}

void remove_leading_line(InputFile& file, std::vector<Line>& lines, Notes& notes) {
  const Dialect dialect = find_dialect(lines);
  const auto line = std::ranges::find_if(lines, has_content);
  if (line == lines.end()) return;
  const auto remove = [&](std::string_view as) {
    notes.push_back(fmt::format("Line {} is left out, as {}; skip_rows=0 keeps it.", line->number, as));
    lines.erase(line);
  };
  if (is_numbered_header(line->text, dialect.separator)) return remove("a header that numbers the columns");

  const Numbers first = numbers_of(line->text, dialect);
  if (!could_be_parameters(first)) return;
  std::vector<Numbers> alike;
  size_t others = 0, longer = 0;
  bool is_as_wide = false;
  for (const Line& below : std::span(line + 1, lines.end())) {
    if (!has_content(below)) continue;
    Numbers row = numbers_of(below.text, dialect);
    if (row.size() == first.size()) alike.push_back(std::move(row));
    ++others;
    is_as_wide |= has_width(below.text, first.size(), dialect);
    longer += is_far_shorter(line->text, below.text, dialect);
  }
  if (others < kFewestRowsToCompare) return;
  const Numbers odd = alike.empty() ? first : outliers_of(first, alike);
  const bool is_typed = others >= kManyRows && longer == others;
  if (odd.empty() && !is_typed) return;
  const auto count = static_cast<double>(count_rows_after(file, line->number));
  const bool has_count = std::ranges::count(odd, count) > 0;
  // PeTar's samples start with seven: a step, the count, and five more, of which none is zero.
  const bool is_petar = first.size() == 7 && first[0] < 1 && first[1] == count &&
                        std::ranges::min(first) > 0 && odd.size() > 2 && others >= kManyRows;
  if (has_count && (!is_as_wide || is_petar))
    return remove("a run's parameters, among them the number of bodies");
  // A typed body has zeros, and may be heavy or far off, but it is not far faster than the rest.
  const bool is_like_body = !alike.empty() && std::ranges::count(first, 0.0) >= 2 &&
                            outliers_of(first, alike, first.size() - 3).empty();
  if (is_like_body && !(has_count && odd.size() > 1)) return;
  if (alike.empty() || has_count || is_typed || (odd.size() > 1 && others >= kManyRows)) {
    throw Error(ErrorCode::BadValue,
                fmt::format("line {}: {} is unlike the rows below it, and may hold a run's parameters",
                            line->number, excerpt(trim(line->text))),
                {{"To leave it out, give", "skip_rows", fmt::to_string(line->number)},
                 {"If it is a body, give", "skip_rows", "0"}});
  }
}

bool is_label_of_totals(std::string_view cell) {
  if (cell.empty() || std::string_view("ACGMSTacgmst").find(cell.front()) == std::string_view::npos)
    return false;
  const auto next_word = [&] {
    cell = trim(cell);
    return lower_case(take_until(cell, " :"));
  };
  std::string word = next_word();
  if (is_one_of(word, "centre center")) return next_word() == "of" && is_one_of(next_word(), "mass gravity");
  if (word == "grand") word = next_word();
  if (is_one_of(word, "total totals subtotal gesamt totale")) return true;
  if (!is_one_of(word, "sum sums mean means average averages avg avg. summe somme suma")) return false;
  word = next_word();
  return word.empty() || is_one_of(word, "of over all mass masses value values total");
}

bool is_labelled_as_total(const Line& line, const TableLayout& layout) {
  std::string_view text = line.text;
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t,;|\"")));
  const std::array<char, 3> ends{layout.dialect.separator, '\t', '"'};
  if (!is_label_of_totals(take_until(text, {ends.data(), ends.size()}))) return false;

  const Row cells = cells_of(line.text, layout.dialect.separator);
  const Columns& columns = layout.columns;
  const size_t c = std::ranges::find_if_not(cells, &std::string_view::empty) - cells.begin();
  // In a column such as "eclipse", the word may be a value.
  if (c >= columns.size() || columns[c].must_be_number || columns[c].title.empty() ||
      (columns[c].field != Field::Unused && columns[c].field != Field::Kind &&
       columns[c].field != Field::Component))
    return true;
  const size_t name = std::ranges::find(columns, Field::Name, &Column::field) - columns.begin();
  if (name < std::min(cells.size(), columns.size()) && !cells[name].empty()) return false;
  // No body lacks its mass or a coordinate.
  for (size_t k = 0; k < columns.size(); ++k) {
    if (columns[k].field <= Field::Vz && (k >= cells.size() || cells[k].empty())) return true;
  }
  throw Error(
      ErrorCode::BadValue,
      fmt::format("line {}: {} under {} may mark a row of totals; if so, remove it, or start it with #",
                  line.number, excerpt(cells[c]), excerpt(columns[c].title)),
      {{"If it is a body, give", "skip_rows", "0"}});
}

void require_no_statistic(const Line& line, char separator) {
  const Row cells = cells_of(line.text, separator);
  if (cells.empty() || !is_one_of(lower_case(cells.front()),
                                  "count std stdev stddev sd variance median min max minimum maximum"))
    return;
  throw no_body(line.number, "belongs to a block of statistics");
}

bool hides_row(const Line& comment, const TableLayout& layout) {
  const std::string_view text = trim(comment.text);
  const Line row{text.substr(std::min(text.size(), text.find_first_not_of("#%!/"))), comment.number};
  const size_t width = cells_of(row.text, layout.dialect.separator).size() + (layout.is_own ? 1 : 0);
  return width == layout.columns.size() && is_row(row, layout.dialect);
}

void EdgeRows::add(std::span<const Line> rows) {
  // Each comes with a neighbour, which shows how the other rows are rounded.
  const auto is_inside = [end = count_ + rows.size()](size_t i) {
    return i > 1 && i + kRowsOfTotals + 1 < end;
  };
  std::erase_if(rows_, [&](const auto& row) { return is_inside(row.first); });
  for (const Line& line : rows) {
    if (!is_inside(count_)) rows_[count_] = {std::string(line.text), line.number};
    ++count_;
  }
}

void EdgeRows::require_no_totals(const TableLayout& layout, const Snapshot& bodies, uint64_t line_of_totals,
                                 Notes& notes) const {
  if (count_ < kFewestRowsToCompare) return;
  const auto check = [&](size_t i, size_t neighbour, const Sums& others) {
    const Kept& kept = rows_.at(i);
    const Suspect suspect{
        .row = state_of(bodies, i),
        .neighbour = state_of(bodies, neighbour),
        .rounding = roundings_of(kept.text, layout),
        .rounding_of_others = roundings_of(rows_.at(neighbour).text, layout),
        .others = others,
        .is_first = i == 0,
        .is_last = i + 1 == count_,
        .is_marked = i > 0 && (has_name_of_no_body(bodies, i, neighbour) ||
                               (line_of_totals > rows_.at(neighbour).line && kept.line > line_of_totals))};
    const std::string_view summary = suspect.summary();
    if (!summary.empty() && std::ranges::count(bodies.position, bodies.position[i]) == 1) {
      throw no_body(kept.line, fmt::format("holds the {} of the other rows", summary));
    }
    const bool is_mass_alone = suspect.nonzero() == 0 && others.sizes[1] > 0 && suspect.row[0] > 0 &&
                               std::abs(suspect.row[0] / others.plain[0] - 1) < 1e-3;
    if (is_mass_alone && i + 1 == count_ && others.count >= kManyRows) {
      notes.push_back(
          fmt::format("Warning: line {} is taken as a body at rest at the origin, though its mass is the "
                      "total of the others.",
                      kept.line));
    }
  };
  const Kept& last = rows_.at(count_ - 1);
  const Numbers numbers = numbers_of(last.text, layout.dialect);
  if (layout.is_order_guessed && count_ > kManyRows && could_be_parameters(numbers) &&
      std::ranges::count(numbers, static_cast<double>(count_ - 1)) > 0 &&
      is_far_shorter(last.text, rows_.at(count_ - 2).text, layout.dialect)) {
    throw no_body(last.line, "looks like a run's parameters, among them the number of rows above it");
  }
  Sums all;
  for (size_t i = 0; i < count_; ++i) all.add(state_of(bodies, i));
  // Sums may be followed by means, so each of the last rows is compared with those above it.
  Sums above = all;
  const size_t lowest = std::max(count_, kRowsOfTotals + 2) - kRowsOfTotals;
  for (size_t i = count_; i-- > lowest;) {
    above.add(state_of(bodies, i), -1);
    check(i, i - 1, above);
  }
  all.add(state_of(bodies, 0), -1);
  check(0, 1, all);
}

}  // namespace orrery
