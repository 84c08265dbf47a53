#include "sim/planning/default_rules.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/arithmetic.hpp"
#include "sim/forces/pair_law.hpp"

namespace orrery {
namespace {

using survey::Member;
using survey::Population;
using survey::SampledOrbit;

// Beyond this many softened bodies, the steps of a few point masses do not justify a sum over all pairs.
constexpr size_t kMostSoftenedInCluster = 16384;
// Up to this many cost little more by the point masses' integrator than by their own.
constexpr size_t kFewestInCrowd = 1024;

// Whether some body is on a tight orbit that its softening leaves alone.
template <class Length>
bool has_sharp_orbit(const Statistics& system, const Length& softening_of, bool is_softened = false) {
  return std::ranges::any_of(system.survey->orbits, [&](const SampledOrbit& orbit) {
    const double length = std::max(softening_of(orbit.bodies[0]), softening_of(orbit.bodies[1]));
    return orbit.is_tight() && length < orbit.size / 20 && (length > 0 || !is_softened);
  });
}

}  // namespace

double fastest_pair_time(const Statistics& system, const Plan& plan) {
  if (!system.fastest_pair) return 0;
  const ClosePair& pair = *system.fastest_pair;
  return 1 / std::sqrt(pair_rate2(square(pair.separation) + square(plan.softening), square(pair.speed),
                                  system.gravitational_constant * pair.mass));
}

bool has_satellites(const Statistics& system) {
  return std::ranges::any_of(system.survey->populations, &Population::is_satellites);
}

double fastest_satellite_time(const Statistics& system) {
  double time = 0;
  for (const SampledOrbit& orbit : system.survey->orbits) {
    if (orbit.is_satellite && orbit.bodies[1].mass > 0 && (time == 0 || orbit.time < time)) time = orbit.time;
  }
  return time;
}

double tide_of_crowds(const Statistics& system, const SampledOrbit& orbit) {
  double density = 0;
  for (const Population& crowd : system.survey->populations) {
    const double length = system.survey->softening_of(crowd.sample[0], survey::Reading::AsSurveyed);
    if (length == 0 || crowd.count <= kMostPointMasses) continue;
    // As in Hernquist's cusp, out to the softening.
    const double distance = std::hypot(norm(orbit.center.position - crowd.center), length);
    density += crowd.mass / (distance * square(distance + crowd.radius / 2.4));
  }
  return system.gravitational_constant * density * square(orbit.time);
}

InnerMethod inner_method(size_t point_masses, double accuracy) {
  if (point_masses <= kMostPointMasses) return {&integrator_for(Regime::FewBody), accuracy * 2 / 3};
  return {&integrator_for(Regime::Collisional), accuracy / 12};
}

Reasoned<Regime> regime_of(const Statistics& system, const SimulationSettings& settings) {
  if (system.is_few()) return {Regime::FewBody, "a few masses can be followed to rounding error"};
  const survey::Survey& survey = *system.survey;
  size_t softened = 0;
  size_t in_crowds = 0;
  for (const Population& population : survey.populations) {
    if (population.mass == 0) continue;
    const double own = population.is_stated()
                           ? population.largest_softening
                           : survey.automatic_softening(population, survey::Reading::AsSurveyed);
    if (settings.softening.value_or(own) > 0) {
      softened += population.count;
    } else if (population.is_self_gravitating) {
      in_crowds += population.count;
    }
  }
  const auto softening_of = [&](const Member& member) {
    return settings.softening.value_or(survey.softening_of(member, survey::Reading::AsSurveyed));
  };
  const bool has_orbits = has_sharp_orbit(system, softening_of);
  if (softened > 0 && !has_orbits && in_crowds == 0)
    return {Regime::Collisionless, "softened bodies have no close encounters"};
  const size_t point_masses = system.massive_count - softened + survey.point_masses.size();
  // Leapfrog gives a tide as one kick in each whole step, which can beat against a faster orbit.
  const bool feels_tides =
      has_orbits && std::ranges::any_of(survey.orbits, [&](const SampledOrbit& orbit) {
        return orbit.is_tight() && !orbit.is_among_many && tide_of_crowds(system, orbit) > 1e-7;
      });
  if (softened > std::max(kFewestInCrowd, point_masses) && !feels_tides && point_masses <= kMostPaired &&
      !settings.merge && !has_sharp_orbit(system, softening_of, true)) {
    return {Regime::Collisionless,
            fmt::format("most bodies are softened; {} follows the point masses among them",
                        inner_method(point_masses, 1).integrator->name)};
  }
  if (system.massive_count > kMostInStarCluster ||
      (softened > std::max(kMostSoftenedInCluster, system.massive_count - softened) && !feels_tides))
    return {Regime::Collisionless, "there are too many bodies to sum every pair"};
  if (has_orbits) return {Regime::Collisional, "tight orbits need short steps of high order"};
  if (names_a_solver(settings))
    return {Regime::Collisionless, "it takes its forces from the solver that was set"};
  return {Regime::Collisional, "close encounters of point masses need short steps of their own"};
}

Reasoned<double> default_merge_radius(const Statistics& system) {
  if (system.has_radii) return {0, "the bodies have radii of their own"};
  // A distant companion makes a system wide, but not the bodies in its parts.
  double smallest = INFINITY;
  for (const Population& part : system.survey->populations) {
    if (part.is_self_gravitating && part.radius > 0) smallest = std::min(smallest, part.radius);
  }
  for (const SampledOrbit& orbit : system.survey->orbits) {
    if (!orbit.is_among_many && orbit.size > 0) smallest = std::min(smallest, orbit.size);
  }
  if (30 * smallest < system.half_mass_radius)
    return {1e-3 * smallest, "the bodies have no radii, so 1e-3 of the smallest orbit or bound part"};
  return {1e-4 * system.half_mass_radius, "the bodies have no radii, so 1e-4 of the system's"};
}

Reasoned<Precision> default_precision(const Statistics& system, const Plan& plan) {
  if (system.is_few()) return {Precision::Double, "few bodies with mass"};
  const auto softening_of = [&](const Member& member) { return plan.softening_of(member, *system.survey); };
  if (has_satellites(system) && has_sharp_orbit(system, softening_of))
    return {Precision::Double, "the pull of light bodies would be lost beside that of the heavy ones"};
  // Single precision resolves 6e-8 of an offset from the centre.
  const auto spoils = [](double separation, double softening, double offset, double tolerance) {
    return 0x1p-24 * offset > tolerance * std::hypot(separation, softening);
  };
  const auto spoils_population = [&](const Population& one) {
    return one.spacing > 0 && spoils(one.spacing, softening_of(one.sample[0]),
                                     norm(one.center - system.center_of_mass) + one.radius, 1e-4);
  };
  const auto spoils_orbit = [&](const SampledOrbit& orbit) {
    return orbit.is_tight() && spoils(orbit.size, softening_of(orbit.bodies[1]),
                                      norm(orbit.center.position - system.center_of_mass), 1e-4);
  };
  if (spoils(system.spacing, plan.softening, system.typical_offset, 1e-4) ||
      std::ranges::any_of(system.survey->populations, spoils_population))
    return {Precision::Double, "single precision cannot tell neighbours apart this far from the centre"};
  if (const auto& pair = system.closest_pair;
      pair && spoils(pair->separation, plan.softening, pair->offset, 3e-3)) {
    return {
        Precision::Double,
        fmt::format("single precision would spoil bodies {} and {}, which are {} apart", pair->first + 1,
                    pair->second + 1, format_quantity(pair->separation, Dimension::Length, system.units))};
  }
  if (std::ranges::any_of(system.survey->orbits, spoils_orbit))
    return {Precision::Double, "single precision would spoil a tight orbit this far from the centre"};
  return {Precision::Single, "its rounding is far below the graininess of this many bodies"};
}

}  // namespace orrery
