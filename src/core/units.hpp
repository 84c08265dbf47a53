#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace orrery {

// In SI units.
inline constexpr double kNewtonsConstant = 6.67430e-11;
inline constexpr double kSolarMass = 1.3271244e20 / kNewtonsConstant;
inline constexpr double kAstronomicalUnit = 149597870700;
inline constexpr double kParsec = 3.0856775814913673e16;
inline constexpr double kDay = 86400;
inline constexpr double kYear = 365.25 * kDay;

enum class Dimension { None, Length, Mass, Velocity, Time, Rate };

// What the numbers in a snapshot mean. The unit of time is length / velocity.
struct Units {
  // All zero for N-body units, in which G = 1 and nothing has a physical size.
  double length_in_m = 0;
  double mass_in_kg = 0;
  double velocity_in_m_per_s = 0;

  bool is_physical() const { return length_in_m > 0; }
  double gravitational_constant() const;
  // The size of one unit. Physical units only.
  double in_si(Dimension dimension) const;
  bool operator==(const Units&) const = default;
};

inline constexpr Units kGalacticUnits{1e3 * kParsec, 1e10 * kSolarMass, 1e3};

// Throws a UsageError unless the three sizes and the G that they give are positive and finite.
Units make_units(double length_in_m, double mass_in_kg, double velocity_in_m_per_s);

// Reads nbody, galactic, cluster, solar or si; or a length, a mass and a velocity (or a time) in any order,
// as in "kpc,1e10 Msun,km/s". Throws a UsageError.
Units parse_units(std::string_view text);

// Text that parse_units reads back to the same bits.
std::string units_text(const Units& units);

// For people: "galactic (kpc, 1e10 Msun, km/s)", "nbody (G = 1)" or "au, kg, au/day".
std::string describe_units(const Units& units);

// One unit, for labels: "kpc", "1e10 Msun" or "977.8 Myr". Empty in N-body units.
std::string unit_name(Dimension dimension, const Units& units);

// The size in SI units of "kpc", "km/s" or "1e10 Msun", if the text is a unit of that dimension.
std::optional<double> parse_unit(std::string_view text, Dimension dimension);

// What a value in `from` is multiplied by to be in `to`. Both are physical, or they are equal.
double conversion_factor(Dimension dimension, const Units& from, const Units& to);

// Reads a finite number, perhaps with a unit as in "2Gyr", and returns it in `units`. Throws a UsageError.
double parse_quantity(std::string_view text, Dimension dimension, const Units& units);

// A value in `units` as people read it, for panels and messages: "1.25 Gyr".
std::string format_quantity(double value, Dimension dimension, const Units& units);

}  // namespace orrery
