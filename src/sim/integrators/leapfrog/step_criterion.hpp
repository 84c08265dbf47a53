#pragma once

// How many times shorter than a given step each body wants its own.
//
// Among softened bodies the time scale is sqrt(softening / acceleration), as in GADGET. A point mass has no
// such length, so it is paired with every other unsoftened body, and both take the step that the pair needs.
// A few hosts, such as black holes, are paired with the softened bodies too. Those pairs are judged at the
// middle of the step, so that a body takes the same steps on its way in and out, and its errors cancel.

#include "exec/atomic.hpp"
#include "sim/forces/force_model.hpp"
#include "sim/forces/pair_law.hpp"
#include "sim/planning/default_rules.hpp"

namespace orrery::leapfrog {

// Each is a step over its time scale, for an `accuracy` of 1.
inline constexpr double kOrbitShare = 1.0 / 30;
inline constexpr double kFlybyShare = 0.8;
inline constexpr double kTermShare = 0.6;
inline constexpr double kHostShare = 0.4;
inline constexpr double kGrainShare = 0.2;

inline constexpr size_t kMostHosts = 32;

// What the criterion takes from the whole system.
struct StepRule {
  double accuracy = 0;
  double gravitational_constant = 1;
  double sharp = 0;              // a body that is softened no more than this is a point mass
  double least_paired_mass = 0;  // too many point masses would make too many pairs
  double unpaired_gm = 0;        // the mean, of the rest
  double least_softening = 0;    // of the other bodies with mass; 0 if there are none
  double usual_softening = 0;
  bool keeps_paired_together = false;    // in every fast set, which may then go to another integrator
  bool has_hosts = false;                // all that are paired
  double least_host_density = INFINITY;  // of a softened one: its mass over the cube of its softening

  ORRERY_HD bool is_paired(double mass, double softening) const {
    if (softening > sharp) return mass > least_host_density * softening * square(softening);
    return mass > 0 && mass >= least_paired_mass;
  }

  ORRERY_HD bool is_fine_grained(double softening) const { return 2 * softening < usual_softening; }

  // The squared number of steps in a unit of time, for each unit of acceleration. The whole step suits the
  // usual bodies, and a change of step costs energy, so they leave it only when they must.
  ORRERY_HD double steps2_per_acceleration(double softening) const {
    const double length = softening > sharp ? softening : least_softening;
    if (length == 0) return 0;
    return (is_fine_grained(length) ? 4 : 0.25) / (accuracy * accuracy * length);
  }
};

struct Demand {
  double steps2 = 0;  // the square of how many it wants
  double pair_steps2 = 0;
  uint32_t partner = 0;      // the cause, or the body itself
  bool wants_alone = false;  // for another cause than a pair
  bool is_a_host = false;    // it wants no shorter step itself, but could hold bodies that do
};

struct Criterion {
  StepRule rule;
  terms::TermSum terms;
  Softening softening;
  const double* mass;
  const Vec3d* position;
  const Vec3d* velocity;
  const Vec3d* acceleration;
  const uint32_t* paired;
  size_t paired_count;
  double time;
  double step;

