// The law of pair_law.hpp, for one pair in each SIMD lane.
// Highway compiles this header once for each instruction set, so include it after <hwy/foreach_target.h>.

#if defined(ORRERY_PAIR_LAW_LANES) == defined(HWY_TARGET_TOGGLE)
#ifdef ORRERY_PAIR_LAW_LANES
#undef ORRERY_PAIR_LAW_LANES
#else
#define ORRERY_PAIR_LAW_LANES
#endif

#include "exec/rsqrt_lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace orrery::HWY_NAMESPACE::lanes {

// `Divider` is one of the ways in exec/rsqrt_lanes.hpp to divide by powers of r.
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

}  // namespace orrery::HWY_NAMESPACE::lanes
HWY_AFTER_NAMESPACE();

#endif
