#pragma once

#include <filesystem>

#include "driver/source.hpp"
#include "sim/simulation.hpp"

namespace orrery::test {

// On the CPU, where the release ran.
Source open_on_cpu(const std::filesystem::path& file);

// Checks the labels, units and settings, and that no body is further from its place, or from its velocity,
// than `tolerance` times the root mean square of those.
void check_same_run(const Snapshot& found, const Snapshot& expected, double tolerance);

}  // namespace orrery::test
