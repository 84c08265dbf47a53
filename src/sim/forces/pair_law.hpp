#pragma once

// Newton's law with Plummer softening, for one pair in one thread, on the CPU or a GPU. pair_law_lanes.hpp
// has it for SIMD lanes. With d and v the source's position and velocity relative to the target, and
// r^2 = |d|^2 + softening^2:
//
//   potential = -GM / r     acceleration = GM d / r^3     jerk = GM (v - 3 (d.v) d / r^2) / r^3
//
// The spline puts functions of its own in place of those powers of r: see softening.hpp.

#include "core/vec3.hpp"
#include "sim/forces/softening.hpp"

namespace orrery {

// `Divider` is one of the ways in exec/rsqrt.hpp to divide by powers of r.
template <class Real, template <class> class Divider = ExactRsqrt>
struct Pair {
  // The results below lack this factor. It is 1 except with FastCube<double>.
  static constexpr double kDeferredFactor = Divider<Real>::kDeferredFactor;

  Vec3<Real> separation;  // from the target to the source
  Real distance2;         // softened
  Divider<Real> divider;

  ORRERY_HD Pair(Vec3<Real> target, Vec3<Real> source, Real softening2) : Pair(source - target, softening2) {}

  ORRERY_HD Pair(Vec3<Real> d, Real softening2)
      : separation(d), distance2(d.x * d.x + (d.y * d.y + (d.z * d.z + softening2))), divider(distance2) {}

  // For Spline. The distance of `unsoftened` is above zero.
  ORRERY_HD Pair(const Pair<Real, FastRsqrt>& unsoftened, Real support2)
      : separation(unsoftened.separation),
        distance2(std::fmax(unsoftened.distance2, support2)),
        divider(unsoftened.distance2, support2) {}

  // For AnyKernel.
  ORRERY_HD Pair(Vec3<Real> d, Real softening, SofteningKernel kernel)
      : separation(d), distance2(norm2(d) + softening * softening), divider(norm2(d), softening, kernel) {}

  // Each is what the target feels from a source with this GM.
  ORRERY_HD Real potential(Real gm) const { return -divider.over_r(gm); }
  ORRERY_HD Vec3<Real> acceleration(Real gm) const { return divider.over_r3(gm) * separation; }
  ORRERY_HD Vec3<Real> jerk(Real gm, Vec3<Real> v) const {
    return divider.over_r3(gm) * (v + divider.over_r2(-3) * dot(separation, v) * separation);
  }

  // The same as fused multiply-adds, for the all-pairs GPU kernels. A sign of -1 gives the source's reaction.
  ORRERY_HD void add_acceleration(Vec3<Real>& sum, Real gm, Real sign = 1) const {
    const Real weight = sign * divider.over_r3(gm);
    for (int axis = 0; axis < 3; ++axis) sum[axis] = std::fma(weight, separation[axis], sum[axis]);
  }
  ORRERY_HD void add_potential(Real& sum, Real gm) const { sum = divider.minus_over_r(sum, gm); }
};

using SoftenedPair = Pair<double, AnyKernel>;

// The inverse square of the time in which a pair's force changes, by falling or by passing. The softening is
// part of `distance2`, and `gm` is that of both bodies.
ORRERY_HD inline double pair_rate2(double distance2, double speed2, double gm) {
  const double inverse = exact_rsqrt(distance2);
  return (speed2 + gm * inverse) * inverse * inverse;
}

}  // namespace orrery
