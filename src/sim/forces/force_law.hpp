#pragma once

#include <vector>

#include "sim/forces/terms/fixed_potential.hpp"

namespace orrery {

// What decides a body's acceleration, beside the other bodies.
struct ForceLaw {
  double gravitational_constant = 1;
  double softening = 0;
  double damping = 0;
  FixedPotential fixed;

  bool operator==(const ForceLaw&) const = default;

  // For a restart state, where whatever was worked out under one law is of no use under another.
  std::vector<double> numbers() const;
  static ForceLaw from_numbers(std::span<const double> numbers);
};

}  // namespace orrery
