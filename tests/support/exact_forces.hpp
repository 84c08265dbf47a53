#pragma once

#include <span>

#include "sim/forces/softening.hpp"
#include "sim/simulation.hpp"

namespace orrery::test {

struct ExactForces : Forces {
  std::vector<double> sum_of_sizes;  // of the pulls on each body
};

// Newton's law in long double, for the chosen bodies. It shares no code with the solvers.
ExactForces exact_forces(const Snapshot& bodies, double softening, std::span<const size_t> chosen);
ExactForces exact_forces(const Snapshot& bodies, const Softening& softening, std::span<const size_t> chosen);

// The same, many times faster, and exact enough to judge the multipole solver by.
ExactForces forces_in_double(const Snapshot& bodies, const Softening& softening,
                             std::span<const size_t> chosen);

}  // namespace orrery::test
