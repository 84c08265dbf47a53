#pragma once

// What the command line needs of the operating system.

#include <filesystem>
#include <string>
#include <vector>

#include "core/work_control.hpp"

namespace orrery::cli {

bool errors_go_to_terminal();

// From now on, Ctrl-C, SIGTERM, a closed terminal and a limit on CPU time ask this control to stop, and no
// longer end the process.
WorkControl& stop_on_signals();
WorkControl& signal_control();

// From now on SIGUSR1 stops that control too, though only for a checkpoint.
void pause_on_signal();
// Takes such a stop back. False if the work is to end.
bool end_pause();

std::filesystem::path own_executable();

// Finds the ffmpeg and Mesa that ./install put beside this program, or those of the checkout that built it.
void use_own_media();

// Goes on as `program`, with its exit code. Throws an Error if it cannot be started.
[[noreturn]] void become(const std::filesystem::path& program, const std::vector<std::string>& words);

}  // namespace orrery::cli
