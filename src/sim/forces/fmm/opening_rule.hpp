#pragma once

// Decides when an expansion may stand in for a cell's bodies: when the force error that it is expected to
// make is a small enough share of the target's acceleration, after Dehnen (2014). So a light neighbour is
// accepted at a wide angle, and a heavy mass only at a narrow one.

#include <algorithm>

#include "sim/forces/fmm/cell_softening.hpp"

namespace orrery::tree {

// Fitted so that the worst of many shapes keeps the error. tools/fit_opening_rule.cpp checks and refits them.
struct OpeningConstants {
  // The share of force_error that one interaction of a leaf may use.
  float share = 0.6F;
  // Errors add up, and a smaller force_error or a smaller system has more interactions near the limit. The
  // share shrinks with these powers of each.
  float error_power = 0.72F;
  float size_power = 0.2F;
  // It also shrinks by this factor for each level up, where there are a sixth as many cells and accuracy is
  // cheaper.
  float per_level = 0.55F;

  // The net share is the size of a cell's acceleration over the summed sizes of its parts. It is estimated
  // crudely, so the first walk never takes it to be less than this.
  float least_net_share = 0.05F;
  // Below this one, forces mostly cancel, as in a disc. More interactions then come near the limit, so each
  // is allowed less.
  float ample_net_share = 0.5F;
  // Below this one the bodies may stand in even rows, whose errors add up, and each is allowed less again.
  float scant_net_share = 0.2F;
  // Those two together leave an interaction at least this share of its allowance.
  float least_for_cancelling = 0.015F;

  float widest_angle = 0.95F;  // the sum of the two radii, over the distance
  float spread_weight = 0.9F;  // of the source's spread, when it is added to the target's radius
  // That sum is at least this many target radii. With a compact source, all the error comes from the target's
  // series, whose derivative has a further factor of order + 1.
  float least_size = 1.4F;

  // Sources much smaller than the target come in crowds whose errors point one way. So a source counts for
  // crowding * (target's radius / its radius)^2 of its kind, up to a share of the target's acceleration.
  float crowding = 0.35F;
  float most_crowd_share = 0.1F;
  // Within the softening length the errors of different cells add up too: the softened potential does not
  // obey Laplace's equation, so they do not average out over directions. Such cells lose this share of their
  // allowance.
  float softened_penalty = 0.9F;

  // The spline's fifth derivative jumps, at its centre, its middle and its edge. Within it, that adds an
  // error of this many times mass / support^2 * (size / support)^4.
  float spline_roughness = 3;
  // Pairs that are given the middle width of their cells are all wrong in one way, and so are the other cells
  // of their size at that distance. The error counts mixed_widths * (distance / size)^2 times.
  float mixed_widths = 3;

  // In radii of the target: a larger source is opened, and a smaller one may be tried with M2P.
  float opens_above = 1.6F;
  float small_below = 0.5F;
};

// The solver gets its constants from a type like this one. These are known to the compiler, and so cost
// nothing.
struct FittedConstants {
  ORRERY_HD static constexpr OpeningConstants get() { return {}; }
};

// What one interaction may add to the relative error.
inline double error_allowance(const OpeningConstants& k, double force_error, size_t sources, int level) {
  const double for_error = std::pow(std::min(force_error / 1e-3, 1.0), k.error_power);
  const double for_size =
      std::pow(std::clamp(static_cast<double>(sources) / 0x1p20, 0x1p-6, 1.0), k.size_power);
  return k.share * force_error * for_error * for_size * std::pow(double{k.per_level}, level);
}

// The acceleration that errors are compared with, from an estimate of it and the summed sizes of its parts.
template <class Constants, class Real>
ORRERY_HD Real reference_acceleration(Vec3<Real> estimate, Real sum_of_sizes, Real least_share) {
  const OpeningConstants k = Constants::get();
  const Real share = std::max(norm(estimate * (1 / sum_of_sizes)), least_share);
  const Real squared =
      std::min(share / k.ample_net_share, Real{1}) * std::min(share / k.scant_net_share, Real{1});
  return sum_of_sizes * share * std::max(std::sqrt(squared), Real{k.least_for_cancelling});
}

template <class Real, int kOrder, class Constants>
struct OpeningRule {
  Real target_acceleration;
  Real allowed_error;

