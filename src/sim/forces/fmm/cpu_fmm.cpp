// The CPU's inner loops: M2L, M2P and P2P. Highway compiles this file once for each instruction set, and
// picks one at run time.

#include "sim/forces/fmm/cpu_fmm.hpp"

#include "exec/vector_targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/forces/fmm/cpu_fmm.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "sim/forces/pair_law_lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace orrery::tree::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
namespace lanes = orrery::HWY_NAMESPACE::lanes;

// The radial derivatives for each lane. Unless there is one Plummer length they take branches, so they are
// worked out before the loop that the compiler vectorises.
template <class Real, class Softened>
struct LaneDerivatives {
  alignas(64) Real unit2[kLanes];
  alignas(64) Real term[kExpansionOrder + 1][kLanes];

  HWY_INLINE void prepare(uint32_t lane, const Softened& softened, uint32_t source, Vec3<Real> separation) {
    if constexpr (!Softened::kIsOneLength) {
      const auto own = softened.with_source(source).derivatives(norm2(separation));
      unit2[lane] = own.unit2;
      unrolled<0, kExpansionOrder + 1>([&](auto n) { term[n][lane] = own.term[n]; });
    }
  }

  HWY_INLINE auto at(uint32_t lane, const Softened& softened, Vec3<Real> separation) const {
    if constexpr (Softened::kIsOneLength) {
      return softened.derivatives(norm2(separation));
    } else {
      typename Softened::Derivatives own{unit2[lane]};
      unrolled<0, kExpansionOrder + 1>([&](auto n) { own.term[n] = term[n][lane]; });
      return own;
    }
  }
};

// This calls the same scalar M2L as the GPU, in a loop over lanes that the compiler vectorises.
template <class Far, class Real = typename Far::Real, int kOrder = kExpansionOrder>
HWY_FLATTEN void m2l_loop(const Far& far, const Cell<Real>& target, const uint32_t* sources, uint32_t count,
                          LaneLocals<Real, kOrder>* HWY_RESTRICT sums) {
  using M = Moments<Real, kOrder>;
  const auto softened = far.softened;
  LaneDerivatives<Real, decltype(far.softened)> derivatives;
  const Real target_radius = target.radius;
  for (uint32_t first = 0; first < count; first += kLanes) {
    alignas(64) Real separation[3][kLanes];
    alignas(64) Real mass[kLanes];
    alignas(64) Real radius[kLanes];
    alignas(64) Real moments[M::kTerms][kLanes];
    for (uint32_t lane = 0; lane < kLanes; ++lane) {
      const uint32_t index = sources[std::min(first + lane, count - 1)];
      const Cell<Real>& source = far.cells[index];
      const Vec3<Real> offset = target.offset_from(source);
      unrolled<0, 3>([&](auto axis) { separation[axis][lane] = offset[axis]; });
      mass[lane] = first + lane < count ? source.mass : 0;
      radius[lane] = source.radius;
      derivatives.prepare(lane, softened, index, offset);
      const M own = far.moments.load(index);
      unrolled<0, M::kTerms>([&](auto k) { moments[k][lane] = own.term[k]; });
    }
    for (uint32_t lane = 0; lane < kLanes; ++lane) {
      const Vec3<Real> offset{separation[0][lane], separation[1][lane], separation[2][lane]};
      M own;
      unrolled<0, M::kTerms>([&](auto k) { own.term[k] = moments[k][lane]; });
      m2l<kOrder>(
          typename Far::Source{offset, derivatives.at(lane, softened, offset), mass[lane], radius[lane]}, own,
          target_radius, [&](auto n, Real value) { sums->term[n][lane] += value; });
    }
  }
}

