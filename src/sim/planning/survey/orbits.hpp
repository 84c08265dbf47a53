#pragma once

#include <optional>

#include "sim/forces/terms/force_terms.hpp"
#include "sim/planning/survey/body_tree.hpp"

namespace orrery::survey {

// A body's motion about another, if that were all that pulled it.
struct Orbit {
  uint32_t body = 0;
  uint32_t host = 0;
  BodyState center;  // the host, with all that lies inside the orbit
  bool is_bound = false;
  double size = 0;  // the semi-major axis, or else the present distance
  double pericenter = 0;
  double time = 0;          // for one radian, or else to cover that distance
  double perturbation = 0;  // by everything else, as a share of the host's pull

  bool is_tight() const { return is_bound && perturbation < 0.25; }
};

// Questions about the orbits among the bodies of a tree, whose indices are the snapshot's.
struct OrbitFinder {
  const BodyTree& tree;
  const ForceTerms& terms;
  double gravitational_constant;
  double time;

  // About the strongest tide that holds it tightly, or else the least perturbed. No host is lighter.
  std::optional<Orbit> orbit_of(const BodyTree::Point& body) const;

  // The few with the strongest tides on it, of those that are no lighter than `least_mass`.
  std::vector<BodyTree::Found> strongest_tides(const BodyTree::Point& body, double least_mass) const;

  // The orbits of those `candidates` that are in pairs too tight to have met by chance, tightest first.
  std::vector<Orbit> find_binaries(std::span<const BodyTree::Point* const> candidates) const;

 private:
  std::optional<Orbit> orbit_about(const BodyTree::Point& body, const BodyTree::Point& host) const;
};

}  // namespace orrery::survey
