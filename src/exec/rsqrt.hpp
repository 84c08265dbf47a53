#pragma once

// The reciprocal square root in one thread, on either device. rsqrt_lanes.hpp has it for SIMD lanes.

#include <cmath>
#include <type_traits>

#include "core/host_device.hpp"

namespace orrery {

// A correctly rounded square root, then a correctly rounded division.
template <class Real>
ORRERY_HD inline Real exact_rsqrt(Real x) {
  return 1 / std::sqrt(x);
}

// On a GPU this is one instruction, good to 22 bits for a float and 20 for a double. On a CPU it is exact.
template <class Real>
ORRERY_HD inline Real estimate_rsqrt(Real x) {
#ifdef __CUDA_ARCH__
  Real y = x;
  if constexpr (std::is_same_v<Real, float>) {
    asm("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(y));
  } else {
    asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(y) : "d"(x));
  }
  return y;
#else
  return exact_rsqrt(x);
#endif
}

// Good to the last bit or two, for a positive normal x. An estimate y is refined by the series
//   1 / sqrt(x) = y (1 + e/2 + 3/8 e^2 + ...),  where e = 1 - x y^2.
template <class Real>
ORRERY_HD inline Real fast_rsqrt(Real x) {
  const Real y = estimate_rsqrt(x);
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<Real, double>) {
    const double e = 1 - x * (y * y);
    return y + y * e * (0.5 + 0.375 * e);
  }
#endif
  return y;
}

// Ways to divide by powers of r, given r^2: the policies of the pair law. A true quotient is the one returned
// times kDeferredFactor, which a caller applies once, to a whole sum. Each has the quotients that its users
// need.

template <class Real>
struct ByReciprocal {
  static constexpr double kDeferredFactor = 1;
  Real inverse;

  ORRERY_HD Real over_r(Real x) const { return x * inverse; }
  ORRERY_HD Real over_r2(Real x) const { return x * (inverse * inverse); }
  ORRERY_HD Real over_r3(Real x) const { return over_r2(over_r(x)); }
};

template <class Real>
struct ExactRsqrt : ByReciprocal<Real> {
  ORRERY_HD explicit ExactRsqrt(Real r2) : ByReciprocal<Real>{exact_rsqrt(r2)} {}
};

template <class Real>
struct FastRsqrt : ByReciprocal<Real> {
  ORRERY_HD explicit FastRsqrt(Real r2) : ByReciprocal<Real>{fast_rsqrt(r2)} {}
};

// The slowest, with the fewest roundings.
template <class Real>
struct ExactDivision {
  static constexpr double kDeferredFactor = 1;
  Real r2;

  ORRERY_HD explicit ExactDivision(Real squared) : r2(squared) {}
  ORRERY_HD Real over_r(Real x) const { return x / std::sqrt(r2); }
  ORRERY_HD Real over_r3(Real x) const { return over_r(x) / r2; }
};

// The fastest for accelerations. It refines 1 / r^3 itself, which then serves both bodies of a pair:
//   1 / r^3 = y^3 (1 + 3/2 e + 15/8 e^2) = 15/8 y^3 ((e + 2/5)^2 + 28/75).
// A float needs no refining.
template <class Real>
struct FastCube {
  static constexpr double kDeferredFactor = std::is_same_v<Real, float> ? 1 : 15.0 / 8;
  Real r2;
  Real inverse_cube;

  ORRERY_HD explicit FastCube(Real squared) : r2(squared) {
    const Real y = estimate_rsqrt(r2);
    const Real y2 = y * y;
    if constexpr (std::is_same_v<Real, float>) {
      inverse_cube = y2 * y;
    } else {
      const double shifted = std::fma(-r2, y2, 1.4);
      inverse_cube = y2 * y * std::fma(shifted, shifted, 28.0 / 75);
    }
  }
  ORRERY_HD Real minus_over_r(Real sum, Real x) const { return std::fma(-over_r3(x), r2, sum); }
  ORRERY_HD Real over_r3(Real x) const { return x * inverse_cube; }
};

}  // namespace orrery
