#pragma once

// All that an expansion needs of the softening kernel g: (1/r d/dr)^n g at the distance between two cells, in
// a unit of length that keeps those near 1.

#include "sim/forces/fmm/cells.hpp"

namespace orrery::tree {

// The factor that (1/r d/dr)^n puts in front of r^power.
template <class Real>
ORRERY_HD constexpr Real radial_factor(int power, int n) {
  Real factor = 1;
  for (int k = 0; k < n; ++k) factor *= static_cast<Real>(power - 2 * k);
  return factor;
}

// In units of the softened distance, these are the same at any distance.
template <class Real>
struct PlummerDerivatives {
  Real unit2;

  ORRERY_HD static constexpr Real derivative(int n) { return radial_factor<Real>(-1, n); }
};

template <class Real>
struct AnyDerivatives {
  Real unit2;
  Real term[kExpansionOrder + 1];

  ORRERY_HD Real derivative(int n) const { return term[n]; }

  // Also for the spline beyond its support.
  ORRERY_HD static AnyDerivatives of_plummer(Real softened2) {
    AnyDerivatives all{softened2};
    unrolled<0, kExpansionOrder + 1>([&](auto n) { all.term[n] = PlummerDerivatives<Real>::derivative(n); });
    return all;
  }

  // In units of the support. From the second derivative on, these terms of g are left:
  //   9.6 u^4 - 6.4 u^5 in the inner half,    -1 / (15 u) + 16 u^3 - 9.6 u^4 + 32/15 u^5 in the outer.
  ORRERY_HD static AnyDerivatives within_spline(Real distance2, Real support2) {
    // Nearer than this, the powers of 1 / u would overflow and g has stopped changing.
    const Real u2 = std::max(distance2 * square(fast_rsqrt(support2)), Real{0x1p-28F});
    const Real w = fast_rsqrt(u2);
    const Real w2 = w * w;
    const Spline<Real> spline(u2 * w, w, 1);
    const bool is_inner = u2 < Real(0.25);
    AnyDerivatives all{support2, {spline.inverse, -spline.inverse_cube}};
    Real power = u2 * w;
    unrolled<2, kExpansionOrder + 1>([&](auto n) {
      constexpr Real kFifth = radial_factor<Real>(5, n);
      constexpr Real kFourth = Real(9.6) * radial_factor<Real>(4, n);
      constexpr Real kThird = 16 * radial_factor<Real>(3, n);
      constexpr Real kInverse = radial_factor<Real>(-1, n) / -15;
      const Real outer = Real(32.0 / 15) * kFifth + w2 * (kThird + kInverse * (w2 * w2));
      all.term[n] = is_inner ? kFourth - Real(6.4) * kFifth * power : outer * power - kFourth;
      power *= w2;
    });
    return all;
  }
};

}  // namespace orrery::tree
