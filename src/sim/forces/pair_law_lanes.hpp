// The law of pair_law.hpp, for one pair in each SIMD lane.
// Highway compiles this header once for each instruction set, so include it after <hwy/foreach_target.h>.

#if defined(ORRERY_PAIR_LAW_LANES) == defined(HWY_TARGET_TOGGLE)
#ifdef ORRERY_PAIR_LAW_LANES
#undef ORRERY_PAIR_LAW_LANES
#else
#define ORRERY_PAIR_LAW_LANES
#endif

#include "exec/rsqrt_lanes.hpp"
#include "sim/forces/softening.hpp"

HWY_BEFORE_NAMESPACE();
namespace orrery::HWY_NAMESPACE::lanes {

// The Spline of softening.hpp. Every quotient is zero where both r and the support are.
template <class Tag>
struct Spline {
  using Vector = hn::Vec<Tag>;
  static constexpr double kDeferredFactor = 1;
  Vector inverse;
  Vector inverse_square;
  Vector inverse_cube;

  HWY_INLINE Spline(Vector r2, Vector support2)
      : inverse(FastRsqrtOrZero<Tag>(r2).inverse),
        inverse_square(hn::Mul(inverse, inverse)),
        inverse_cube(hn::Mul(inverse_square, inverse)) {
    if (hn::AllFalse(Tag(), hn::Lt(r2, support2))) return;
    const Vector per_support = fast_rsqrt(Tag(), support2);
    const Vector u = hn::IfThenElse(hn::Lt(r2, support2), hn::Mul(hn::Mul(r2, inverse), per_support), all(1));
    const Vector u2 = hn::Mul(u, u);
    const Vector inner_potential =
        hn::MulAdd(u2, hn::MulAdd(u2, polynomial(u, 9.6, -6.4), all(-16.0 / 3)), all(2.8));
    const Vector inner_cube = hn::MulAdd(u2, polynomial(u, -38.4, 32), all(32.0 / 3));
    const Vector inner_slope = polynomial(u, 25.6, -32);

    const Vector one = all(1);
    const Vector v = hn::Sub(one, u);
    const Vector v4 = hn::Mul(hn::Mul(v, v), hn::Mul(v, v));
    const Vector uv = hn::Mul(u, v);
    const Vector outer_potential = hn::NegMulAdd(hn::Mul(v4, v), polynomial(v, 3.2, -32.0 / 15), one);
    const Vector outer_cube = hn::NegMulAdd(v4, polynomial(v, 16, -25.6, 32.0 / 3), one);
    const Vector outer_slope = hn::NegMulAdd(hn::Mul(uv, uv), polynomial(uv, 0, 64.0 / 3), outer_cube);

    const auto is_inner = hn::Lt(u, all(0.5));
    const Vector scale = hn::IfThenElse(is_inner, per_support, inverse);
    const Vector scale2 = hn::Mul(scale, scale);
    const Vector cube = hn::IfThenElse(is_inner, inner_cube, outer_cube);
    inverse = hn::Mul(scale, hn::IfThenElse(is_inner, inner_potential, outer_potential));
    inverse_square = hn::Div(hn::Mul(scale2, hn::IfThenElse(is_inner, inner_slope, outer_slope)), cube);
    inverse_cube = hn::Mul(hn::Mul(scale2, scale), cube);
  }

  HWY_INLINE Vector minus_over_r(Vector sum, Vector x) const { return hn::NegMulAdd(x, inverse, sum); }
  HWY_INLINE Vector minus_over_r(Vector sum, Vector x, hn::Mask<Tag> mask) const {
    return minus_over_r(sum, hn::IfThenElseZero(mask, x));
  }
  HWY_INLINE Vector over_r2(Vector x) const { return hn::Mul(x, inverse_square); }
  HWY_INLINE Vector over_r3(Vector x) const { return hn::Mul(x, inverse_cube); }

 private:
  static HWY_INLINE Vector all(double value) { return hn::Set(Tag(), static_cast<hn::TFromD<Tag>>(value)); }

