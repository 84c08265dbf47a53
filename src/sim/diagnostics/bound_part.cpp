#include "sim/diagnostics/bound_part.hpp"

#include "core/quantile.hpp"
#include "sim/forces/pair_law.hpp"

namespace orrery {
namespace {

using survey::Member;

// Sums over the pairs of a sample, with G = 1.
struct PairSums {
  double potential = 0;
  double virial = 0;
  double sharp_virial = 0;  // with no more softening than the bodies state
};

PairSums sum_pairs(const survey::Population& population, const survey::Survey& survey, const Plan& plan) {
  const SofteningKernel kernel = kernel_named(plan.law().softening_kernel);
  const std::vector<Member>& sample = population.sample;
  std::vector<double> lengths;
  lengths.reserve(sample.size());
  for (const Member& member : sample) lengths.push_back(plan.softening_of(member, survey));
  PairSums sums;
  for (size_t i = 0; i < sample.size(); ++i) {
    for (size_t j = 0; j < i; ++j) {
      const Vec3d apart = sample[j].position - sample[i].position;
      // The energy of a binary is not that of its cluster.
      const double least = population.spacing / 10;
      const double length = std::max(lengths[i], lengths[j]);
      const double stated =
          std::min(length, std::max(sample[i].stated_softening, sample[j].stated_softening));
      const SoftenedPair pair(apart, std::max(least, length), kernel);
      const SoftenedPair sharp(apart, std::max(least, stated), kernel);
      const double product = square(population.sample_gain) * sample[i].mass * sample[j].mass;
      if (sharp.distance2 == 0) continue;
      sums.potential += pair.potential(product);
      sums.virial -= dot(apart, pair.acceleration(product));
      sums.sharp_virial -= dot(apart, sharp.acceleration(product));
    }
  }
  return sums;
}

// That of all other forces on it, in its own frame.
double outer_virial(const survey::Population& population, const Statistics& system, const Plan& plan) {
  const auto length = [&](const Member& source) { return plan.softening_of(source, *system.survey); };
  Vec3d center{};
  for (const Member& member : population.sample)
    center += member.position * (population.sample_gain * member.mass / population.mass);
  double virial = 0;
  for (const Member& member : population.sample) {
    const Vec3d field =
        system.gravitational_constant * system.survey->field_at(member.position, &population, length) +
        plan.terms.acceleration_at(member.position, system.time);
    virial += population.sample_gain * member.mass * dot(member.position - center, field);
  }
  return virial;
}

}  // namespace

BoundPart::BoundPart(const survey::Population& population, const Statistics& system, const Plan& plan) {
  const double g = system.gravitational_constant;
  const PairSums sums = sum_pairs(population, *system.survey, plan);
  std::vector<double> speeds2;
  double twice_kinetic = 0;
  for (const Member& member : population.sample) {
    speeds2.push_back(norm2(member.velocity - population.velocity));
    twice_kinetic += population.sample_gain * member.mass * speeds2.back();
  }
  const double outer = outer_virial(population, system, plan);
  // What it sits in may hold it too, as a halo holds a bulge.
  binding_energy = -(g * sums.potential + std::min(outer, 0.0)) / 2;
  // By the median, which escapers and binaries do not move.
  is_bound = population.mass * quantile(speeds2, 0.5) / 2 < -2 * g * sums.potential;
  crossing_time = 2 * population.radius * std::sqrt(2 * population.radius / (g * population.mass));

  const double lost = 1 - sums.virial / sums.sharp_virial;
  if (!(lost > 0.05) || population.count <= kMostPointMasses) return;
  // A model that was built for its softening is in balance with it.
  const double softened = twice_kinetic / -(g * sums.virial + outer);
  const double sharp = twice_kinetic / -(g * sums.sharp_virial + outer);
  // The pull of other parts is known only roughly.
  const double margin = 0.15 + 1.5 * std::min(std::abs(outer / (g * sums.sharp_virial)), 1.0);
  const bool is_upset = !(softened > 0) || (softened - 1 > margin && softened - 1 > std::abs(sharp - 1)) ||
                        (softened < 0.7 && lost > 0.6);
  if (is_upset) lost_to_softening = softened > 0 && sharp > 0 ? 1 - sharp / softened : lost;
}

}  // namespace orrery
