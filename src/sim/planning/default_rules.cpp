#include "sim/planning/default_rules.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/arithmetic.hpp"
#include "sim/forces/pair_law.hpp"

namespace orrery {
namespace {

constexpr size_t kMostInUnitlessCluster = 4096;
constexpr size_t kMostInStarCluster = size_t{1} << 17;
constexpr double kHeaviestMeanStar = 100 * kSolarMass;

// Whether each body is one star, rather than a sample of very many.
bool is_star_cluster(const Statistics& system) {
  if (!system.units.is_physical()) return system.massive_count <= kMostInUnitlessCluster;
  const double mean_mass = system.total_mass * system.units.mass_in_kg / system.massive_count;
  return mean_mass <= kHeaviestMeanStar && system.massive_count <= kMostInStarCluster;
}

// In a cold flow neighbours move together. As point masses they would fall straight onto each other.
bool is_cold_flow(const Statistics& system) {
  const std::optional<ClosePair>& pair = system.fastest_pair;
  return pair && pair->separation > 0 && pair->speed < 0.05 * system.speed;
}

}  // namespace

double fastest_pair_time(const Statistics& system, const Plan& plan) {
  if (!system.fastest_pair) return 0;
  const ClosePair& pair = *system.fastest_pair;
  return 1 / std::sqrt(pair_rate2(square(pair.separation) + square(plan.softening), square(pair.speed),
                                  system.gravitational_constant * pair.mass));
}

Reasoned<Regime> regime_of(const Statistics& system, const SimulationSettings& settings) {
  if (system.is_few()) return {Regime::FewBody, "a few masses can be followed to rounding error"};
  const double softening = settings.softening.value_or(system.stated_softening.value_or(0));
  if (softening > 0) return {Regime::Collisionless, "one fixed step suits a softened system"};
  if (names_a_solver(settings))
    return {Regime::Collisionless, "it takes its forces from the solver that was set"};
  if (system.has_galaxy_kinds && !settings.softening)
    return {Regime::Collisionless,
            "gas, dark matter, discs and bulges are smooth, and one fixed step suits them"};
  if (system.has_dominant_masses)
    return {Regime::Collisional, "light bodies round a few heavy ones each need a step of their own"};
  if (is_cold_flow(system) && !settings.softening)
    return {Regime::Collisionless, "neighbours move together, and would meet head on without a softening"};
  if (is_star_cluster(system))
    return {Regime::Collisional,
            "taken for a star cluster, whose close encounters need short steps of their own"};
  if (settings.softening && system.massive_count <= kMostInStarCluster)
    return {Regime::Collisional, "without softening, close encounters need short steps of their own"};
  return {Regime::Collisionless, "taken for a galaxy, whose bodies each stand for many stars"};
}

Reasoned<double> default_softening(const Statistics& system, const Plan& plan) {
  if (system.stated_softening) return {*system.stated_softening, "the mass-weighted mean of the bodies' own"};
  if (system.is_few()) return {0, "a few bodies are point masses"};
  if (plan.integrator->adapts)
    return {0, fmt::format("{} follows close encounters of point masses", plan.integrator->name)};
  return {0.4 * system.spacing, "0.4 of the distance between neighbours in the denser parts"};
}

Reasoned<double> default_merge_radius(const Statistics& system) {
  if (system.has_radii) return {0, "the bodies have radii of their own"};
  return {1e-4 * system.half_mass_radius, "the bodies have no radii, so 1e-4 of the system's"};
}

Reasoned<Precision> default_precision(const Statistics& system, const Plan& plan) {
  if (system.is_few()) return {Precision::Double, "few bodies with mass"};
  if (system.has_dominant_masses && plan.softening == 0)
    return {Precision::Double, "the pull of light bodies would be lost beside that of the heavy ones"};
  // fmm's many sums in single precision can round by 1.5e-5 where the masses are very unequal.
  if (plan.settings.force_error < 3e-5)
    return {Precision::Double, "single precision could round by more than the force error asked for"};
  // Single precision resolves 6e-8 of an offset from the centre.
  const auto spoils = [&](double separation, double offset, double tolerance) {
    return 0x1p-24 * offset > tolerance * std::hypot(separation, plan.softening);
  };
  if (spoils(system.spacing, system.typical_offset, 1e-4))
    return {Precision::Double, "single precision cannot tell neighbours apart this far from the centre"};
  if (const auto& pair = system.closest_pair; pair && spoils(pair->separation, pair->offset, 3e-3)) {
    return {
        Precision::Double,
        fmt::format("single precision would spoil bodies {} and {}, which are {} apart", pair->first + 1,
                    pair->second + 1, format_quantity(pair->separation, Dimension::Length, system.units))};
  }
  return {Precision::Single, "its rounding is far below the graininess of this many bodies"};
}

}  // namespace orrery
