#pragma once

// A pair of bodies is softened by the larger of their two lengths. Both kernels give a potential of
// -GM / length at a distance of zero.

#include <cstdint>

#include "exec/rsqrt.hpp"

namespace orrery {

enum class SofteningKernel : uint8_t { Plummer, Spline };

// The spline is exactly Newtonian beyond this many softening lengths.
inline constexpr double kSplineSupport = 2.8;

// The softening of a table of bodies.
struct Softening {
  double shared = 0;            // every body's length, unless they have their own
  const double* own = nullptr;  // one length for each body
  SofteningKernel kernel = SofteningKernel::Plummer;

  ORRERY_HD double of(size_t i) const { return own != nullptr ? own[i] : shared; }
  ORRERY_HD double of_pair(size_t i, size_t j) const { return std::fmax(of(i), of(j)); }
  // The case that the tuned kernels are compiled for.
  ORRERY_HD bool is_one_plummer_length() const {
    return own == nullptr && (kernel == SofteningKernel::Plummer || shared == 0);
  }
};

// What stands for the powers of 1 / r under either kernel: a policy of the pair law, like those of
// exec/rsqrt.hpp. The spline is the field of a ball with the cubic density of Monaghan & Lattanzio (1985).
template <class Real>
struct AnyKernel {
  static constexpr double kDeferredFactor = 1;
  Real inverse;
  Real inverse_square;  // minus a third of the logarithmic slope of inverse_cube, over r^2
  Real inverse_cube;

  // `r2` has no softening in it.
  ORRERY_HD AnyKernel(Real r2, Real length, SofteningKernel kernel) {
    const Real support = Real(kSplineSupport) * length;
    if (kernel == SofteningKernel::Plummer || r2 >= support * support) {
      inverse = exact_rsqrt(kernel == SofteningKernel::Plummer ? r2 + length * length : r2);
      inverse_square = inverse * inverse;
      inverse_cube = inverse_square * inverse;
      return;
    }
    const Real scale = 1 / support;
    const Real u = std::sqrt(r2) * scale;
    const Real u2 = u * u;
    Real slope = 96 * u - Real(76.8);
    inverse = Real(2.8) - u2 * (Real(16.0 / 3) + u2 * (Real(6.4) * u - Real(9.6)));
    inverse_cube = Real(32.0 / 3) + u2 * (32 * u - Real(38.4));
    if (2 * u >= 1) {
      const Real w = 1 / u;
      slope = Real(76.8) - 48 * w - 32 * u + Real(0.2) * w * w * w * w * w;
      inverse = Real(3.2) - w / 15 - u2 * (Real(32.0 / 3) + u * (u * (Real(9.6) - Real(32.0 / 15) * u) - 16));
      inverse_cube = Real(64.0 / 3) - 48 * u + u2 * (Real(38.4) - Real(32.0 / 3) * u) - w * w * w / 15;
    }
    inverse_square = -slope / (3 * inverse_cube) * scale * scale;
    inverse *= scale;
    inverse_cube *= scale * scale * scale;
  }

  ORRERY_HD Real over_r(Real x) const { return x * inverse; }
  ORRERY_HD Real over_r2(Real x) const { return x * inverse_square; }
  ORRERY_HD Real over_r3(Real x) const { return x * inverse_cube; }
};

}  // namespace orrery
