#pragma once

#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "io/input_file.hpp"

namespace orrery {

struct Line {
  std::string_view text;  // without its ending
  uint64_t number;        // from 1
};

// The lines that the file's head holds whole.
std::vector<Line> first_lines(const InputFile& file);

// Gives all the lines, a mebibyte at a time. Lines end with LF, CR LF or CR.
void for_each_line_block(InputFile& file, const std::function<void(std::span<const Line>)>& visit);

// A piece of the file, made short and printable for a message.
std::string excerpt(std::string_view text);

}  // namespace orrery