template <class Far, class Real = typename Far::Real>
HWY_FLATTEN void m2p_loop(const Far& far, const Cell<Real>& target, std::span<const uint32_t> sources,
                          std::span<const Quad<Real>> bodies, LaneLocals<Real, 1>* HWY_RESTRICT sums) {
  const auto softened = far.softened;
  LaneDerivatives<Real, decltype(far.softened)> derivatives;
  alignas(64) Real offsets[3][kLanes];
  for (size_t lane = 0; lane < kLanes; ++lane)
    unrolled<0, 3>(
        [&](auto axis) { offsets[axis][lane] = bodies[std::min(lane, bodies.size() - 1)].vector[axis]; });
  for (const uint32_t index : sources) {
    const Cell<Real> source = far.cells[index];
    const Vec3<Real> shift = target.offset_from(source);
    const auto moments = far.moments.load(index);
    const auto offset_of = [&](uint32_t lane) {
      return shift + Vec3<Real>{offsets[0][lane], offsets[1][lane], offsets[2][lane]};
    };
    for (uint32_t lane = 0; lane < kLanes; ++lane)
      derivatives.prepare(lane, softened, index, offset_of(lane));
    for (uint32_t lane = 0; lane < kLanes; ++lane) {
      const Vec3<Real> offset = offset_of(lane);
      m2l<1>(typename Far::Source{offset, derivatives.at(lane, softened, offset), source.mass, source.radius},
             moments, Real{0}, [&](auto n, Real value) { sums->term[n][lane] += value; });
    }
  }
}

// The bodies of some neighbouring leaves, about the target's centre.
template <class Real>
struct NearBodies {
  static constexpr uint32_t kRoom = 1024;
  alignas(64) Real x[kRoom + kLanes], y[kRoom + kLanes], z[kRoom + kLanes], mass[kRoom + kLanes];
  alignas(64) Real width2[kRoom + kLanes];  // unless there is one Plummer length
  uint32_t count = 0;

  void add(Vec3<Real> position, Real body_mass, uint32_t slot) {
    x[slot] = position.x;
    y[slot] = position.y;
    z[slot] = position.z;
    mass[slot] = body_mass;
  }
};

template <SofteningCase kCase, bool kWantsPotential, class Real>
HWY_INLINE Quad<Real> field_at(Vec3<Real> target, Real width2, const NearBodies<Real>& from,
                               Real softening2) {
  using Tag = hn::CappedTag<Real, kLanes>;
  const Tag tag;
  auto potential = hn::Zero(tag);
  hn::Vec<Tag> acceleration[3] = {potential, potential, potential};
  for (size_t j = 0; j < from.count; j += hn::Lanes(tag)) {
    const auto dx = hn::Sub(hn::Load(tag, from.x + j), hn::Set(tag, target.x));
    const auto dy = hn::Sub(hn::Load(tag, from.y + j), hn::Set(tag, target.y));
    const auto dz = hn::Sub(hn::Load(tag, from.z + j), hn::Set(tag, target.z));
    const auto pair = lanes::softened_pair<kCase, Tag, lanes::FastRsqrt>(
        dx, dy, dz, hn::Set(tag, softening2), hn::Set(tag, width2), hn::Load(tag, from.width2 + j));
    const auto mass = hn::Load(tag, from.mass + j);
    pair.add_acceleration(acceleration, mass);
    if constexpr (kWantsPotential)
      pair.add_potential(potential, mass, hn::Gt(pair.distance2, hn::Set(tag, kLeastDistance2)));
  }
  return {{hn::ReduceSum(tag, acceleration[0]), hn::ReduceSum(tag, acceleration[1]),
           hn::ReduceSum(tag, acceleration[2])},
          kWantsPotential ? hn::ReduceSum(tag, potential) : 0};
}

