#pragma once

// When an expansion may stand in for a cell's bodies: if the force error that it is expected to make is a
// small enough share of the target's acceleration, after Dehnen (2014). Light neighbours pass at wide angles
// and a heavy mass only at narrow ones. The constants are fitted so that the worst of many shapes keeps the
// error.

#include <algorithm>

#include "sim/forces/fmm/cells.hpp"

namespace orrery::tree {

// What one interaction may add to the relative error.
inline double error_allowance(double force_error, size_t sources, int level) {
  constexpr double kShare = 0.6;
  // Errors add up, and a smaller error or a smaller system has more interactions near the limit.
  constexpr double kSlope = 0.72;
  const double for_error = std::pow(std::min(force_error / 1e-3, 1.0), kSlope);
  const double for_size = std::pow(std::clamp(static_cast<double>(sources) / 0x1p20, 0x1p-6, 1.0), 0.2);
  // Each level up has a sixth of the cells, so accuracy is cheaper there.
  constexpr double kPerLevel = 0.55;
  return kShare * force_error * for_error * for_size * std::pow(kPerLevel, level);
}

// The acceleration that errors are held against, from an estimate of it and the summed sizes of its parts.
template <class Real>
ORRERY_HD Real reference_pull(Vec3<Real> pull, Real sum_of_sizes) {
  // The estimate is crude, and not trusted below this share.
  constexpr float kLeastShare = 0.05F;
  // Where pulls cancel, as in a disc, more interactions come near the limit and each is allowed less.
  constexpr float kAmpleShare = 0.5F;
  const Real share = std::max(norm(pull / sum_of_sizes), Real{kLeastShare});
  return sum_of_sizes * share * std::sqrt(std::min(share / kAmpleShare, Real{1}));
}

template <class Real, int kOrder>
struct OpeningRule {
  static constexpr float kWidestAngle = 0.95F;
  static constexpr float kSpreadWeight = 0.9F;
  // A compact source has all its error on the target's side, where the force's series has a factor order + 1.
  static constexpr float kLeastSize = 1.4F;
  static constexpr float kCrowding = 0.35F;
  static constexpr float kMostCrowdShare = 0.1F;
  static constexpr float kSoftenedPenalty = 0.9F;
  static constexpr float kOpensAbove = 1.6F;
  static constexpr float kSmallBelow = 0.5F;

  Real target_pull;
  Real allowed_error;
  Real softening2;

  ORRERY_HD bool accepts(const Cell<Real>& source, Real target_radius, Real distance2) const {
    const Real inverse = fast_rsqrt(distance2 + softening2);
    const Real angle = (source.radius + target_radius) * inverse;
    const Real size = std::max(kSpreadWeight * source.spread + target_radius, kLeastSize * target_radius);
    // Cells much smaller than the target come in crowds that all err in one direction.
    const Real crowd =
        kCrowding * square(target_radius * fast_rsqrt(square(source.radius) + kLeastDistance2));
    const Real pull = source.mass * inverse * inverse;
    const Real counted_pull = std::max(pull, std::min(pull * crowd, kMostCrowdShare * target_pull));
    const Real first_left_out = PowerTable<Real, kOrder>(size * inverse, counted_pull).of[kOrder];
    // So do cells within the softening length, where the kernel is not harmonic.
    const Real harmonic = 1 - kSoftenedPenalty * (softening2 * inverse * inverse);
    // The later terms form a geometric series.
    return angle < kWidestAngle && first_left_out <= allowed_error * harmonic * (1 - angle);
  }

  ORRERY_HD static bool is_much_larger(const Cell<Real>& source, const Cell<Real>& target) {
    return source.radius > kOpensAbove * target.radius;
  }
  ORRERY_HD static bool is_much_smaller(const Cell<Real>& source, const Cell<Real>& target) {
    return source.radius < kSmallBelow * target.radius;
  }
};

}  // namespace orrery::tree
