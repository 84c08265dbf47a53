// The innermost loops of the CPU solver. Highway compiles this file once for each instruction set, and picks
// one at run time.

#include "sim/forces/direct/simd_blocks.hpp"

#include <algorithm>

#include "exec/vector_targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/forces/direct/simd_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "sim/forces/pair_law_lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace orrery::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// A single-precision sum moves into a double after this many terms, before it is so large that small terms
// round away.
constexpr size_t kLongestChain = 64;

template <class Real, SofteningCase kCase>
struct Lanes {
  using Tag = hn::CappedTag<Real, kSimdPadding>;
  using Vector = hn::Vec<Tag>;
  static constexpr size_t kLanes = hn::MaxLanes(Tag());
  static constexpr bool kIsOneLength = kCase == SofteningCase::OnePlummerLength;
  // A body is x, y, z, its mass, and perhaps its squared width.
  static constexpr int kColumns = kIsOneLength ? 4 : 5;
  using Body = Vector[kColumns];

  static HWY_INLINE auto pair(const Body& target, const Body& source, Real softening2) {
    return lanes::softened_pair<kCase, Tag, lanes::FastCube>(
        hn::Sub(source[0], target[0]), hn::Sub(source[1], target[1]), hn::Sub(source[2], target[2]),
        hn::Set(Tag(), kIsOneLength ? softening2 : kLeastSoftening2<Real>), target[kColumns - 1],
        source[kColumns - 1]);
  }
  static constexpr double kDeferredFactor = kCase == SofteningCase::Spline
                                                ? lanes::Spline<Tag>::kDeferredFactor
                                                : lanes::FastCube<Tag>::kDeferredFactor;

  static HWY_INLINE void add_to(double* HWY_RESTRICT sums, const Real* HWY_RESTRICT terms, size_t count) {
    for (size_t i = 0; i < count; ++i) sums[i] += kDeferredFactor * terms[i];
  }
};

// Targets lie across the lanes, and each source is broadcast to them.
template <class Real, SofteningCase kCase, int kSums>
void one_way(const SimdBlock<Real>& targets, const SimdBlock<Real>& sources, Real softening2) {
  using L = Lanes<Real, kCase>;
  using Vector = typename L::Vector;
  const typename L::Tag tag;
  const bool same_bodies = targets.body[0] == sources.body[0];
  for (size_t i = 0; i < targets.count; i += L::kLanes) {
    typename L::Body target;
    for (int c = 0; c < L::kColumns; ++c) target[c] = hn::Load(tag, targets.body[c] + i);
    const Vector self = same_bodies ? hn::Iota(tag, static_cast<Real>(i)) : hn::Set(tag, -1);
    for (size_t first = 0; first < sources.count; first += kLongestChain) {
      Vector sum[kSums];
      for (Vector& component : sum) component = hn::Zero(tag);
      for (size_t j = first; j < std::min(sources.count, first + kLongestChain); ++j) {
        typename L::Body source;
        for (int c = 0; c < L::kColumns; ++c) source[c] = hn::Set(tag, sources.body[c][j]);
        const auto pair = L::pair(target, source, softening2);
        pair.add_acceleration(sum, source[3]);
        if constexpr (kSums == 4) {
          const auto counts = hn::And(hn::Ne(self, hn::Set(tag, static_cast<Real>(j))),
                                      hn::Gt(pair.distance2, hn::Set(tag, kLeastSoftening2<Real>)));
          pair.add_potential(sum[3], source[3], counts);
        }
      }
      for (int c = 0; c < kSums; ++c) {
        HWY_ALIGN Real terms[L::kLanes];
        hn::Store(sum[c], tag, terms);
        L::add_to(targets.sum[c] + i, terms, L::kLanes);
      }
    }
  }
}

// A few bodies of the first block, from `i` on, meet all of the second, which lies across the lanes.
template <class Real, SofteningCase kCase, int kSums, int kRows>
HWY_INLINE void exchange_rows(const SimdBlock<Real>& first, size_t i, const SimdBlock<Real>& second,
                              Real softening2, Real (&reactions)[kSums][kLongestSimdBlock + kSimdPadding]) {
  using L = Lanes<Real, kCase>;
  using Vector = typename L::Vector;
  const typename L::Tag tag;
  const auto columns = second.body;
  const size_t count = second.count;
  Real rows[kRows][L::kColumns];
  Vector sum[kRows][kSums];
  for (int row = 0; row < kRows; ++row) {
    for (int c = 0; c < L::kColumns; ++c) rows[row][c] = first.body[c][i + row];
    for (Vector& component : sum[row]) component = hn::Zero(tag);
  }
  for (size_t j = 0; j < count; j += L::kLanes) {
    typename L::Body other;
    Vector reaction[kSums];
    for (int c = 0; c < L::kColumns; ++c) other[c] = hn::Load(tag, columns[c] + j);
    for (int c = 0; c < kSums; ++c) reaction[c] = hn::Load(tag, reactions[c] + j);
    HWY_UNROLL(4)
    for (int row = 0; row < kRows; ++row) {
      typename L::Body own;
      for (int c = 0; c < L::kColumns; ++c) own[c] = hn::Set(tag, rows[row][c]);
      const auto pair = L::pair(own, other, softening2);
      pair.add_acceleration(sum[row], other[3]);
      pair.add_reaction(reaction, own[3]);
      if constexpr (kSums == 4) {
        pair.add_potential(sum[row][3], other[3]);
        pair.add_potential(reaction[3], own[3]);
      }
    }
    for (int c = 0; c < kSums; ++c) hn::Store(reaction[c], tag, reactions[c] + j);
  }
  for (int row = 0; row < kRows; ++row) {
    for (int c = 0; c < kSums; ++c)
      first.sum[c][i + row] += L::kDeferredFactor * hn::ReduceSum(tag, sum[row][c]);
  }
}

template <class Real, SofteningCase kCase, int kSums>
void exchange(const SimdBlock<Real>& first, const SimdBlock<Real>& second, Real softening2) {
  constexpr int kRows = HWY_REGISTERS >= 32 ? 4 : 2;
  constexpr size_t kChain = std::is_same_v<Real, float> ? kLongestChain : kLongestSimdBlock;
  HWY_ALIGN Real reactions[kSums][kLongestSimdBlock + kSimdPadding];
  for (size_t begin = 0; begin < first.count; begin += kChain) {
    for (auto& column : reactions) std::fill_n(column, second.count + kSimdPadding, Real{0});
    for (size_t i = begin; i < std::min(first.count, begin + kChain); i += kRows) {
      exchange_rows<Real, kCase, kSums, kRows>(first, i, second, softening2, reactions);
    }
    for (int c = 0; c < kSums; ++c) Lanes<Real, kCase>::add_to(second.sum[c], reactions[c], second.count);
  }
}

template <class Real>
void choose_loops(const ForceRequest& request, SimdLoops<Real>& loops) {
  with_softening_case(request.source_softening(), [&](auto softened) {
    if (request.potential != nullptr) {
      loops = {one_way<Real, softened, 4>, exchange<Real, softened, 4>};
    } else {
      loops = {one_way<Real, softened, 3>, exchange<Real, softened, 3>};
    }
  });
}

}  // namespace
}  // namespace orrery::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace orrery {

template <class Real>
SimdLoops<Real> simd_loops(const ForceRequest& request) {
  SimdLoops<Real> loops{};
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(choose_loops<Real>)(request, loops);
  return loops;
}

template SimdLoops<float> simd_loops(const ForceRequest&);
template SimdLoops<double> simd_loops(const ForceRequest&);

}  // namespace orrery
#endif
