#include "io/text/not_bodies.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/text.hpp"

namespace orrery {
namespace {

using Numbers = std::vector<double>;

constexpr size_t kFewestRowsToCompare = 3;

bool has_content(const Line& line) { return !is_blank(line.text) && !is_comment(line.text); }

// What pandas writes over columns that have no names: 0,1,2,..., after an empty cell if it writes the index.
bool is_numbered_header(const Row& cells) {
  const size_t first = !cells.empty() && cells.front().empty() ? 1 : 0;
  for (size_t c = first; c < cells.size(); ++c) {
    if (cells[c] != fmt::to_string(c - first)) return false;
  }
  return cells.size() >= first + 5;
}

uint64_t count_rows_after(InputFile& file, uint64_t number) {
  uint64_t count = 0;
  for_each_line_block(file, [&](std::span<const Line> lines) {
    count += std::ranges::count_if(
        lines, [&](const Line& line) { return line.number > number && has_content(line); });
  });
  return count;
}

bool is_whole(double value) { return value == std::floor(value); }

// The whole numbers of the first row that stand far above a column of fractions.
Numbers outliers_of(const Numbers& first, const std::vector<Numbers>& rows) {
  Numbers outliers;
  for (size_t c = 0; c < first.size(); ++c) {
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

}  // namespace

void remove_leading_line(InputFile& file, std::vector<Line>& lines, Notes& notes) {
  const Dialect dialect = find_dialect(lines);
  const auto line = std::ranges::find_if(lines, has_content);
  if (line == lines.end()) return;
  const auto remove = [&](std::string_view as) {
    notes.push_back(fmt::format("Line {} is left out, as {}; skip_rows=0 keeps it.", line->number, as));
    lines.erase(line);
  };
  if (is_numbered_header(cells_of(line->text, dialect.separator)))
    return remove("a header that numbers the columns");

  // Parameters are counts, steps and limits: none is negative, and few are zero. A central body is mostly
  // zeros.
  const Numbers first = numbers_of(line->text, dialect);
  if (first.size() < 3 || std::ranges::min(first) < 0 || std::ranges::count(first, 0.0) > 2) return;
  std::vector<Numbers> alike;
  size_t others = 0;
  for (const Line& below : std::span(line + 1, lines.end())) {
    if (!has_content(below)) continue;
    Numbers row = numbers_of(below.text, dialect);
    if (row.size() == first.size()) alike.push_back(std::move(row));
    ++others;
  }
  if (others < kFewestRowsToCompare) return;
  const Numbers odd = alike.empty() ? first : outliers_of(first, alike);
  if (odd.empty()) return;
  const auto count = static_cast<double>(count_rows_after(file, line->number));
  const bool has_count = std::ranges::count(odd, count) > 0;
  if (has_count && (alike.empty() || odd.size() > 1))
    return remove("a run's parameters, among them the number of bodies");
  if (alike.empty() || has_count || (odd.size() > 1 && others >= 8)) {
    throw Error(ErrorCode::BadValue,
                fmt::format("line {}: {} is unlike the rows below it, and may hold a run's parameters",
                            line->number, excerpt(trim(line->text))),
                {{"To leave it out, give", "skip_rows", fmt::to_string(line->number)},
                 {"If it is a body, give", "skip_rows", "0"}});
  }
}

bool is_labelled_as_total(std::string_view line) {
  line.remove_prefix(std::min(line.size(), line.find_first_not_of(" \t,;|\"")));
  if (line.empty() || line.front() < 'A') return false;
  std::string word = lower_case(take_until(line, " \t,;|\":"));
  if (word == "grand") word = lower_case(take_until(line, " \t,;|\":"));
  return is_one_of(word, "total totals subtotal sum sums mean average summe gesamt somme suma totale");
}

void require_no_totals(const Snapshot& bodies, uint64_t first_line, uint64_t last_line) {
  const size_t count = bodies.size();
  if (count < kFewestRowsToCompare) return;
  const auto cell = [&](size_t i, int c) {
    return c == 0 ? bodies.mass[i] : c < 4 ? bodies.position[i][c - 1] : bodies.velocity[i][c - 4];
  };
  std::array<double, 7> sums{}, sizes{};
  for (size_t i = 0; i < count; ++i) {
    for (int c = 0; c < 7; ++c) {
      sums[c] += cell(i, c);
      sizes[c] += std::abs(cell(i, c));
    }
  }
  for (const size_t row : {count - 1, size_t{0}}) {
    for (const double divisor : {1.0, static_cast<double>(count - 1)}) {
      bool matches = true;
      int telling = 0;
      for (int c = 0; c < 7; ++c) {
        // Spreadsheets round what they save.
        const double rounding = 1e-5 * std::abs(cell(row, c)) + 1e-12 * sizes[c] / divisor;
        matches &= std::abs(cell(row, c) - (sums[c] - cell(row, c)) / divisor) <= rounding;
        telling += c > 0 && cell(row, c) != 0;
      }
      // A real body may rest at the origin with the mass of the rest, or lie midway between a few others.
      const bool is_telling = divisor == 1 ? telling >= 2 : telling >= 4 && count >= 10;
      if (!matches || !(is_telling || (!bodies.name.empty() && is_labelled_as_total(bodies.name[row]))))
        continue;
      if (std::ranges::count(bodies.position, bodies.position[row]) > 1) continue;
      throw Error(
          ErrorCode::BadValue,
          fmt::format(
              "line {}: it holds the {} of the other rows, so it is no body; remove it, or start it with #",
              row == 0 ? first_line : last_line, divisor == 1 ? "sums" : "means"),
          {{"If it is a body, give", "skip_rows", "0"}});
    }
  }
}

}  // namespace orrery
