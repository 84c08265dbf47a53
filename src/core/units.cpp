#include "core/units.hpp"

#include <fmt/format.h>

#include <array>
#include <charconv>
#include <cmath>

#include "core/names.hpp"
#include "core/text.hpp"

namespace orrery {
namespace {

using enum Dimension;

struct NamedUnits {
  std::string_view name;
  Units units;
};

constexpr std::array<NamedUnits, 5> kSystems{{
    {"nbody", {}},
    {"galactic", kGalacticUnits},
    {"cluster", {kParsec, kSolarMass, 1e3}},
    {"solar", {kAstronomicalUnit, kSolarMass, kAstronomicalUnit / kYear}},
    {"si", {1, 1, 1}},
}};

constexpr double kNever = HUGE_VAL;

struct Unit {
  std::string_view name;
  std::string_view other_spellings;  // in lower case
  Dimension dimension;
  double in_si;
  double shown_from = kNever;  // format_quantity takes the last unit of which a value has this many
};

constexpr auto kUnits = std::to_array<Unit>({
    {"cm", "", Length, 0.01},
    {"m", "metre metres meter meters", Length, 1, 0},
    {"km", "", Length, 1e3, 1},
    {"Rearth", "r_earth earthrad", Length, 6378100},
    {"Rjup", "r_jup jupiterrad", Length, 71492000},
    {"Rsun", "r_sun rsol solrad", Length, 6.957e8},
    {"au", "", Length, kAstronomicalUnit, 0.01},
    {"ly", "lyr", Length, 299792458 * kYear},
    {"pc", "parsec parsecs", Length, kParsec, 0.01},
    {"kpc", "", Length, 1e3 * kParsec, 1},
    {"Mpc", "", Length, 1e6 * kParsec, 1},
    {"g", "", Mass, 1e-3},
    {"kg", "", Mass, 1, 0},
    {"Mearth", "m_earth earthmass", Mass, 3.986004e14 / kNewtonsConstant, 0.01},
    {"Mjup", "m_jup mjupiter m_jupiter jupitermass", Mass, 1.2668653e17 / kNewtonsConstant},
    {"Msun", "m_sun msol m_sol solmass", Mass, kSolarMass, 0.01},
    {"1e10 Msun", "", Mass, 1e10 * kSolarMass},
    {"s", "sec second seconds", Time, 1, 0},
    {"min", "minute minutes", Time, 60},
    {"h", "hr hour hours", Time, 3600, 1},
    {"day", "d days", Time, kDay, 2},
    {"yr", "y yrs year years", Time, kYear, 1},
    {"kyr", "", Time, 1e3 * kYear, 10},
    {"Myr", "", Time, 1e6 * kYear, 1},
    {"Gyr", "", Time, 1e9 * kYear, 1},
    {"cm/s", "", Velocity, 0.01},
    {"m/s", "", Velocity, 1, 0},
    {"km/s", "kms", Velocity, 1e3, 0.1},
    {"au/day", "", Velocity, kAstronomicalUnit / kDay},
    {"au/yr", "", Velocity, kAstronomicalUnit / kYear},
    {"pc/Myr", "", Velocity, kParsec / (1e6 * kYear)},
});

std::string_view examples(Dimension dimension) {
  constexpr std::array<std::string_view, 6> kExamples{"a number",
                                                      "a length, such as 0.1, 5au or 2kpc",
                                                      "a mass, such as 0.1, 3Mearth or 1e6Msun",
                                                      "a velocity, such as 0.1 or 200km/s",
                                                      "a time, such as 0.1, 30day, 5yr or 2Gyr",
                                                      "a rate, such as 0.1 or 2/Gyr"};
  return kExamples.at(static_cast<size_t>(dimension));
}

std::optional<double> find_unit(std::string_view name, Dimension dimension) {
  const std::string spelling = lower_case(trim(name));
  for (const Unit& unit : kUnits) {
    if (unit.dimension != dimension) continue;
    if (spelling == lower_case(unit.name) || is_one_of(spelling, unit.other_spellings)) return unit.in_si;
  }
  const size_t slash = name.rfind('/');
  if (slash == std::string_view::npos || (dimension != Velocity && dimension != Rate)) return {};
  const std::string_view above = trim(name.substr(0, slash));
  const std::string_view below = name.substr(slash + 1);
  const auto time = find_unit(below, Time);
  const auto length = find_unit(above, Length);
  if (time && dimension == Rate && above.empty()) return 1 / *time;
  if (time && dimension == Velocity && length) return *length / *time;
  if (dimension != Rate) return {};
  // Pattern speeds are given in km/s/kpc.
  const auto speed = find_unit(above, Velocity);
  const auto radius = find_unit(below, Length);
  if (speed && radius) return *speed / *radius;
  return {};
}

// Removes the number at the start of `text`, if there is one.
std::optional<double> take_number(std::string_view& text) {
  text = trim(text);
  double value = 0;
  const char* begin = text.data() + (text.starts_with('+') ? 1 : 0);
  const auto [end, error] = std::from_chars(begin, text.data() + text.size(), value);
  if (error != std::errc() || !std::isfinite(value)) return {};
  text = trim(text.substr(end - text.data()));
  return value;
}

// A year in solar units is exactly 1, and 1e10 Msun exactly 1e10 of them, though the sizes are rounded.
double ratio(double a, double b) {
  const double whole = std::round(a / b);
  return std::abs(a / b - whole) < 1e-15 * whole ? whole : a / b;
}

std::optional<std::string> find_name(double in_si, Dimension dimension, double tolerance) {
  for (const Unit& unit : kUnits) {
    if (unit.dimension == dimension && std::abs(in_si / unit.in_si - 1) <= tolerance) {
      return std::string(unit.name);
    }
  }
  return {};
}

const Unit& readable_unit(double in_si, Dimension dimension) {
  const Unit* best = &kUnits.front();
  for (const Unit& unit : kUnits) {
    if (unit.dimension != dimension || unit.shown_from == kNever) continue;
    // The margin keeps a value that prints as 1 of a unit in that unit.
    if (!(std::abs(in_si) < unit.shown_from * unit.in_si * 0.99995)) best = &unit;
  }
  return *best;
}

const NamedUnits* find_system(const Units& units) {
  const auto found = std::ranges::find(kSystems, units, &NamedUnits::units);
  return found == kSystems.end() ? nullptr : &*found;
}

Units parse_three_units(std::string_view text) {
  constexpr std::array kParts{Length, Mass, Velocity, Time};
  std::array<std::optional<double>, kParts.size()> sizes;
  int count = 0;
  bool is_understood = true;
  for (std::string_view rest = text; is_understood && !rest.empty();) {
    const auto factor = take_number(rest);
    const std::string_view name = take_until(rest, ", ");
    if (name.empty() && !factor) continue;
    is_understood = false;
    for (size_t k = 0; k < kParts.size(); ++k) {
      if (const auto size = find_unit(name, kParts[k])) {
        sizes[k] = factor.value_or(1) * *size;
        is_understood = true;
      }
    }
    ++count;
  }
  const auto& [length, mass, velocity, time] = sizes;
  if (!is_understood || count != 3 || !length || !mass || !(velocity || time)) {
    throw UsageError(fmt::format(
        "units '{}' are not a length, a mass and a velocity, such as au,kg,au/day or kpc,1e10Msun,km/s",
        text));
  }
  return make_units(*length, *mass, velocity ? *velocity : *length / *time);
}

}  // namespace

double Units::gravitational_constant() const {
  if (!is_physical()) return 1;
  return kNewtonsConstant * mass_in_kg / (length_in_m * velocity_in_m_per_s * velocity_in_m_per_s);
}

double Units::in_si(Dimension dimension) const {
  const std::array sizes{1.0,
                         length_in_m,
                         mass_in_kg,
                         velocity_in_m_per_s,
                         length_in_m / velocity_in_m_per_s,
                         velocity_in_m_per_s / length_in_m};
  return sizes.at(static_cast<size_t>(dimension));
}

Units make_units(double length_in_m, double mass_in_kg, double velocity_in_m_per_s) {
  const Units units{length_in_m, mass_in_kg, velocity_in_m_per_s};
  for (const double size :
       {length_in_m, mass_in_kg, velocity_in_m_per_s, units.in_si(Time), units.gravitational_constant()}) {
    if (!std::isnormal(size) || size < 0) {
      throw UsageError(fmt::format("units of {:g} m, {:g} kg and {:g} m/s are not positive and finite",
                                   length_in_m, mass_in_kg, velocity_in_m_per_s));
    }
  }
  return units;
}

Units parse_units(std::string_view text) {
  text = trim(text);
  if (text.find_first_of(", ") != std::string_view::npos) return parse_three_units(text);
  return find_by_name(kSystems, lower_case(text), "system of units").units;
}

std::string units_text(const Units& units) {
  if (const NamedUnits* system = find_system(units)) return std::string(system->name);
  const auto exact = [&](Dimension dimension, std::string_view si_name) {
    const double size = units.in_si(dimension);
    return find_name(size, dimension, 0).value_or(fmt::format("{}{}", size, si_name));
  };
  return fmt::format("{} {} {}", exact(Length, "m"), exact(Mass, "kg"), exact(Velocity, "m/s"));
}

std::string describe_units(const Units& units) {
  if (!units.is_physical()) return "nbody (G = 1)";
  std::string parts =
      fmt::format("{}, {}, {}", unit_name(Length, units), unit_name(Mass, units), unit_name(Velocity, units));
  if (const NamedUnits* system = find_system(units)) return fmt::format("{} ({})", system->name, parts);
  return parts;
}

std::string unit_name(Dimension dimension, const Units& units) {
  if (!units.is_physical() || dimension == None) return "";
  if (dimension == Rate) return "per " + unit_name(Time, units);
  // Other codes round the solar mass to four figures.
  return find_name(units.in_si(dimension), dimension, 1e-3).value_or(format_quantity(1, dimension, units));
}

std::optional<double> parse_unit(std::string_view text, Dimension dimension) {
  const double factor = take_number(text).value_or(1);
  const auto size = find_unit(text, dimension);
  return size ? std::optional(factor * *size) : std::nullopt;
}

double conversion_factor(Dimension dimension, const Units& from, const Units& to) {
  if (from == to) return 1;
  if (!from.is_physical() || !to.is_physical()) {
    throw Error("N-body units have no physical size, so they do not convert to or from other units");
  }
  return ratio(from.in_si(dimension), to.in_si(dimension));
}

double parse_quantity(std::string_view text, Dimension dimension, const Units& units) {
  std::string_view suffix = text;
  const auto value = take_number(suffix);
  if (value && suffix.empty()) return *value;
  const auto unit = find_unit(suffix, dimension);
  if (!value || !unit) throw UsageError(fmt::format("'{}' is not {}", text, examples(dimension)));
  if (!units.is_physical()) {
    throw UsageError(ErrorCode::UnitsNeeded,
                     fmt::format("'{}' has a unit, but this system is in N-body units", text),
                     {{"Give a plain number, or set", "units"}});
  }
  const double converted = *value / ratio(units.in_si(dimension), *unit);
  if (!std::isfinite(converted)) throw UsageError(fmt::format("'{}' is too large", text));
  return converted;
}

std::string format_quantity(double value, Dimension dimension, const Units& units) {
  if (!units.is_physical() || dimension == None) return fmt::format("{:.4g}", value);
  const double in_si = (value == 0 ? 1 : value) * units.in_si(dimension);
  if (dimension == Rate) {
    const Unit& unit = readable_unit(1 / in_si, Time);
    return fmt::format("{:.4g} /{}", value * units.in_si(Rate) * unit.in_si, unit.name);
  }
  const Unit& unit = readable_unit(in_si, dimension);
  const double number = value * units.in_si(dimension) / unit.in_si;
  const bool reads_whole = std::abs(number) >= 9999.5 && std::abs(number) < 1e6;
  return reads_whole ? fmt::format("{:.0f} {}", number, unit.name)
                     : fmt::format("{:.4g} {}", number, unit.name);
}

}  // namespace orrery
