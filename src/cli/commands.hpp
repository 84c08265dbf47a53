#pragma once

#include "cli/command.hpp"

namespace orrery::cli {

// One file each in commands/.
void run_command(const Invocation& invocation);
void forces_command(const Invocation& invocation);
void info_command(const Invocation& invocation);
void convert_command(const Invocation& invocation);
void bench_command(const Invocation& invocation);
void devices_command(const Invocation& invocation);
void list_command(const Invocation& invocation);

// These need OpenGL, so they are one file each in view/, which only orrery-view links. In orrery they hand
// the command line to it: see headless/.
void view_command(const Invocation& invocation);
void render_command(const Invocation& invocation);
void bench_render_command(const Invocation& invocation);

}  // namespace orrery::cli
