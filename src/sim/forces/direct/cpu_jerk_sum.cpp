// Acceleration and jerk on one target, with a source in each SIMD lane. Arithmetic limits it.

#include "sim/forces/direct/cpu_jerk_sum.hpp"

#include "exec/vector_targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/forces/direct/cpu_jerk_sum.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace orrery::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<double, MovingColumns::kPadding>;
constexpr Tag d;

// AVX-512 estimates it to 14 bits, and three terms of a series in the miss make that 56.
HWY_INLINE hn::Vec<Tag> reciprocal_root(hn::Vec<Tag> x) {
  if constexpr (!HWY_ARCH_X86 || HWY_TARGET > HWY_AVX3) return hn::Div(hn::Set(d, 1), hn::Sqrt(x));
  const auto root = hn::ApproximateReciprocalSqrt(x);
  const auto miss = hn::NegMulAdd(hn::Mul(x, root), root, hn::Set(d, 1));
  const auto series =
      hn::MulAdd(hn::MulAdd(hn::Set(d, 0.3125), miss, hn::Set(d, 0.375)), miss, hn::Set(d, 0.5));
  return hn::MulAdd(hn::Mul(root, miss), series, root);
}

Pull sum_pull_in_lanes(const MovingColumns& bodies, size_t sources, size_t target, double softening) {
  const auto zero = hn::Zero(d);
  auto ax = zero, ay = zero, az = zero, jx = zero, jy = zero, jz = zero;
  for (size_t j = 0; j < sources; j += hn::Lanes(d)) {
    const auto relative = [&](const double* column) HWY_ATTR {
      return hn::Sub(hn::Load(d, column + j), hn::Set(d, column[target]));
    };
    const auto x = relative(bodies.position(0)), y = relative(bodies.position(1)),
               z = relative(bodies.position(2));
    const auto u = relative(bodies.velocity(0)), v = relative(bodies.velocity(1)),
               w = relative(bodies.velocity(2));
    const auto distance2 =
        hn::MulAdd(x, x, hn::MulAdd(y, y, hn::MulAdd(z, z, hn::Set(d, softening * softening))));
    const auto inverse = hn::IfThenElseZero(hn::Gt(distance2, zero), reciprocal_root(distance2));
    const auto inverse2 = hn::Mul(inverse, inverse);
    const auto pull = hn::Mul(hn::Mul(hn::Load(d, bodies.mass() + j), inverse), inverse2);
    const auto fading =
        hn::Mul(hn::MulAdd(x, u, hn::MulAdd(y, v, hn::Mul(z, w))), hn::Mul(inverse2, hn::Set(d, -3)));
    ax = hn::MulAdd(pull, x, ax);
    ay = hn::MulAdd(pull, y, ay);
    az = hn::MulAdd(pull, z, az);
    jx = hn::MulAdd(pull, hn::MulAdd(fading, x, u), jx);
    jy = hn::MulAdd(pull, hn::MulAdd(fading, y, v), jy);
    jz = hn::MulAdd(pull, hn::MulAdd(fading, z, w), jz);
  }
  return {{hn::ReduceSum(d, ax), hn::ReduceSum(d, ay), hn::ReduceSum(d, az)},
          {hn::ReduceSum(d, jx), hn::ReduceSum(d, jy), hn::ReduceSum(d, jz)}};
}

}  // namespace orrery::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace orrery {

HWY_EXPORT(sum_pull_in_lanes);

Pull sum_pull(const MovingColumns& bodies, size_t sources, size_t target, double softening) {
  return HWY_DYNAMIC_DISPATCH(sum_pull_in_lanes)(bodies, sources, target, softening);
}

}  // namespace orrery
#endif
