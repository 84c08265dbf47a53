#include "core/units.hpp"

#include <fmt/format.h>

#include <array>
#include <charconv>
#include <cmath>

#include "core/names.hpp"

namespace orrery {
namespace {

constexpr double kNewtonsConstant = 6.67430e-11;
constexpr double kSolarMass = 1.3271244e20 / kNewtonsConstant;
constexpr double kAstronomicalUnit = 149597870700;
constexpr double kParsec = 3.0856775814913673e16;
constexpr double kYear = 365.25 * 86400;

struct NamedUnits {
  std::string_view name;
  Units units;
};

constexpr std::array<NamedUnits, 5> kSystems{{
    {"nbody", {}},
    {"galactic", {1e3 * kParsec, 1e10 * kSolarMass, 1e3}},
    {"cluster", {kParsec, kSolarMass, 1e3}},
    {"solar", {kAstronomicalUnit, kSolarMass, kAstronomicalUnit / kYear}},
    {"si", {1, 1, 1}},
}};

}  // namespace

double Units::gravitational_constant() const {
  if (!is_physical()) return 1;
  return kNewtonsConstant * mass_in_kg / (length_in_m * velocity_in_m_per_s * velocity_in_m_per_s);
}

Units parse_units(std::string_view text) { return find_by_name(kSystems, text, "system of units").units; }

double parse_quantity(std::string_view text, Dimension /*dimension*/, const Units& /*units*/) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(value)) {
    throw UsageError(fmt::format("'{}' is not a number", text));
  }
  return value;
}

std::string format_quantity(double value, Dimension /*dimension*/, const Units& /*units*/) {
  return fmt::format("{:.4g}", value);
}

}  // namespace orrery
