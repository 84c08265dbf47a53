#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace orrery {

// How one file writes its rows.
struct Dialect {
  char separator = ' ';  // a space stands for any run of spaces and tabs
  bool decimal_comma = false;
};

// Whether a line holds a comment, or nothing but separators.
bool is_comment(std::string_view line);
bool is_blank(std::string_view line);

// Cells lose their outer spaces and quotes. Empty cells at the end of the line, and a comment there, are
// dropped.
void split_cells(std::string_view line, char separator, std::vector<std::string_view>& cells);

std::vector<std::string_view> cells_of(std::string_view line, char separator = ' ');

// A row is one line, so a quoted cell must end on it.
bool has_open_quote(const std::vector<std::string_view>& cells);

// 1,234 and 1.234 are each a thousand in some countries, and just over one in others.
bool could_be_thousands(std::string_view cell, char mark);

// Also reads a leading plus, Fortran's D exponent and a typographic minus.
std::optional<double> parse_number(std::string_view cell, bool decimal_comma = false);

// Of a line split at spaces, or by its dialect. Empty unless every cell is a number.
std::vector<double> numbers_of(std::string_view line, Dialect dialect = {});

// Exact for all 64 bits, and also as NumPy saves whole numbers: 1.2e+01.
std::optional<uint64_t> parse_whole(std::string_view cell, bool decimal_comma = false);

// The same, but 1e3 and 2D4 are labels: a program that writes an id with an exponent gives it a point or a
// sign.
std::optional<uint64_t> parse_id(std::string_view cell, bool decimal_comma = false);

// Half the value of the last digit that is written: 0.005 for 1.25.
double rounding_of(std::string_view cell);

// As in 007, which is a label and would lose its zeros as a number.
bool has_leading_zero(std::string_view cell);

// Text as a CSV cell that no spreadsheet takes for a formula, and back.
std::string text_to_cell(std::string_view text);
std::string cell_to_text(std::string_view cell);

// The same, but a negative number is no formula, and gets no apostrophe.
std::string label_to_cell(const std::string& text);

}  // namespace orrery
