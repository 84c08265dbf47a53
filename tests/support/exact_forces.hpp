#pragma once

#include <span>

#include "sim/simulation.hpp"

namespace orrery::test {

// Newton's law in long double, for the chosen bodies. It shares no code with the solvers.
Forces exact_forces(const Snapshot& bodies, double softening, std::span<const size_t> chosen);

}  // namespace orrery::test