  // Calls mark(j) for each partner whose pair wants a shorter step.
  template <class Mark>
  ORRERY_HD Demand operator()(size_t i, const Mark& mark) const {
    const double scale2 = square(step / rule.accuracy);
    const double own = softening.of(i);
    Demand demand{.partner = static_cast<uint32_t>(i)};
    Vec3d rest = acceleration[i];
    double alone = 0;
    for (size_t k = 0; k < paired_count && (own <= rule.sharp || rule.has_hosts); ++k) {
      const uint32_t j = paired[k];
      const double length = softening.of_pair(i, j);
      const Pair<double, FastRsqrt> pair(position[i], position[j], square(length));
      if (j == i || pair.distance2 == 0) continue;
      if (length > rule.sharp) {
        const Pair<double, FastRsqrt> middle(pair.separation + (step / 2) * (velocity[j] - velocity[i]),
                                             square(length));
        const double gm = rule.gravitational_constant * mass[j];
        rest -= SoftenedPair(pair.separation, length, softening.kernel).acceleration(gm);
        alone = std::fmax(alone, scale2 / square(kHostShare) * middle.divider.over_r3(gm));
        continue;
      }
      rest -= pair.acceleration(rule.gravitational_constant * mass[j]);
      const double falling = pair.divider.over_r3(2 * rule.gravitational_constant * (mass[i] + mass[j]));
      const double passing = pair.divider.over_r2(norm2(velocity[j] - velocity[i]));
      const double steps2 =
          scale2 * std::fmax(falling * (1 / square(kOrbitShare)), passing * (1 / square(kFlybyShare)));
      if (steps2 > 1) mark(j);
      if (steps2 > demand.steps2) demand = {steps2, steps2, j};
    }
    const double per_acceleration = square(step) * rule.steps2_per_acceleration(own);
    if (!terms.empty()) {
      alone = std::fmax(alone,
                        scale2 / square(kTermShare) * terms.rate2(position[i], velocity[i], mass[i], time));
      // A uniform pull needs no short steps. Taking it out costs time, so that is done only where it may
      // matter.
      if (rule.unpaired_gm > 0 || per_acceleration * norm(rest) > 1)
        rest -= terms.potentials(position[i], time).acceleration;
    }
    const double pull = norm(rest);
    alone = std::fmax(alone, per_acceleration * pull);
    // The distance at which one unpaired mass would pull this hard stands in for a softening.
    if (own <= rule.sharp && rule.unpaired_gm > 0 && pull > 0)
      alone = std::fmax(alone, 4 * scale2 * pull / std::fmax(own, std::sqrt(rule.unpaired_gm / pull)));
    // The whole step follows the encounters of the usual bodies, but not those of finer ones.
    if (own > rule.sharp && rule.is_fine_grained(own) && !rule.is_paired(mass[i], own)) {
      const double rate2 = rule.gravitational_constant * mass[i] / (own * square(own));
      alone = std::fmax(alone, scale2 / square(kGrainShare) * rate2);
    }
    if (alone > demand.steps2) demand = {alone, demand.pair_steps2, static_cast<uint32_t>(i)};
    demand.wants_alone = alone > 1;
    const double length = own > rule.sharp ? own : rule.least_softening;
    demand.is_a_host = per_acceleration * rule.gravitational_constant * mass[i] > 2 * square(length);
    return demand;
  }
};

// Of a set of bodies.
struct Census {
  size_t wanting = 0;  // a shorter step
  size_t wanting_alone = 0;
  size_t fast = 0;  // those, and the bodies that pull hard on them
  size_t fast_massive = 0;
  double fast_mass = 0;
  double steps2 = 0;  // of the body that wants most
  double pair_steps2 = 0;
  uint32_t body = 0;
  uint32_t partner = 0;

  ORRERY_HD Census operator+(const Census& b) const {
    const Census& most = b.steps2 > steps2 || (b.steps2 == steps2 && b.body > body) ? b : *this;
    return {wanting + b.wanting,
            wanting_alone + b.wanting_alone,
            fast + b.fast,
            fast_massive + b.fast_massive,
            fast_mass + b.fast_mass,
            most.steps2,
            std::fmax(pair_steps2, b.pair_steps2),
            most.body,
            most.partner};
  }
};

// With pairs, the demands are found first, since a body may be marked by any other.
struct MarkPairs {
  Criterion criterion;
  Demand* demands;
  uint32_t* is_marked;

  ORRERY_HD void operator()(size_t i) const {
    demands[i] = criterion(i, [&](uint32_t j) {
      if (atomic_load(is_marked + j) == 0) atomic_swap(is_marked + j, 1U);
    });
  }
};

struct Classify {
  Criterion criterion;
  const Demand* demands;  // null if they need no pass of their own
  const uint32_t* is_marked;
  uint8_t* is_fast;

  ORRERY_HD Census operator()(size_t i) const {
    const Demand demand = demands != nullptr ? demands[i] : criterion(i, [](uint32_t /*j*/) {});
    const bool wants = demand.steps2 > 1;
    const double mass = criterion.mass[i];
    const bool is_partner = criterion.rule.keeps_paired_together
                                ? criterion.rule.is_paired(mass, criterion.softening.of(i))
                                : demands != nullptr && mass > 0 && is_marked[i] != 0;
    const bool fast = wants || demand.is_a_host || is_partner;
    is_fast[i] = fast ? 1 : 0;
    return {wants ? 1U : 0U, demand.wants_alone ? 1U : 0U, fast ? 1U : 0U,     fast && mass > 0 ? 1U : 0U,
            fast ? mass : 0, wants ? demand.steps2 : 0,    demand.pair_steps2, static_cast<uint32_t>(i),
            demand.partner};
  }
};

struct FlagPaired {
  StepRule rule;
  Softening softening;
  const double* mass;
  uint8_t* flags;

