#include <fmt/format.h>

#include <cmath>

#include "core/text.hpp"
#include "io/hdf5/run_facts.hpp"
#include "io/text/columns.hpp"
#include "io/text/lines.hpp"

namespace orrery::hdf5 {
namespace {

std::optional<double> first_number(const Object& object, Names attributes) {
  for (const char* attribute : attributes) {
    if (const auto value = object.number(attribute)) return value;
  }
  return {};
}

struct DatasetUnit {
  double cgs = 0, power_of_a = 0, power_of_h = 0;
};

// As EAGLE, as GADGET-4 and AREPO, and as SWIFT name them.
DatasetUnit unit_in_numbers(const Dataset& dataset) {
  return {first_number(dataset, {"CGSConversionFactor", "to_cgs",
                                 "Conversion factor to CGS (not including cosmological corrections)",
                                 "CGS conversion factor"})
              .value_or(0),
          first_number(dataset, {"aexp-scale-exponent", "a_scaling", "a-scale exponent"}).value_or(0),
          first_number(dataset, {"h-scale-exponent", "h_scaling", "h-scale exponent"}).value_or(0)};
}

// Empty for words such as "code_length", which leave the unit to the header.
std::string unit_text(const Dataset& dataset) {
  for (const char* attribute : {"unit", "units", "Unit", "Units"}) {
    const std::string text(trim(dataset.text(attribute).value_or("")));
    if (!text.empty()) return is_one_of(lower_case(text.substr(0, 4)), "code none dime") ? "" : text;
  }
  return {};
}

// "km/s", "1e10 Msun/h" or "ckpc/h", whose c stands for comoving.
DatasetUnit unit_in_words(std::string text, Dimension dimension) {
  DatasetUnit unit;
  if (dimension != Dimension::Velocity && text.ends_with("/h")) {
    text.resize(text.size() - 2);
    unit.power_of_h = -1;
  }
  if (is_one_of(text, "cpc ckpc cMpc")) {
    text.erase(0, 1);
    unit.power_of_a = 1;
  }
  // 10^10, 10**10 and 10^{10} are 1e10.
  if (text.starts_with("10^") || text.starts_with("10**")) {
    std::erase_if(text, [](char letter) { return letter == '{' || letter == '}'; });
    text.replace(0, text[2] == '^' ? 3 : 4, "1e");
  }
  // unyt writes 1e10*Msun.
  if (const size_t at = text.find_first_not_of("0123456789.eE+-"); at < text.size() && text[at] == '*')
    text[at] = ' ';
  Column column{.field = dimension == Dimension::Length ? Field::X
                         : dimension == Dimension::Mass ? Field::Mass
                                                        : Field::Vx};
  column.set_unit(text);
  unit.cgs = column.unit_in_si.value_or(0) * (dimension == Dimension::Mass ? 1e3 : 1e2);
  return unit;
}

struct CgsUnits {
  std::optional<double> length, mass, velocity;

