#include "sim/planning/default_rules.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/forces/pair_time.hpp"

namespace orrery {
namespace {

constexpr size_t kMostInUnitlessCluster = 4096;
constexpr size_t kMostInStarCluster = size_t{1} << 17;
constexpr double kHeaviestMeanStar = 100 * kSolarMass;

bool is_few(const Statistics& statistics) { return statistics.massive_count <= kMostPointMasses; }
bool uses(const Plan& plan, std::string_view integrator) { return plan.integrator->name == integrator; }

// Whether each body is one star, rather than a sample of very many.
bool is_star_cluster(const Statistics& statistics) {
  if (!statistics.units.is_physical()) return statistics.massive_count <= kMostInUnitlessCluster;
  const double mean_mass = statistics.total_mass * statistics.units.mass_in_kg / statistics.massive_count;
  return mean_mass <= kHeaviestMeanStar && statistics.massive_count <= kMostInStarCluster;
}

// In a cold flow neighbours move together. As point masses they would fall straight onto each other.
bool is_cold_flow(const Statistics& statistics) {
  const std::optional<ClosePair>& pair = statistics.fastest_pair;
  return pair && pair->separation > 0 && pair->speed < 0.05 * statistics.speed;
}

// The shortest of the steps offered.
struct Shortest : Reasoned<double> {
  void offer(double step, std::string_view why) {
    if (!(step > 0 && step < value)) return;
    value = step;
    reason = why;
  }
};

double fastest_pair_time(const Statistics& statistics, const Plan& plan) {
  if (!statistics.fastest_pair) return 0;
  const ClosePair& pair = *statistics.fastest_pair;
  return 1 / std::sqrt(pair_rate2(square(pair.separation) + square(plan.softening), square(pair.speed),
                                  statistics.gravitational_constant * pair.mass));
}

// A pair that falls almost straight is followed only part of the way, or the step would be useless.
double pericenter_time(const Statistics& statistics, const Plan& plan) {
  if (!statistics.fastest_pair) return 0;
  const ClosePair& pair = *statistics.fastest_pair;
  const double distance = std::hypot(std::max(pair.pericenter, pair.separation / 500), plan.softening);
  return distance * std::sqrt(distance / (statistics.gravitational_constant * pair.mass));
}

double time_in_fixed_potential(const Statistics& statistics, const Plan& plan) {
  return 1 / std::sqrt(plan.fixed.at(statistics.inner_position, statistics.inner_velocity).rate2);
}

Reasoned<double> leapfrog_step(const Statistics& statistics, const Plan& plan) {
  Shortest step{{statistics.crossing_time / 100, "from the crossing time"}};
  step.offer(time_in_fixed_potential(statistics, plan) / 8, "to follow orbits in the fixed potential");
  step.offer(0.05 / plan.settings.damping, "to follow the damping");
  if (is_few(statistics) || (statistics.has_dominant_masses && plan.softening == 0)) {
    step.offer(fastest_pair_time(statistics, plan) / 100, "a hundredth of the fastest pair's time scale");
    step.offer(pericenter_time(statistics, plan) / 100,
               "to follow the fastest pair through its closest approach");
    step.offer(statistics.light_body_time / 20, "to follow a typical orbit");
    return step;
  }
  const double length = plan.softening > 0 ? plan.softening : statistics.spacing / 10;
  // A cold system shrinks until it is hot, or until its graininess stops it.
  const double deepest = std::max(1.0, std::cbrt(statistics.effective_count) / 3);
  const double shrinkage = std::clamp(0.5 / statistics.virial_ratio, 1.0, deepest);
  const std::string_view when = shrinkage > 2 ? ", once this cold system has collapsed" : "";
  step.offer(0.22 * std::sqrt(length / statistics.high_acceleration) / shrinkage,
             fmt::format("from the softening and the strongest accelerations{}", when));
  // Badly followed encounters heat a system in proportion to 1 / N.
  const double leniency = std::max(1.0, std::sqrt(statistics.effective_count / 5e4));
  step.offer(0.6 * leniency * length / (statistics.speed * std::sqrt(shrinkage)),
             fmt::format("to follow bodies that pass each other within the softening{}", when));
  step.offer(
      0.3 * length * std::sqrt(length / (statistics.gravitational_constant * statistics.heaviest_mass)),
      "to follow orbits round the heaviest body");
  // In equilibrium the errors of bodies on their way in and out cancel. Far from it they do not.
  step.value /= 1 + 2.5 * std::clamp(std::abs(statistics.virial_ratio - 1) - 0.25, 0.0, 0.75);
  return step;
}

Reasoned<double> hermite_step(const Statistics& statistics, const Plan& plan) {
  // The crossing time of the whole overstates that of separate clumps.
  const double count = std::max<double>(statistics.massive_count, 64);
  const double clump_time =
      4 * std::sqrt(statistics.spacing * std::cbrt(count) / statistics.high_acceleration);
  Shortest step{{0.2 * std::fmin(statistics.crossing_time, clump_time) / std::cbrt(count)}};
  step.offer(time_in_fixed_potential(statistics, plan), {});
  if (statistics.has_dominant_masses) step.offer(statistics.light_body_time / 4, {});
  // A power of two, so that whole times fall on whole steps.
  return {std::ldexp(1.0, std::ilogb(step.value)), "the longest; each body halves it as often as it needs"};
}

Reasoned<double> radau_step(const Statistics& statistics, const Plan& plan) {
  Shortest time{{statistics.crossing_time}};
  if (!is_a_swarm(statistics.count, statistics.massive_count)) {
    time.offer(fastest_pair_time(statistics, plan), {});
    time.offer(time_in_fixed_potential(statistics, plan), {});
    return {plan.accuracy * time.value, "at first; it adapts to the fastest pair"};
  }
  time.offer(statistics.light_body_time, {});
  time.offer(4 * time_in_fixed_potential(statistics, plan), {});
  time.offer(256 * fastest_pair_time(statistics, plan), {});
  return {1.9 * kTracerStepShare * plan.accuracy * time.value,
          "the longest; the masses and each tracer divide it as they need"};
}

}  // namespace

Reasoned<std::string_view> default_integrator(const Statistics& statistics,
                                              const SimulationSettings& settings) {
  if (is_few(statistics)) return {"radau", "a few masses can be followed to rounding error"};
  const double softening = settings.softening.value_or(statistics.stated_softening.value_or(0));
  if (softening > 0) return {"leapfrog", "one fixed step suits a softened system"};
  if (settings.solver != "auto" && settings.solver != "direct")
    return {"leapfrog", "it takes its forces from the solver that was set"};
  if (statistics.has_galaxy_kinds && !settings.softening)
    return {"leapfrog", "gas, dark matter, discs and bulges are smooth, and one fixed step suits them"};
  if (statistics.has_dominant_masses)
    return {"hermite", "light bodies round a few heavy ones each need a step of their own"};
  if (is_cold_flow(statistics) && !settings.softening)
    return {"leapfrog", "neighbours move together, and would meet head on without a softening"};
  if (is_star_cluster(statistics))
    return {"hermite", "taken for a star cluster, whose close encounters need short steps of their own"};
  if (settings.softening && statistics.massive_count <= kMostInStarCluster)
    return {"hermite", "without softening, close encounters need short steps of their own"};
  return {"leapfrog", "taken for a galaxy, whose bodies each stand for many stars"};
}

Reasoned<double> default_softening(const Statistics& statistics, const Plan& plan) {
  if (statistics.stated_softening)
    return {*statistics.stated_softening, "the mass-weighted mean of the bodies' own"};
  if (is_few(statistics)) return {0, "a few bodies are point masses"};
  if (!uses(plan, "leapfrog"))
    return {0, fmt::format("{} follows close encounters of point masses", plan.integrator->name)};
  return {0.4 * statistics.spacing, "0.4 of the distance between neighbours in the denser parts"};
}

Reasoned<double> default_accuracy(const Statistics& statistics, const Plan& plan) {
  if (uses(plan, "radau")) return {kRadauAccuracy, "it keeps a step's error below rounding"};
  if (statistics.has_dominant_masses) return {0.025, "errors add up over many like orbits"};
  return {0.14, "Aarseth's rule with the usual eta of 0.02"};
}

Reasoned<double> default_step(const Statistics& statistics, const Plan& plan) {
  if (uses(plan, "radau")) return radau_step(statistics, plan);
  return uses(plan, "hermite") ? hermite_step(statistics, plan) : leapfrog_step(statistics, plan);
}

Reasoned<double> default_merge_radius(const Statistics& statistics) {
  if (statistics.has_radii) return {0, "the bodies have radii of their own"};
  return {1e-4 * statistics.half_mass_radius, "the bodies have no radii, so 1e-4 of the system's"};
}

bool fills_a_gpu(const Statistics& statistics, const Plan& plan) {
  if (uses(plan, "radau")) return statistics.tracer_count() >= 2048;
  const double pairs =
      static_cast<double>(statistics.count) * static_cast<double>(statistics.massive_count + 1);
  return pairs >= square(uses(plan, "hermite") ? 1000.0 : 512.0);
}

Reasoned<Precision> default_precision(const Statistics& statistics, const Plan& plan) {
  if (is_few(statistics)) return {Precision::Double, "few bodies with mass"};
  if (uses(plan, "radau")) return {Precision::Double, "radau needs it"};
  if (statistics.has_dominant_masses && plan.softening == 0)
    return {Precision::Double, "the pull of light bodies would be lost beside that of the heavy ones"};
  // Single precision resolves 6e-8 of an offset from the centre.
  const auto spoils = [&](double separation, double offset, double tolerance) {
    return 0x1p-24 * offset > tolerance * std::hypot(separation, plan.softening);
  };
  if (spoils(statistics.spacing, statistics.typical_offset, 1e-4))
    return {Precision::Double, "single precision cannot tell neighbours apart this far from the centre"};
  if (const auto& pair = statistics.closest_pair; pair && spoils(pair->separation, pair->offset, 3e-3)) {
    return {Precision::Double,
            fmt::format("single precision would spoil bodies {} and {}, which are {} apart", pair->first + 1,
                        pair->second + 1,
                        format_quantity(pair->separation, Dimension::Length, statistics.units))};
  }
  if (uses(plan, "hermite") && !plan.device.gpu)
    return {Precision::Double, "hermite always works in it on the CPU"};
  return {Precision::Single, "its rounding is far below the graininess of this many bodies"};
}

}  // namespace orrery
