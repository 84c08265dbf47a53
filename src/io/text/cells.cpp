#include "io/text/cells.hpp"

#include <charconv>
#include <cmath>

#include "core/text.hpp"

namespace orrery {
namespace {

constexpr size_t kNone = std::string_view::npos;

bool is_space(char letter) { return letter == ' ' || letter == '\t'; }

// Spreadsheets evaluate a cell that starts with one of these, unless an apostrophe comes first.
bool needs_apostrophe(std::string_view text) { return text.find_first_of("=+-@'") == 0; }

size_t closing_quote(std::string_view line, size_t opening) {
  size_t at = line.find('"', opening + 1);
  while (at != kNone && line.substr(at, 2) == "\"\"") at = line.find('"', at + 2);
  return at;
}

std::optional<double> parse_plain_number(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return {};
  return value;
}

}  // namespace

bool is_comment(std::string_view line) {
  line = trim(line);
  // A spreadsheet quotes a comment that holds a separator, but a quoted name may start with # too.
  if (line.starts_with("\"# ")) return true;
  return line.starts_with('#') || line.starts_with('%') || line.starts_with('!') || line.starts_with("//") ||
         line.starts_with("```");
}

bool is_blank(std::string_view line) { return line.find_first_not_of(" \t,;|\"") == kNone; }

void split_cells(std::string_view line, char separator, std::vector<std::string_view>& cells) {
  cells.clear();
  const bool by_spaces = separator == ' ';
  for (size_t at = 0; at < line.size(); ++at) {
    while (at < line.size() && is_space(line[at]) && (by_spaces || line[at] != separator)) ++at;
    if (at == line.size() || (by_spaces && line[at] == '#')) break;
    const size_t start = at;
    const size_t closing = line[at] == '"' ? closing_quote(line, at) : kNone;
    if (closing != kNone) at = closing;
    if (by_spaces) {
      while (at < line.size() && !is_space(line[at])) ++at;
    } else {
      at = std::min(line.size(), line.find(separator, at));
    }
    if (closing != kNone) {
      cells.push_back(line.substr(start + 1, closing - start - 1));
      continue;
    }
    const std::string_view cell = line.substr(start, at - start);
    const size_t comment = cell.find(" # ");
    cells.push_back(trim(cell.substr(0, comment)));
    if (comment != kNone) break;
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
}

std::vector<std::string_view> cells_of(std::string_view line, char separator) {
  std::vector<std::string_view> cells;
  split_cells(line, separator, cells);
  return cells;
}

bool has_open_quote(const std::vector<std::string_view>& cells) {
  return std::ranges::any_of(cells, [](std::string_view cell) {
    return cell.starts_with('"') && std::ranges::count(cell, '"') % 2 == 1;
  });
}

bool could_be_thousands(std::string_view cell, char mark) {
  const size_t at = cell.find(mark);
  return at != kNone && cell.size() - at == 4 &&
         cell.find_first_of("123456789") == cell.find_first_not_of("+-");
}

std::optional<double> parse_number(std::string_view cell, bool decimal_comma) {
  constexpr std::string_view kMinus = "\xe2\x88\x92";
  constexpr std::string_view kUnbreakableSpace = "\xc2\xa0";
  if (decimal_comma && could_be_thousands(cell, '.')) return {};
  if (const auto value = parse_plain_number(cell)) return value;
  while (cell.starts_with(kUnbreakableSpace)) cell.remove_prefix(kUnbreakableSpace.size());
  while (cell.ends_with(kUnbreakableSpace)) cell.remove_suffix(kUnbreakableSpace.size());
  cell = trim(cell);
  std::string plain(cell.substr(cell.starts_with('+') ? 1 : 0));
  if (plain.starts_with(kMinus)) plain.replace(0, kMinus.size(), "-");
  for (char& letter : plain) {
    if (letter == 'D' || letter == 'd') letter = 'e';
    if (letter == ',' && decimal_comma) letter = '.';
  }
  return parse_plain_number(plain);
}

std::vector<double> numbers_of(std::string_view line, Dialect dialect) {
  std::vector<double> numbers;
  for (const std::string_view cell : cells_of(line, dialect.separator)) {
    const auto number = parse_number(cell, dialect.decimal_comma);
    if (!number) return {};
    numbers.push_back(*number);
  }
  return numbers;
}

std::optional<uint64_t> parse_whole(std::string_view cell, bool decimal_comma) {
  uint64_t whole = 0;
  const auto [end, error] = std::from_chars(cell.data(), cell.data() + cell.size(), whole);
  if (error == std::errc() && end == cell.data() + cell.size()) return whole;
  const auto real = parse_number(cell, decimal_comma);
  if (real && *real >= 0 && *real <= 0x1p53 && *real == std::floor(*real))
    return static_cast<uint64_t>(*real);
  return {};
}

std::optional<uint64_t> parse_id(std::string_view cell, bool decimal_comma) {
  if (cell.find_first_of("eEdD") != kNone && cell.find_first_of(".,+") == kNone) return {};
  return parse_whole(cell, decimal_comma);
}

double rounding_of(std::string_view cell) {
  const std::string_view digits = take_until(cell, "eEdD");
  const size_t point = digits.find_first_of(".,");
  const double decimals = point == kNone ? 0 : static_cast<double>(digits.size() - point - 1);
  return 0.5 * std::pow(10.0, parse_number(cell).value_or(0) - decimals);
}

bool has_leading_zero(std::string_view cell) {
  return cell.size() > 1 && cell[0] == '0' && cell[1] >= '0' && cell[1] <= '9';
}

std::string text_to_cell(std::string_view text) {
  std::string cell = needs_apostrophe(text) || text.starts_with('#') ? "'" : "";
  for (const char letter : text) {
    // One row is one line.
    cell += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
    if (letter == '"') cell += '"';
  }
  const bool is_plain = cell.find_first_of(",;\"#") == kNone && trim(cell) == cell;
  return is_plain ? cell : '"' + cell + '"';
}

std::string label_to_cell(const std::string& text) {
  const bool is_plain_number = text.find_first_not_of("-.0123456789") == kNone && parse_number(text);
  return is_plain_number ? text : text_to_cell(text);
}

std::string cell_to_text(std::string_view cell) {
  if (cell.starts_with("'#") || (cell.starts_with('\'') && needs_apostrophe(cell.substr(1))))
    cell.remove_prefix(1);
  std::string text;
  for (size_t at = 0; at < cell.size(); ++at) {
    text += cell[at];
    if (cell.substr(at, 2) == "\"\"") ++at;
  }
  return text;
}

}  // namespace orrery