  // `pairs` is one of the types in cell_softening.hpp.
  template <class Pairs>
  ORRERY_HD bool accepts(const Cell<Real>& source, const Pairs& pairs, Real target_radius,
                         Real distance2) const {
    const OpeningConstants k = Constants::get();
    const Real softening2 = softening2_of(pairs, distance2);
    const Real inverse = fast_rsqrt(distance2 + softening2);
    const Real angle = (source.radius + target_radius) * inverse;
    const Real size = std::max(k.spread_weight * source.spread + target_radius, k.least_size * target_radius);
    const Real crowd =
        k.crowding * square(target_radius * fast_rsqrt(square(source.radius) + kLeastDistance2));
    const Real acceleration = source.mass * inverse * inverse;
    const Real with_crowd =
        std::max(acceleration, std::min(acceleration * crowd, k.most_crowd_share * target_acceleration));
    const Real first_left_out = PowerTable<Real, kOrder>(size * inverse, with_crowd).of[kOrder];
    Real allowed = allowed_error * (1 - k.softened_penalty * (softening2 * inverse * inverse));
    if constexpr (!Pairs::kIsOneLength) {
      const Real gap = distance2 * fast_rsqrt(distance2 + kLeastDistance2) - (source.radius + target_radius);
      allowed -= with_crowd * kernel_error(pairs, gap, size, distance2 + softening2);
    }
    // The terms after the first one left out form a geometric series, whose ratio is the angle.
    return angle < k.widest_angle && first_left_out <= allowed * (1 - angle);
  }

  ORRERY_HD static Real softening2_of(const OneLength<Real>& pairs, Real /*distance2*/) {
    return pairs.softening2;
  }

  // Within the spline's support, the field is as smooth as if the source were further off.
  ORRERY_HD static Real softening2_of(const OwnWidths<Real>& pairs, Real distance2) {
    if (!pairs.is_spline) return pairs.middle2();
    return std::max(pairs.middle2() / 2 - distance2, Real{kLeastDistance2});
  }

  // What a series of one smooth kernel misses, as a share of mass / softened2. `gap` is between the cells'
  // spheres.
  ORRERY_HD static Real kernel_error(const OwnWidths<Real>& pairs, Real gap, Real size, Real softened2) {
    const OpeningConstants k = Constants::get();
    const auto [least2, most2] = pairs.range;
    const Real gap2 = square(std::max(gap, Real{0}));
    if (pairs.is_spline && gap2 >= most2) return 0;
    Real error = 0;
    if (most2 > least2) {
      const Real per_nearest2 = square(fast_rsqrt(gap2 + (pairs.is_spline ? least2 / 4 : least2)));
      const Real alike = softened2 * square(fast_rsqrt(size * size + kLeastDistance2));
      error = k.mixed_widths * std::max(alike, Real{1}) * ((most2 - least2) * per_nearest2) *
              (softened2 * per_nearest2);
    }
    if (!pairs.is_spline) return error;
    const Real per_support = fast_rsqrt(pairs.middle2());
    const Real inside = std::clamp(1 - gap * per_support, Real{0}, size * per_support);
    return error + k.spline_roughness * square(square(inside)) * (softened2 * square(per_support));
  }

  ORRERY_HD static bool is_much_larger(const Cell<Real>& source, const Cell<Real>& target) {
    return source.radius > Constants::get().opens_above * target.radius;
  }
  ORRERY_HD static bool is_much_smaller(const Cell<Real>& source, const Cell<Real>& target) {
    return source.radius < Constants::get().small_below * target.radius;
  }
};

}  // namespace orrery::tree