  // The coefficients are by rising power.
  template <class... Higher>
  static HWY_INLINE Vector polynomial(Vector x, double lowest, Higher... higher) {
    if constexpr (sizeof...(higher) == 0) {
      return all(lowest);
    } else {
      return hn::MulAdd(polynomial(x, higher...), x, all(lowest));
    }
  }
};

// `Divider` is that, or one of the ways in exec/rsqrt_lanes.hpp to divide by powers of r.
template <class Tag, template <class> class Divider>
struct Pair {
  using Vector = hn::Vec<Tag>;
  // The terms below lack this factor. It is 1 except with FastCube.
  static constexpr double kDeferredFactor = Divider<Tag>::kDeferredFactor;

  Vector separation[3];  // from the target to the source
  Vector distance2;      // softened
  Divider<Tag> divider;

  HWY_INLINE Pair(Vector x, Vector y, Vector z, Vector softening2)
      : separation{x, y, z},
        distance2(hn::MulAdd(x, x, hn::MulAdd(y, y, hn::MulAdd(z, z, softening2)))),
        divider(distance2) {}

  // For Spline.
  HWY_INLINE Pair(const Pair<Tag, FastRsqrt>& unsoftened, Vector support2)
      : separation{unsoftened.separation[0], unsoftened.separation[1], unsoftened.separation[2]},
        distance2(hn::Max(unsoftened.distance2, support2)),
        divider(unsoftened.distance2, support2) {}

  // Each adds to a sum, so that the last multiplication and the addition fuse. A vector's sum has 3 parts.

  // With a mask, only in its lanes.
  template <class... Mask>
  HWY_INLINE void add_potential(Vector& sum, Vector gm, Mask... mask) const {
    sum = divider.minus_over_r(sum, gm, mask...);
  }

  HWY_INLINE void add_acceleration(Vector* sum, Vector source_gm) const {
    const Vector weight = divider.over_r3(source_gm);
    for (int c = 0; c < 3; ++c) sum[c] = hn::MulAdd(weight, separation[c], sum[c]);
  }

  // The acceleration of the source.
  HWY_INLINE void add_reaction(Vector* sum, Vector target_gm) const {
    const Vector weight = divider.over_r3(target_gm);
    for (int c = 0; c < 3; ++c) sum[c] = hn::NegMulAdd(weight, separation[c], sum[c]);
  }

  HWY_INLINE void add_jerk(Vector* sum, Vector source_gm, const Vector (&v)[3]) const {
    const Vector* d = separation;
    const Vector weight = divider.over_r3(source_gm);
    const Vector dot = hn::MulAdd(d[0], v[0], hn::MulAdd(d[1], v[1], hn::Mul(d[2], v[2])));
    const Vector radial = hn::Mul(dot, divider.over_r2(hn::Set(Tag(), -3)));
    for (int c = 0; c < 3; ++c) sum[c] = hn::MulAdd(weight, hn::MulAdd(radial, d[c], v[c]), sum[c]);
  }
};

// `softening2` is the one Plummer length's square, or else the least of any width, which the bodies bring.
template <SofteningCase kCase, class Tag, template <class> class Divider, class Vector>
HWY_INLINE auto softened_pair(Vector x, Vector y, Vector z, Vector softening2, Vector target_width2,
                              Vector source_width2) {
  if constexpr (kCase == SofteningCase::OnePlummerLength) {
    return Pair<Tag, Divider>(x, y, z, softening2);
  } else if constexpr (kCase == SofteningCase::Plummer) {
    return Pair<Tag, Divider>(x, y, z, hn::Max(target_width2, source_width2));
  } else {
    return Pair<Tag, Spline>(Pair<Tag, FastRsqrt>(x, y, z, softening2),
                             hn::Max(target_width2, source_width2));
  }
}

}  // namespace orrery::HWY_NAMESPACE::lanes
HWY_AFTER_NAMESPACE();

#endif
