// Reads the `potential` setting.

#include <fmt/format.h>

#include "core/names.hpp"
#include "core/text.hpp"
#include "sim/forces/terms/force_terms.hpp"
#include "sim/forces/terms/term_table.hpp"

namespace orrery {
namespace {

using terms::Shape;
using terms::Term;

// Nucleus, bulge, disc and halo, as in gala's MilkyWayPotential.
constexpr std::string_view kMilkyWay = "milky-way";
constexpr std::string_view kMilkyWayTerms =
    "hernquist(mass=1.71e9 Msun, radius=0.07 kpc) + hernquist(mass=5e9 Msun, radius=1 kpc) + "
    "miyamoto-nagai(mass=6.8e10 Msun, radius=3 kpc, height=0.28 kpc) + nfw(mass=5.4e11 Msun, radius=15.62 "
    "kpc)";

template <size_t... kIndex>
std::vector<Shape> each_shape(std::index_sequence<kIndex...> /*indices*/) {
  return {Shape(std::in_place_index<kIndex>)...};
}

// In the order of the table, with their defaults.
const std::vector<Shape>& default_shapes() {
  static const auto kShapes = each_shape(std::make_index_sequence<std::variant_size_v<Shape>>());
  return kShapes;
}

const terms::TermInfo& info_of(const Shape& shape) {
  return *std::visit([](const auto& own) { return &own.kInfo; }, shape);
}

std::vector<Parameter> keys_of(Shape& shape) {
  return std::visit([](auto& own) { return own.parameters(); }, shape);
}

// What a term's `prepare` is given: the potentials before it that share its centre and velocity.
struct Host {
  std::vector<Term> potentials;  // moved to the origin
  double gravitational_constant;

  bool empty() const { return potentials.empty(); }

  std::vector<double> values_of(Dimension dimension) const {
    std::vector<double> values;
    for (Term term : potentials) {
      for (const Parameter& key : keys_of(term.shape)) {
        const double value = *std::get<double*>(key.field);
        if (key.dimension == dimension && value > 0) values.push_back(value);
      }
    }
    return values;
  }

  // The shortest and the longest. With none, the host is a power law, for which any will do.
  std::pair<double, double> length_scales() const {
    std::vector<double> lengths = values_of(Dimension::Length);
    for (const double speed : values_of(Dimension::Velocity)) {
      for (const double mass : values_of(Dimension::Mass))
        lengths.push_back(gravitational_constant * mass / square(speed));
    }
    if (lengths.empty()) return {1, 1};
    return {std::ranges::min(lengths), std::ranges::max(lengths)};
  }

  // Over a sphere, with its slope against the radius.
  Dual mean_inward_acceleration(double radius) const {
    Dual mean;
    for (const Term& term : potentials) {
      using enum terms::Symmetry;
      const auto symmetry = std::visit([](const auto& own) { return own.symmetry(); }, term.shape);
      const int heights = symmetry == Spherical ? 1 : 64;
      const int azimuths = symmetry == None ? 32 : 1;
      double weights = 0;
      Dual sum;
      for (int k = 0; k < heights * azimuths; ++k) {
        // The height is the cube of an even variable, which puts most points near a disc's plane.
        const double u = std::sin(std::numbers::pi * ((k % heights + 0.5) / heights - 0.5));
        const double z = u * u * u;
        const double weight = heights == 1 ? 1 : u * u * std::sqrt(1 - u * u);
        const double azimuth = 2 * std::numbers::pi * (k - k % heights) / (heights * azimuths);
        const Vec3d outward =
            std::sqrt(1 - z * z) * Vec3d{std::cos(azimuth), std::sin(azimuth), 0} + Vec3d{0, 0, z};
        const terms::Probe<Dual> probe{with_rate(radius * outward, outward), {}, 0, gravitational_constant};
        sum = sum - weight * dot(term.effect(probe, Dual()).acceleration, outward.as<Dual>());
        weights += weight;
      }
      mean = mean + sum / weights;
    }
    return mean;
  }
};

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

void read_keys(std::string_view name, std::string_view arguments, const std::vector<Parameter>& keys,
               const Units& units) {
  std::vector<std::string_view> given;
  for (const std::string_view argument : split(arguments, ',')) {
    if (argument.empty()) continue;
    const std::vector<std::string_view> sides = split(argument, '=');
    if (sides.size() != 2) throw UsageError(fmt::format("write '{}' as key=value", argument));
    if (std::ranges::count(given, sides[0]) > 0)
      throw UsageError(fmt::format("{} is given {} twice", name, sides[0]));
    find_by_name(keys, sides[0], "key").set(sides[1], units);
    given.push_back(sides[0]);
  }
  for (const Parameter& key : keys) {
    if (std::isnan(*std::get<double*>(key.field)))
      throw UsageError(fmt::format("{} needs a {}", name, key.name));
  }
}

class Parser {
 public:
  explicit Parser(const Units& units) : units_(units) {}

