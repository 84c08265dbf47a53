#pragma once

// What the command line needs of the operating system.

#include <filesystem>
#include <string>
#include <vector>

#include "core/work_control.hpp"

namespace orrery::cli {

bool errors_go_to_terminal();

// From now on, Ctrl-C, SIGTERM and a closed terminal ask this control to stop, and no longer end the process.
WorkControl& stop_on_signals();

std::filesystem::path own_executable();

// A program in a checkout's build folder finds the ffmpeg and Mesa of ./run, even if ./run did not start it.
void use_media_of_checkout();

// Goes on as `program`, with its exit code. Throws an Error if it cannot be started.
[[noreturn]] void become(const std::filesystem::path& program, const std::vector<std::string>& words);

}  // namespace orrery::cli
