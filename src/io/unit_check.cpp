// In a bound system a body's squared speed is near its potential, be it a planet, a star in a cluster or one
// of a hard binary. So the median of v² / Σ(m / r) over the bodies is a rough measure of G.
#include "io/unit_check.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "core/parallel.hpp"

namespace orrery {
namespace {

constexpr size_t kTargets = 101;
constexpr size_t kSources = 1 << 15;
constexpr size_t kNeighbours = 4;  // files list the stars of a binary together

struct Range {
  double low, high;
  bool holds(double value) const { return value >= low && value <= high; }
};

// Of v² over the potential.
constexpr Range kVirialised{0.2, 2};
constexpr Range kBound{0.1, 2.5};
constexpr Range kPlausible{0.01, 15};
constexpr Range kConceivable{1e-6, 1e6};

constexpr auto kCommonUnits = std::to_array<std::string_view>(
    {"nbody", "galactic", "cluster", "solar", "si", "au,Msun,au/day", "au,kg,au/day", "au,kg,au/yr",
     "au,Msun,km/s", "au,kg,km/s", "km,kg,km/s", "kpc,Msun,km/s", "cm,g,cm/s"});

// Exact for the heaviest body and the target's neighbours in the file, and sampled for the rest.
double potential_at(const Snapshot& bodies, size_t target, size_t heaviest) {
  const auto term = [&](size_t j) {
    const double distance = norm(bodies.position[j] - bodies.position[target]);
    return distance > 0 ? bodies.mass[j] / distance : 0;
  };
  const size_t first_near = target - std::min(target, kNeighbours);
  const size_t end_near = std::min(bodies.size(), target + kNeighbours + 1);
  const size_t stride = divide_up(bodies.size(), kSources);
  double sum = term(heaviest);
  for (size_t j = first_near; j < end_near; ++j) sum += j == heaviest ? 0 : term(j);
  for (size_t j = 0; j < bodies.size(); j += stride) {
    if (j != heaviest && (j < first_near || j >= end_near)) sum += static_cast<double>(stride) * term(j);
  }
  return sum;
}

// Zero if most bodies are at rest, or nothing pulls on them.
double implied_constant(const Snapshot& bodies, double total_mass, size_t heaviest) {
  Vec3d drift{};
  for (size_t i = 0; i < bodies.size(); ++i) drift += bodies.velocity[i] * (bodies.mass[i] / total_mass);
  std::vector<double> ratios(std::min(bodies.size(), kTargets));
  parallel_tasks(ratios.size(), [&](size_t k) {
    const size_t i = k * bodies.size() / ratios.size();
    const double speed2 = norm2(bodies.velocity[i] - drift);
    const double ratio = speed2 / potential_at(bodies, i, heaviest);
    const bool is_rounding = speed2 <= 1e-12 * norm2(drift);
    ratios[k] = is_rounding || !std::isfinite(ratio) ? 0 : ratio;
  });
  const auto median = ratios.begin() + std::ssize(ratios) / 2;
  std::ranges::nth_element(ratios, median);
  return *median;
}

}  // namespace

std::optional<Error> doubt_about_units(const Snapshot& snapshot, std::span<const std::string_view> likely) {
  const double total_mass = std::accumulate(snapshot.mass.begin(), snapshot.mass.end(), 0.0);
  if (!(total_mass > 0)) return {};
  const size_t heaviest = std::ranges::max_element(snapshot.mass) - snapshot.mass.begin();
  const double implied = implied_constant(snapshot, total_mass, heaviest);
  const double ratio = implied / snapshot.units.gravitational_constant();
  if (implied == 0 || kPlausible.holds(ratio)) return {};

  // A unit mass shared among many bodies is how N-body units are set up, however cold the start.
  const bool is_normalised = std::abs(total_mass - 1) < 1e-3 && snapshot.mass[heaviest] < 0.2;
  if (is_normalised && !snapshot.units.is_physical() && ratio < 1) return {};

  const auto fit_of = [&](std::string_view name) {
    return implied / parse_units(name).gravitational_constant();
  };
  std::vector<std::string_view> fitting;
  std::ranges::copy_if(likely.empty() ? std::span(kCommonUnits) : likely, std::back_inserter(fitting),
                       [&](std::string_view name) { return kBound.holds(fit_of(name)); });
  if (fitting.empty() && kConceivable.holds(ratio)) return {};

  std::vector<Suggestion> suggestions;
  if (fitting.size() == 1 && kVirialised.holds(fit_of(fitting.front()))) {
    suggestions.push_back({"Its numbers fit", "units", std::string(fitting.front())});
  } else {
    suggestions.push_back(
        {"No one set of units clearly fits. Give its length, mass and velocity in", "units"});
  }
  suggestions.push_back({"To run it as it is, give", "units", units_text(snapshot.units)});
  return Error(ErrorCode::UnitsNeeded,
               fmt::format("the file does not state its units, and in {} its bodies move {:.3g} times too {} "
                           "for their gravity",
                           describe_units(snapshot.units), std::sqrt(ratio > 1 ? ratio : 1 / ratio),
                           ratio > 1 ? "fast" : "slowly"),
               std::move(suggestions));
}

}  // namespace orrery
