#pragma once

// The opening rule goes by a crude estimate of each acceleration. Where the pulls on a body cancel, as on a
// line or inside a shell, its acceleration comes out far weaker than that, and so its relative error is too
// large. If such bodies could spoil the 99th percentile, their leaves are walked again, with the
// accelerations found.

#include "exec/atomic.hpp"
#include "sim/forces/fmm/opening_rule.hpp"
#include "sim/forces/force_error.hpp"

namespace orrery::tree {

// What a walk found, beside what it assumed.
template <class Real, class Constants>
struct FoundForces {
  // Misses are counted in this many parts of a body.
  static constexpr int kParts = 256;
  using Count = unsigned long long;

  Tree<Real> tree;
  const Quad<Real>* field;
  const Real* sums_of_sizes;  // for each leaf, as estimated
  Real force_error;

  // Whether the bodies that are expected to miss their error are more than the opening rule leaves room for.
  static bool are_too_many(Count parts, size_t targets) {
    constexpr double kRoom = 0.002;
    return static_cast<double>(parts) > kRoom * kParts * static_cast<double>(targets);
  }

  ORRERY_HD bool is_target(uint32_t body) const { return tree.order[body] >= tree.first_target; }

  // What the opening rule should have been given for this body.
  ORRERY_HD Real reference(uint32_t leaf, uint32_t body) const {
    return reference_acceleration<Constants>(field[body].vector, sums_of_sizes[leaf],
                                             Real(kErrorFloor) / force_error);
  }
};

// Counts the misses of a leaf, and readies it for another walk: with the reference of its weakest body, or as
// a leaf with no targets if the last walk was good enough.
template <class Real, class Constants>
struct ReviseEstimate {
  using Found = FoundForces<Real, Constants>;
  struct Workspace {};

  Found found;
  Real* revised;
  typename Found::Count* misses;

  template <class Team>
  ORRERY_HD void operator()(uint32_t leaf, Team team, Workspace& /*workspace*/) const {
    // The rule's constants allow for an estimate that is this many times too large.
    constexpr Real kHarmless = 2;
    // Bodies whose pulls cancel often stand in rows, whose errors add up, so another walk takes more care.
    constexpr Real kCare = 2;
    const Tree<Real>& tree = found.tree;
    const Range bodies = tree.has_targets(leaf) ? tree.cells[leaf].bodies : Range{};
    const Real assumed = tree.acceleration[leaf];
    Real worst = 0;
    team.share(bodies.count, [&](uint32_t k, int) {
      const Real excess = assumed / found.reference(leaf, bodies.first + k);
      if (!(excess > 1) || !found.is_target(bodies.first + k)) return;
      worst = std::max(worst, excess);
      if (excess <= kHarmless) return;
      // The errors of bodies spread widely, so the chance of a miss grows slowly with the excess.
      atomic_add(misses, static_cast<typename Found::Count>(std::min(square(excess), Real{Found::kParts})));
    });
    worst = team.largest(worst);
    if (team.lane() == 0) revised[leaf] = worst > 0 ? assumed / (kCare * worst) : Tree<Real>::kNoTargets;
  }
};

// Counts the misses of a leaf that no walk can mend. A position is rounded to a share of its leaf's radius,
// which changes the pulls of its nearest neighbours. If those cancel, as on a line, that alone can be too
// much.
template <class Real, class Constants>
struct CountRoundedAway {
  using Found = FoundForces<Real, Constants>;
  Found found;

  ORRERY_HD typename Found::Count operator()(size_t leaf) const {
    const Tree<Real>& tree = found.tree;
    const Range bodies = tree.cells[leaf].bodies;
    const Real rounding = 2 * std::numeric_limits<Real>::epsilon() * tree.cells[leaf].radius;
    typename Found::Count misses = 0;
    for (uint32_t i = bodies.first; i < bodies.end(); ++i) {
      if (!found.is_target(i)) continue;
      const Real softening2 = tree.softening.is_one_plummer_length() ? tree.softening2 : tree.width2[i];
      Real sum_of_sizes = found.sums_of_sizes[leaf];
      Real error = 0;
      for (const uint32_t j : {i - 1, i + 1}) {
        if (j - bodies.first >= bodies.count) continue;
        const Real inverse = fast_rsqrt(norm2(tree.bodies[j].vector - tree.bodies[i].vector) + softening2);
        const Real pull = tree.bodies[j].scalar * inverse * inverse;
        sum_of_sizes += pull;
        error += pull * (rounding * inverse);
      }
      const Real share = norm(found.field[i].vector / sum_of_sizes);
      // That error is reached by at most one such body in four.
      if (error > sum_of_sizes * std::max(found.force_error * share, Real(kErrorFloor)))
        misses += Found::kParts / 4;
    }
    return misses;
  }
};

}  // namespace orrery::tree
