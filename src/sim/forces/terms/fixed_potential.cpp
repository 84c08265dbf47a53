#include "sim/forces/terms/fixed_potential.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <vector>

#include "core/names.hpp"
#include "core/parameter.hpp"
#include "core/text.hpp"

namespace orrery {
namespace {

using Shape = PotentialTerm::Shape;

struct Model {
  std::string_view name;
  Shape shape = Shape::Point;
  size_t keys = 0;  // how many it takes of mass, radius and height
};

constexpr std::string_view kMilkyWay = "milky-way";
constexpr std::array<Model, 5> kModels{{{"point", Shape::Point, 1},
                                        {"hernquist", Shape::Hernquist, 2},
                                        {"nfw", Shape::Nfw, 2},
                                        {"miyamoto-nagai", Shape::MiyamotoNagai, 3},
                                        {kMilkyWay}}};

// Nucleus, bulge, disc and halo in galactic units, as in gala's MilkyWayPotential.
constexpr std::array<PotentialTerm, 4> kMilkyWayTerms{{{Shape::Hernquist, 0.171, 0.07},
                                                       {Shape::Hernquist, 0.5, 1},
                                                       {Shape::MiyamotoNagai, 6.8, 3, 0.28},
                                                       {Shape::Nfw, 54, 15.62}}};

// Separators within brackets do not count, since 1e+10 holds a plus.
std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  size_t begin = 0;
  int depth = 0;
  for (size_t i = 0; i <= text.size(); ++i) {
    if (i == text.size() || (text[i] == separator && depth == 0)) {
      parts.push_back(trim(text.substr(begin, i - begin)));
      begin = i + 1;
    } else {
      depth += static_cast<int>(text[i] == '(') - static_cast<int>(text[i] == ')');
    }
  }
  return parts;
}

PotentialTerm read_term(const Model& model, std::string_view arguments, const Units& units) {
  PotentialTerm term{model.shape};
  std::vector<Parameter> keys{
      {.name = "mass", .field = &term.strength, .dimension = Dimension::Mass, .min = kAboveZero},
      {.name = "radius", .field = &term.radius, .dimension = Dimension::Length, .min = kAboveZero},
      {.name = "height", .field = &term.height, .dimension = Dimension::Length, .min = kAboveZero}};
  keys.resize(model.keys);
  for (const std::string_view argument : split(arguments, ',')) {
    if (argument.empty()) continue;
    const std::vector<std::string_view> sides = split(argument, '=');
    if (sides.size() != 2) throw UsageError(fmt::format("write '{}' as key=value", argument));
    find_by_name(keys, sides[0], "key").set(sides[1], units);
  }
  for (const Parameter& key : keys) {
    if (*std::get<double*>(key.field) == 0)
      throw UsageError(fmt::format("{} needs a {}", model.name, key.name));
  }
  term.strength *= units.gravitational_constant();
  return term;
}

std::vector<PotentialTerm> milky_way(std::string_view arguments, const Units& units) {
  if (!arguments.empty()) throw UsageError("milky-way takes no keys");
  if (!units.is_physical()) throw UsageError("milky-way needs physical units, such as galactic");
  const double length = conversion_factor(Dimension::Length, kGalacticUnits, units);
  const double strength =
      units.gravitational_constant() * conversion_factor(Dimension::Mass, kGalacticUnits, units);
  std::vector<PotentialTerm> terms;
  terms.reserve(kMilkyWayTerms.size());
  for (const PotentialTerm& term : kMilkyWayTerms)
    terms.push_back({term.shape, term.strength * strength, term.radius * length, term.height * length});
  return terms;
}

std::vector<PotentialTerm> read_model(std::string_view text, const Units& units) {
  const size_t open = text.find('(');
  const Model& model = find_by_name(kModels, trim(text.substr(0, open)), "model");
  std::string_view arguments;
  if (open != std::string_view::npos) {
    if (!text.ends_with(')')) throw UsageError(fmt::format("'{}' should end with a bracket", text));
    arguments = trim(text.substr(open + 1, text.size() - open - 2));
  }
  if (model.name == kMilkyWay) return milky_way(arguments, units);
  return {read_term(model, arguments, units)};
}

}  // namespace

bool FixedPotential::is_spherical() const {
  return std::ranges::count(terms(), Shape::MiyamotoNagai, &PotentialTerm::shape) == 0;
}

FixedPotential parse_potential(std::string_view text, const Units& units) {
  FixedPotential potential;
  if (trim(text).empty() || trim(text) == "none") return potential;
  try {
    for (const std::string_view model : split(text, '+')) {
      for (const PotentialTerm& term : read_model(model, units)) {
        if (potential.count == FixedPotential::kMostTerms)
          throw UsageError(fmt::format("there may be at most {} terms", FixedPotential::kMostTerms));
        potential.term[potential.count++] = term;
      }
    }
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("potential: {}", error.what()));
  }
  return potential;
}

}  // namespace orrery