template <SofteningCase kCase, class Real>
void p2p_in_case(const NearField<Real>& near, uint32_t leaf) {
  constexpr bool kHasWidths = kCase != SofteningCase::OnePlummerLength;
  const Tree<Real>& tree = near.tree;
  const Cell<Real>& target = tree.cells[leaf];
  Quad<Real> sums[kLeafSize] = {};
  NearBodies<Real> from;
  ListReader list(near.pool, near.heads[leaf]);
  for (Range entry = list.take(1); entry.count > 0;) {
    uint32_t self = kNone;
    for (from.count = 0; entry.count > 0 && from.count + kLeafSize <= from.kRoom; entry = list.take(1)) {
      const Cell<Real> source = tree.cells[near.pool[entry.first]];
      if (source.bodies.first == target.bodies.first) self = from.count;
      const Vec3<Real> shift = source.offset_from(target);
      const Quad<Real>* bodies = tree.bodies + source.bodies.first;
      const uint32_t slot = from.count;
      for (uint32_t k = 0; k < source.bodies.count; ++k)
        from.add(bodies[k].vector + shift, bodies[k].scalar, slot + k);
      if constexpr (kHasWidths)
        std::copy_n(tree.width2 + source.bodies.first, source.bodies.count, from.width2 + slot);
      from.count += source.bodies.count;
    }
    for (uint32_t k = 0; k < kLanes; ++k) from.add({}, 0, from.count + k);
    if constexpr (kHasWidths) std::fill_n(from.width2 + from.count, kLanes, Real{0});
    for (uint32_t k = 0; k < target.bodies.count; ++k) {
      const Quad<Real> body = tree.bodies[target.bodies.first + k];
      const Real width2 = kHasWidths ? tree.width2[target.bodies.first + k] : 0;
      // A body's force on itself is zero anyway, so it is left out only for the potential.
      const bool hides_self = near.potential != nullptr && self != kNone;
      if (hides_self) from.mass[self + k] = 0;
      const Quad<Real> field = near.potential != nullptr
                                   ? field_at<kCase, true>(body.vector, width2, from, tree.softening2)
                                   : field_at<kCase, false>(body.vector, width2, from, tree.softening2);
      if (hides_self) from.mass[self + k] = body.scalar;
      sums[k] = {sums[k].vector + field.vector, sums[k].scalar + field.scalar};
    }
  }
  for (uint32_t k = 0; k < target.bodies.count; ++k) near.finish(target.bodies.first + k, sums[k]);
}

template <class Real>
void p2p_loop(const NearField<Real>& near, uint32_t leaf) {
  with_softening_case(near.tree.softening, [&](auto softened) { p2p_in_case<softened>(near, leaf); });
}

}  // namespace
}  // namespace orrery::tree::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace orrery::tree {

template <class Real, int kOrder, class Softened>
void m2l_in_lanes(const FarSources<Real, kOrder, Softened>& far, const Cell<Real>& target,
                  const uint32_t* sources, uint32_t count, LaneLocals<Real, kOrder>& sums) {
  using Far = FarSources<Real, kOrder, Softened>;
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(m2l_loop<Far>)(far, target, sources, count, &sums);
}

template <class Real, int kOrder, class Softened>
void m2p_in_lanes(const FarSources<Real, kOrder, Softened>& far, const Cell<Real>& target,
                  std::span<const uint32_t> sources, std::span<const Quad<Real>> bodies,
                  LaneLocals<Real, 1>& sums) {
  using Far = FarSources<Real, kOrder, Softened>;
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(m2p_loop<Far>)(far, target, sources, bodies, &sums);
}

template <class Real>
void p2p_in_lanes(const NearField<Real>& near, uint32_t leaf) {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(p2p_loop<Real>)(near, leaf);
}

// For tools/counting_fmm.hpp, which works in single precision.
template <class Softened>
using M2lInLanes = decltype(m2l_in_lanes<float, kExpansionOrder, Softened>);
template <class Softened>
using M2pInLanes = decltype(m2p_in_lanes<float, kExpansionOrder, Softened>);
template M2lInLanes<OneLength<float>> m2l_in_lanes;
template M2lInLanes<OwnWidths<float>> m2l_in_lanes;
template M2pInLanes<OneLength<float>> m2p_in_lanes;
template M2pInLanes<OwnWidths<float>> m2p_in_lanes;
template void p2p_in_lanes(const NearField<float>&, uint32_t);

}  // namespace orrery::tree

namespace orrery {

std::unique_ptr<ForceSolver> make_cpu_fmm_solver(CpuExec& exec, const SolverOptions& options) {
  return tree::make_fmm(exec, options);
}

}  // namespace orrery
#endif
