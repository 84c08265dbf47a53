#include <fmt/format.h>

#include "sim/planning/default_rules.hpp"

namespace orrery {
namespace {

using survey::Population;
using survey::Reading;

Reading reading_for(const SimulationSettings& settings) {
  const IntegratorInfo* named = named_integrator(settings);
  if (named == nullptr) return Reading::AsSurveyed;
  return named->is_for_point_masses ? Reading::AllPointMasses : Reading::DoubtfulAsSamples;
}

// The softenings of some bodies.
struct Lengths {
  double least;
  double largest;
  size_t count;
  bool has_mass;
};

std::vector<Lengths> lengths_in(const survey::Survey& survey, Reading reading) {
  std::vector<Lengths> all;
  for (const Population& one : survey.populations) {
    const double automatic = survey.automatic_softening(one, reading);
    all.push_back(one.is_stated()
                      ? Lengths{one.least_softening, one.largest_softening, one.count, one.mass > 0}
                      : Lengths{automatic, automatic, one.count, one.mass > 0});
  }
  const auto is_unstated = [&](uint32_t i) {
    return !survey.populations[survey.population_of.empty() ? 0 : survey.population_of[i]].is_stated();
  };
  if (const size_t count = std::ranges::count_if(survey.point_masses, is_unstated); count > 0)
    all.push_back({0, 0, count, true});
  std::ranges::sort(all, {}, &Lengths::largest);
  return all;
}

// A pair takes the larger of its lengths, so one shorter length changes no pair, and nor do those of tracers.
bool is_one_length(std::span<const Lengths> all) {
  size_t shorter = 0;
  size_t shorter_with_mass = 0;
  for (const Lengths& some : all) {
    if (some.least == all.back().largest) continue;
    shorter += some.count;
    shorter_with_mass += some.has_mass ? some.count : 0;
  }
  return shorter <= 1 || shorter_with_mass == 0;
}

// The median among the softened bodies with mass.
double usual_length(std::span<const Lengths> all) {
  const auto weight = [](const Lengths& some) { return some.has_mass && some.largest > 0 ? some.count : 0; };
  size_t total = 0;
  for (const Lengths& some : all) total += weight(some);
  size_t so_far = 0;
  for (const Lengths& some : all) {
    so_far += weight(some);
    if (2 * so_far > total) return std::sqrt(some.least) * std::sqrt(some.largest);
  }
  return 0;
}

// Of the largest population with mass.
std::string reason_for(const survey::Survey& survey, const SimulationSettings& settings, bool is_own) {
  const Reading reading = reading_for(settings);
  const Population& most = *std::ranges::max_element(
      survey.populations, {}, [](const Population& one) { return std::pair(one.mass > 0, one.count); });
  if (most.is_stated()) return "the bodies' own; a pair takes the larger";
  if (reading == Reading::AllPointMasses)
    return fmt::format("{} follows close encounters of point masses", settings.integrator);
  const bool is_softened = survey.automatic_softening(most, reading) > 0;
  std::string reason = is_softened ? "0.4 of the distance between neighbours" : "point masses";
  if (is_softened == most.is_samples) reason += fmt::format(": {}", most.reason);
  if (most.is_by_count)
    reason +=
        is_softened ? "; for real stars, set softening to 0" : "; for a galaxy, set integrator to leapfrog";
  return is_own ? "each part has its own; most are " + std::string(is_softened ? "softened by " : "") + reason
                : reason;
}

}  // namespace

DefaultSoftening default_softening(const Statistics& system, const SimulationSettings& settings) {
  const Reading reading = reading_for(settings);
  const std::vector<Lengths> all = lengths_in(*system.survey, reading);
  const auto text = [&](double length) { return format_quantity(length, Dimension::Length, system.units); };
  if (all.empty()) return {0, false, reading, text(0), "point masses"};
  if (is_one_length(all))
    return {all.back().largest, false, reading, text(all.back().largest),
            reason_for(*system.survey, settings, false)};
  const double least = std::ranges::min(all, {}, &Lengths::least).least;
  return {usual_length(all), true, reading,
          fmt::format("{} to {}", least > 0 ? text(least) : "0", text(all.back().largest)),
          reason_for(*system.survey, settings, true)};
}

}  // namespace orrery
