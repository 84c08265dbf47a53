#pragma once

#include <string>
#include <string_view>

namespace orrery {

enum class Dimension { None, Length, Mass, Velocity, Time, Rate };

// What the numbers in a snapshot mean. The unit of time is length / velocity.
struct Units {
  // All zero for N-body units, in which G = 1 and nothing has a physical size.
  double length_in_m = 0;
  double mass_in_kg = 0;
  double velocity_in_m_per_s = 0;

  bool is_physical() const { return length_in_m > 0; }
  double gravitational_constant() const;
  bool operator==(const Units&) const = default;
};

// Reads nbody, galactic, cluster, solar or si.
Units parse_units(std::string_view text);

// Reads a finite number and returns it in `units`. Throws a UsageError.
double parse_quantity(std::string_view text, Dimension dimension, const Units& units);

// A value in `units` as people read it, for panels and messages.
std::string format_quantity(double value, Dimension dimension, const Units& units);

}  // namespace orrery
