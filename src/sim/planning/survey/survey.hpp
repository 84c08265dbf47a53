#pragma once

// What a system is made of, part by part: which bodies are real point masses and which are samples of a
// smooth mass, and which are on tight orbits. docs/physics.md gives the rules.

#include <functional>

#include "core/arithmetic.hpp"
#include "sim/planning/survey/classes.hpp"
#include "sim/planning/survey/orbits.hpp"

namespace orrery {

// Up to this many bodies with mass are a few-body problem.
inline constexpr size_t kMostPointMasses = 100;
// Beyond this, a sum over all pairs is too slow for a default.
inline constexpr size_t kMostInStarCluster = size_t{1} << 17;

namespace survey {

// The verdict checks this many self-bound parts, the densest first.
inline constexpr size_t kMostParts = 16;

// One body, as it was surveyed.
struct Member : BodyState {
  uint32_t index = 0;
  uint32_t population = 0;
  double stated_softening = kUnstatedSoftening;
  double radius = 0;
};

// The bodies of one class that are in one place: a cluster, a halo, a belt, a star.
struct Population : BodyClass {
  bool is_samples = false;
  bool is_by_count = false;  // nothing but their number says so
  std::string_view reason;

  bool is_satellites = false;  // most are on tight orbits round much heavier bodies
  bool is_self_gravitating = false;
  double spacing = 0;
  Vec3d center{};
  Vec3d velocity{};
  double radius = 0;  // that holds half of the mass

  std::vector<Member> sample;
  double sample_gain = 1;  // the population's mass over that of the sample
  // All its bodies and the few heavy ones among them, if it holds itself together and is not too large.
  std::vector<Member> whole;

  bool is_stated() const { return least_softening >= 0; }
  double sparseness() const { return radius * square(radius) / mass; }
};

// An orbit, with the few bodies that decide it: the centre, the body, and its strongest perturbers.
struct SampledOrbit : Orbit {
  std::vector<Member> bodies;
  bool is_satellite = false;
  bool is_among_many = false;  // a binary in a cluster, whose phase means nothing for long
};

// How the populations with no stated softening are to be taken.
enum class Reading { AsSurveyed, AllPointMasses, DoubtfulAsSamples };

struct Survey {
  std::vector<Population> populations;
  std::vector<uint32_t> population_of;  // by index; empty if there is only one
  std::vector<uint32_t> point_masses;   // among populations of samples, in order
  std::vector<SampledOrbit> orbits;
  double typical_orbit_time = 0;  // of a satellite, tracers included; 0 if there is none

  // For the population's bodies, point masses apart, if it states none.
  double automatic_softening(const Population& population, Reading reading) const;
  double softening_of(const Member& member, Reading reading) const;
  // A length for each body of the snapshot that was surveyed.
  std::vector<double> softenings(const Snapshot& bodies, Reading reading) const;

  // With G = 1, from the samples of the populations but `except`. A pair is softened by length(source).
  Vec3d field_at(Vec3d place, const Population* except,
                 const std::function<double(const Member&)>& length) const;
};

// It takes less care over the spacings unless `sets_softening`.
Survey take_survey(const Snapshot& bodies, const ForceTerms& terms, bool sets_softening);

}  // namespace survey
}  // namespace orrery
