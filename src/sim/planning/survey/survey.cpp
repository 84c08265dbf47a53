#include "sim/planning/survey/survey.hpp"

#include "sim/forces/pair_law.hpp"

namespace orrery::survey {

double Survey::automatic_softening(const Population& population, Reading reading) const {
  const bool is_samples =
      population.is_samples || (population.is_by_count && reading == Reading::DoubtfulAsSamples);
  return is_samples && reading != Reading::AllPointMasses ? 0.4 * population.spacing : 0;
}

double Survey::softening_of(const Member& member, Reading reading) const {
  if (member.stated_softening >= 0) return member.stated_softening;
  if (std::ranges::binary_search(point_masses, member.index)) return 0;
  return automatic_softening(populations[member.population], reading);
}

std::vector<double> Survey::softenings(const Snapshot& bodies, Reading reading) const {
  std::vector<double> lengths(bodies.size());
  for (uint32_t i = 0; i < lengths.size(); ++i) {
    lengths[i] = softening_of({.index = i,
                               .population = population_of.empty() ? 0 : population_of[i],
                               .stated_softening = bodies.stated_softening(i)},
                              reading);
  }
  return lengths;
}

Vec3d Survey::field_at(Vec3d place, const Population* except,
                       const std::function<double(const Member&)>& length) const {
  Vec3d sum{};
  for (const Population& population : populations) {
    if (&population == except || population.mass == 0) continue;
    // A sample is grainier than what it stands for.
    const double grain = population.sample_gain > 1.5 ? population.radius / 8 : 0;
    for (const Member& source : population.sample) {
      const Pair<double> pair(place, source.position, square(std::max(grain, length(source))));
      if (pair.distance2 > 0) sum += pair.acceleration(population.sample_gain * source.mass);
    }
  }
  return sum;
}

}  // namespace orrery::survey
