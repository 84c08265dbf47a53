// Acceleration and jerk on one target, with a source in each SIMD lane. Arithmetic limits it.

#include "sim/forces/direct/cpu_jerk_sum.hpp"

#include "exec/vector_targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/forces/direct/cpu_jerk_sum.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "sim/forces/pair_law_lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace orrery::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<double, MovingColumns::kPadding>;
constexpr Tag d;

template <SofteningCase kCase>
Derivatives sum_in_case(const MovingColumns& bodies, size_t sources, size_t target) {
  const auto zero = hn::Zero(d);
  const auto softening2 =
      hn::Set(d, kCase == SofteningCase::OnePlummerLength ? square(bodies.softening.shared) : 0);
  const auto own_width2 = hn::Set(d, bodies.width2()[target]);
  hn::Vec<Tag> acceleration[3] = {zero, zero, zero};
  hn::Vec<Tag> jerk[3] = {zero, zero, zero};
  for (size_t j = 0; j < sources; j += hn::Lanes(d)) {
    const auto relative = [&](const double* column) HWY_ATTR {
      return hn::Sub(hn::Load(d, column + j), hn::Set(d, column[target]));
    };
    const auto pair = lanes::softened_pair<kCase, Tag, lanes::FastRsqrtOrZero>(
        relative(bodies.position(0)), relative(bodies.position(1)), relative(bodies.position(2)), softening2,
        own_width2, hn::Load(d, bodies.width2() + j));
    const auto mass = hn::Load(d, bodies.mass() + j);
    pair.add_acceleration(acceleration, mass);
    pair.add_jerk(jerk, mass,
                  {relative(bodies.velocity(0)), relative(bodies.velocity(1)), relative(bodies.velocity(2))});
  }
  const auto total = [](const hn::Vec<Tag>* sum) HWY_ATTR {
    return Vec3d{hn::ReduceSum(d, sum[0]), hn::ReduceSum(d, sum[1]), hn::ReduceSum(d, sum[2])};
  };
  return {total(acceleration), total(jerk)};
}

Derivatives sum_jerk_in_lanes(const MovingColumns& bodies, size_t sources, size_t target) {
  return with_softening_case(bodies.softening, [&](auto softened) HWY_ATTR {
    return sum_in_case<softened>(bodies, sources, target);
  });
}

}  // namespace orrery::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace orrery {

HWY_EXPORT(sum_jerk_in_lanes);

Derivatives sum_jerk(const MovingColumns& bodies, size_t sources, size_t target) {
  return HWY_DYNAMIC_DISPATCH(sum_jerk_in_lanes)(bodies, sources, target);
}

}  // namespace orrery
#endif