  bool is_whole() const { return length && mass && velocity; }
  Units in_si() const { return make_units(*length / 1e2, *mass / 1e3, *velocity / 1e2); }
};

CgsUnits units_in(const Group& file, Names groups) {
  CgsUnits units{
      find_number(file, groups, {"UnitLength_in_cm", "UnitLength_In_CGS", "Unit length in cgs (U_L)"}),
      find_number(file, groups, {"UnitMass_in_g", "UnitMass_In_CGS", "Unit mass in cgs (U_M)"}),
      find_number(file, groups, {"UnitVelocity_in_cm_per_s", "UnitVelocity_In_CGS"})};
  const auto seconds = find_number(file, groups, {"UnitTime_in_s", "Unit time in cgs (U_t)"});
  if (!units.velocity && units.length && seconds) units.velocity = *units.length / *seconds;
  return units;
}

// A run may set its own G, most often 1. Zero stands for Newton's.
double own_constant(const Group& file) {
  auto g = find_number(file, {"Units", "Parameters", "Header"},
                       {"GravityConstantInternal", "Gravitational_Constant_In_Code_Inits"});
  if (!g && file.has("PhysicalConstants"))
    g = find_number(file.group("PhysicalConstants"), {"InternalUnits"}, {"newton_G"});
  return g.value_or(0);
}

}  // namespace

std::optional<double> find_number(const Group& file, Names groups, Names attributes) {
  for (const char* group : groups) {
    if (const auto value = file.has(group) ? first_number(file.group(group), attributes) : std::nullopt)
      return value;
  }
  return {};
}

bool is_from_swift(const Group& file) {
  return file.has("InternalCodeUnits") || file.has("GravityScheme") ||
         file.group("Header").text("Code") == "SWIFT" ||
         find_number(file, {"Units"}, {"Unit length in cgs (U_L)"});
}

StatedUnits::StatedUnits(const Group& file, double scale_factor)
    : a_(scale_factor), h_(find_number(file, {"Header", "Parameters", "Cosmology"}, {"HubbleParam", "h"})) {}

double StatedUnits::factor_for(const Dataset& dataset, Dimension dimension) {
  DatasetUnit unit = unit_in_numbers(dataset);
  if (const std::string text = unit.cgs > 0 ? "" : unit_text(dataset); !text.empty()) {
    unit = unit_in_words(text, dimension);
    if (!(unit.cgs > 0) && unknown_unit_.empty()) unknown_unit_ = text;
  }
  const auto [cgs, of_a, of_h] = unit;
  if (!(cgs > 0)) return 1;
  const bool has_h = h_ && *h_ > 0;
  const double h_factor = has_h ? std::pow(*h_, of_h) : 1;
  const double size = cgs * std::pow(a_, of_a) * h_factor;
  lacks_h_ |= of_h != 0 && !has_h;
  has_factors_ |= of_a != 0 || of_h != 0;

  const auto [entry, is_first] = in_cgs_.emplace(dimension, size);
  if (is_first && dimension == Dimension::Length) h_in_length_ = h_factor;
  // Attributes in single precision differ by their rounding.
  return std::abs(size / entry->second - 1) < 1e-6 ? 1 : size / entry->second;
}

void StatedUnits::apply(const Group& file, FileContents& contents) const {
  const CgsUnits header = units_in(file, {"Units", "Parameters", "Header", "RuntimePars"});
  if (!unknown_unit_.empty()) {
    const std::string doubt =
        fmt::format("the unit of a dataset, {}, is not understood", excerpt(unknown_unit_));
    if (!header.is_whole()) {
      contents.obstacle =
          Error(ErrorCode::UnitsNeeded, doubt, {{"State all three, as in", "units", "kpc,Msun,km/s"}});
      return;
    }
    contents.notes.push_back(fmt::format("Warning: {}, so the header's is taken.", doubt));
  }
  CgsUnits stored = header;
  // A mass from the header's table has no attributes. It holds h as the lengths do.
  if (stored.mass) *stored.mass *= h_in_length_;
  for (const auto& [dimension, size] : in_cgs_)
    (dimension == Dimension::Length ? stored.length
     : dimension == Dimension::Mass ? stored.mass
                                    : stored.velocity) = size;
  if ((stored.length || !in_cgs_.empty()) && !stored.is_whole()) {
    contents.notes.emplace_back(
        "The file states only some of its units of length, mass and velocity. For what is missing, GADGET's "
        "kpc, "
        "1e10 Msun and km/s are taken.");
    stored.length = stored.length.value_or(kGalacticUnits.length_in_m * 1e2);
    stored.mass = stored.mass.value_or(kGalacticUnits.mass_in_kg * 1e3 * h_in_length_);
    stored.velocity = stored.velocity.value_or(1e5);
  }

  const double g = own_constant(file);
  if (!stored.is_whole()) {
    if (g == 1) contents.state_units({});
    return;
  }
  Units units = stored.in_si();
  if (lacks_h_) {
    contents.snapshot.units = units;
    contents.evidence_for_units =
        "its datasets state them with a factor of h, which it lacks and is taken as 1";
    return;
  }
  // SWIFT states G in the units that it computes in, which need not be those that it writes in.
  const CgsUnits internal = units_in(file, {"InternalCodeUnits"});
  const Units of_run = internal.is_whole() ? internal.in_si() : header.is_whole() ? header.in_si() : units;
  const double excess = g / of_run.gravitational_constant();
  if (g > 0 && std::abs(excess - 1) > 0.01) {
    const bool is_nbody = std::abs(excess * units.gravitational_constant() - 1) < 1e-6;
    units = is_nbody ? Units{}
                     : make_units(units.length_in_m, units.mass_in_kg * excess, units.velocity_in_m_per_s);
    if (!is_nbody) {
      contents.notes.push_back(
          fmt::format("The file's run set G to {:.6g}, so its unit of mass is scaled to match.", g));
    }
  }
  contents.state_units(units);
}

}  // namespace orrery::hdf5