  ORRERY_HD void operator()(size_t i) const { flags[i] = rule.is_paired(mass[i], softening.of(i)) ? 1 : 0; }
};

struct PointMasses {
  double count = 0;
  double mass = 0;
  double heaviest = 0;

  ORRERY_HD PointMasses operator+(const PointMasses& b) const {
    return {count + b.count, mass + b.mass, std::fmax(heaviest, b.heaviest)};
  }
};

// Those below a mass.
struct CountPointMasses {
  Softening softening;
  const double* mass;
  double sharp;
  double below;

  ORRERY_HD PointMasses operator()(size_t i) const {
    return softening.of(i) <= sharp && mass[i] < below ? PointMasses{1, mass[i], mass[i]} : PointMasses{};
  }
};

// A softened body's mass over the cube of its softening.
struct Density {
  Softening softening;
  const double* mass;
  double sharp;

  ORRERY_HD double operator()(size_t i) const {
    const double length = softening.of(i);
    return length > sharp ? mass[i] / (length * square(length)) : 0;
  }
};

struct IsDenser {
  Density density;
  double least;

  ORRERY_HD size_t operator()(size_t i) const { return density(i) > least ? 1 : 0; }
};

// Softened hosts stand far out from the other bodies, and have orbits that the whole step cannot follow.
template <class Exec>
double least_host_density(Exec& exec, const Plan& plan, const Density& density, size_t count, size_t most) {
  const auto greater = [] ORRERY_HD(double a, double b) { return a > b ? a : b; };
  const double least =
      std::max(exec.reduce(count, 0.0, density, greater) / 16,
               square(3 * kHostShare * plan.accuracy / plan.dt) / plan.gravitational_constant);
  return exec.reduce(count, size_t{0}, IsDenser{density, least}, std::plus<>()) <= most ? least : INFINITY;
}

// From the table alone, so that a restart finds the same.
template <class Exec>
StepRule make_step_rule(Exec& exec, const Plan& plan, const Particles<Exec>& bodies,
                        const Softening& softening) {
  const auto point_masses = [&](double sharp, double below) {
    return exec.reduce(bodies.massive_count(), PointMasses{},
                       CountPointMasses{softening, bodies.mass(), sharp, below}, std::plus<>());
  };
  StepRule rule{plan.accuracy, plan.gravitational_constant};
  if (softening.own != nullptr) {
    rule.least_softening = std::isfinite(bodies.least_softening()) ? bodies.least_softening() : 0;
    rule.usual_softening = std::min(softening.shared, 4 * rule.least_softening);
  } else if (bodies.massive_count() <= kMostPointMasses ||
             2 * point_masses(softening.shared, INFINITY).heaviest > bodies.total_mass()) {
    // Orbits round a few masses are far wider than a softening that is only meant for close calls.
    rule.sharp = softening.shared;
  } else {
    rule.least_softening = softening.shared;
  }
  const PointMasses all = point_masses(rule.sharp, INFINITY);
  rule.keeps_paired_together = rule.least_softening > 0 && all.count <= kMostPaired;
  rule.has_hosts = rule.least_softening > 0 && all.count <= kMostHosts;
  if (rule.has_hosts) {
    rule.least_host_density =
        least_host_density(exec, plan, Density{softening, bodies.mass(), rule.sharp}, bodies.massive_count(),
                           kMostHosts - static_cast<size_t>(all.count));
  }
  if (all.count <= kMostPaired) return rule;
  rule.least_paired_mass = all.mass / 1024;
  const PointMasses light = point_masses(rule.sharp, rule.least_paired_mass);
  rule.unpaired_gm = plan.gravitational_constant * light.mass / light.count;
  return rule;
}

}  // namespace orrery::leapfrog
