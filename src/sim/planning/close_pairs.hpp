#pragma once

#include <span>

#include "sim/planning/statistics.hpp"

namespace orrery {

// Fills in the statistics's closest and fastest pairs. Each of `heavy` is compared with every other body, and
// each of `light` with its neighbours among them.
void find_close_pairs(const Snapshot& snapshot, std::span<const uint32_t> heavy,
                      std::span<const uint32_t> light, Statistics& statistics);

}  // namespace orrery
