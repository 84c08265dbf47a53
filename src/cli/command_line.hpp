#pragma once

#include "cli/command.hpp"

namespace orrery::cli {

// Parses the words after the program's name. Throws a UsageError. Gives nothing if the line asked for the
// help or the version, which is then printed.
std::optional<Invocation> parse_command_line(std::vector<std::string> words);

// The words after the program's name, in UTF-8.
std::vector<std::string> command_line_words(int argc, char** argv);

}  // namespace orrery::cli