  std::vector<Term> read_sum(std::string_view text) {
    for (const std::string_view part : split(text, '+')) {
      const size_t open = part.find('(');
      const TermEntry& entry = find_by_name(term_table(), trim(part.substr(0, open)), "model");
      std::string_view arguments;
      if (open != std::string_view::npos) {
        if (!part.ends_with(')')) throw UsageError(fmt::format("'{}' should end with a bracket", part));
        arguments = part.substr(open + 1, part.size() - open - 2);
      }
      if (entry.name == kMilkyWay) {
        add_milky_way(arguments);
      } else {
        add(default_shapes().at(&entry - term_table().data()), arguments);
      }
      if (terms_.size() > ForceTerms::kMost)
        throw UsageError(fmt::format("there may be at most {} terms", ForceTerms::kMost));
    }
    return std::move(terms_);
  }

 private:
  void add_milky_way(std::string_view arguments) {
    if (!units_.is_physical())
      throw UsageError(ErrorCode::UnitsNeeded, "milky-way needs physical units",
                       {{"For instance, give", "units", "galactic"}});
    terms::Placement placement;
    read_keys(kMilkyWay, arguments, placement.parameters(), units_);
    for (const Term& term : Parser(units_).read_sum(kMilkyWayTerms))
      terms_.emplace_back(term).placement = placement;
  }

  void add(const Shape& shape, std::string_view arguments) {
    Term term{.is_potential = info_of(shape).is_potential, .shape = shape};
    std::visit(
        [&](auto& own) {
          constexpr bool kHasHost = requires(Host host) { own.prepare(host); };
          if (kHasHost && !terms_.empty())
            term.placement = {terms_.back().placement.center, terms_.back().placement.velocity};
          std::vector<Parameter> keys = own.parameters();
          std::ranges::copy(term.placement.parameters(), std::back_inserter(keys));
          read_keys(own.kInfo.name, arguments, keys, units_);
          if constexpr (kHasHost) own.prepare(host_at(term.placement));
        },
        term.shape);
    terms_.push_back(term);
  }

  Host host_at(const terms::Placement& place) const {
    Host host{.gravitational_constant = units_.gravitational_constant()};
    for (const Term& term : terms_) {
      if (term.is_host_at(place)) host.potentials.emplace_back(term).placement = {};
    }
    return host;
  }

  const Units& units_;
  std::vector<Term> terms_;
};

}  // namespace

std::span<const TermEntry> term_table() {
  static const std::vector<TermEntry> kTable = [] {
    std::vector<TermEntry> table;
    for (Shape shape : default_shapes()) {
      table.push_back({info_of(shape).name, info_of(shape).description});
      for (const Parameter& key : keys_of(shape)) table.back().keys.push_back(key.name);
    }
    table.push_back({kMilkyWay, "The Galaxy's nucleus, bulge, disc and halo"});
    return table;
  }();
  return kTable;
}

std::vector<Term> parse_terms(std::string_view text, const Units& units) {
  if (trim(text).empty() || trim(text) == "none") return {};
  try {
    return Parser(units).read_sum(text);
  } catch (const UsageError& error) {
    throw UsageError(error.within("potential"));
  }
}

}  // namespace orrery
