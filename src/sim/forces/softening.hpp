#pragma once

// A pair of bodies is softened by the larger of their two lengths. Both kernels give a potential of
// -GM / length at a distance of zero.

#include <cstdint>
#include <string_view>
#include <type_traits>

#include "exec/rsqrt.hpp"

namespace orrery {

enum class SofteningKernel : uint8_t { Plummer, Spline };

inline SofteningKernel kernel_named(std::string_view name) {
  return name == "spline" ? SofteningKernel::Spline : SofteningKernel::Plummer;
}

// The spline is exactly Newtonian beyond this many softening lengths.
inline constexpr double kSplineSupport = 2.8;

// The softening of a table of bodies.
struct Softening {
  double shared = 0;            // every body's length, unless they have their own
  const double* own = nullptr;  // one length for each body
  SofteningKernel kernel = SofteningKernel::Plummer;

  ORRERY_HD double of(size_t i) const { return own != nullptr ? own[i] : shared; }
  ORRERY_HD double of_pair(size_t i, size_t j) const { return std::fmax(of(i), of(j)); }
  // What the solvers' loops work with: the Plummer length, or the spline's support.
  ORRERY_HD double width_of(size_t i) const {
    return kernel == SofteningKernel::Spline ? kSplineSupport * of(i) : of(i);
  }
  // The case that the tuned kernels are compiled for.
  ORRERY_HD bool is_one_plummer_length() const {
    return own == nullptr && (kernel == SofteningKernel::Plummer || shared == 0);
  }
};

// An innermost loop is compiled once for each of these. In the last two, each body brings its own width.
enum class SofteningCase { OnePlummerLength, Plummer, Spline };

// Calls `use` with the case as a constant.
template <class Use>
auto with_softening_case(const Softening& softening, const Use& use) {
  using Case = SofteningCase;
  if (softening.is_one_plummer_length()) return use(std::integral_constant<Case, Case::OnePlummerLength>());
  if (softening.kernel == SofteningKernel::Plummer) return use(std::integral_constant<Case, Case::Plummer>());
  return use(std::integral_constant<Case, Case::Spline>());
}

// What stands for the powers of 1 / r in a softened pair. The two types after it are policies of the pair
// law, like those of exec/rsqrt.hpp.
template <class Real>
struct InversePowers {
  static constexpr double kDeferredFactor = 1;
  Real inverse;
  Real inverse_square;  // minus a third of the logarithmic slope of inverse_cube, over r^2
  Real inverse_cube;

  ORRERY_HD Real over_r(Real x) const { return x * inverse; }
  ORRERY_HD Real over_r2(Real x) const { return x * inverse_square; }
  ORRERY_HD Real over_r3(Real x) const { return x * inverse_cube; }
  ORRERY_HD Real minus_over_r(Real sum, Real x) const { return sum - over_r(x); }
};

// The field of a ball with the cubic density of Monaghan & Lattanzio (1985), at u = r / support. The outer
// half is written in powers of 1 - u, which round less and leave Newton's law beyond the support.
template <class Real>
struct Spline : InversePowers<Real> {
  // Both are above zero.
  ORRERY_HD Spline(Real r2, Real support2)
      : Spline(r2 * fast_rsqrt(r2), fast_rsqrt(r2), fast_rsqrt(support2)) {}

  ORRERY_HD Spline(Real r, Real per_r, Real per_support) {
    const Real u = r * per_support;
    const Real u2 = u * u;
    const Real inner_potential = Real(2.8) - u2 * (Real(16.0 / 3) + u2 * (Real(6.4) * u - Real(9.6)));
    const Real inner_cube = Real(32.0 / 3) + u2 * (32 * u - Real(38.4));
    const Real inner_slope = Real(25.6) - 32 * u;

    const Real v = std::fmax(1 - u, Real{0});
    const Real v4 = (v * v) * (v * v);
    const Real outer_potential = 1 - v4 * v * (Real(3.2) - Real(32.0 / 15) * v);
    const Real outer_cube = 1 - v4 * (16 - v * (Real(25.6) - Real(32.0 / 3) * v));
    const Real outer_slope = outer_cube - Real(64.0 / 3) * (u * v) * (u * v) * (u * v);

    const bool is_inner = u < Real(0.5);
    const Real scale = is_inner ? per_support : per_r;
    const Real cube = is_inner ? inner_cube : outer_cube;
    this->inverse = scale * (is_inner ? inner_potential : outer_potential);
    this->inverse_square = scale * scale * (is_inner ? inner_slope : outer_slope) / cube;
    this->inverse_cube = scale * scale * scale * cube;
  }
};

// Either kernel, chosen at run time.
template <class Real>
struct AnyKernel : InversePowers<Real> {
  // `r2` has no softening in it.
  ORRERY_HD AnyKernel(Real r2, Real length, SofteningKernel kernel)
      : InversePowers<Real>(powers(r2, length, kernel)) {}

 private:
  ORRERY_HD static InversePowers<Real> powers(Real r2, Real length, SofteningKernel kernel) {
    const Real support = Real(kSplineSupport) * length;
    const bool is_spline = kernel == SofteningKernel::Spline;
    const Real inverse = exact_rsqrt(is_spline ? r2 : r2 + length * length);
    if (is_spline && r2 < support * support) return Spline<Real>(std::sqrt(r2), inverse, 1 / support);
    return {inverse, inverse * inverse, inverse * inverse * inverse};
  }
};

}  // namespace orrery
