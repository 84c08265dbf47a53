#pragma once

#include "exec/cuda_exec.cuh"
#include "sim/forces/pair_law.hpp"

namespace orrery {

// Calls use(k, pair) for the pair of one source with each of a thread's targets. All lanes of a warp call
// this together, so that they can skip the spline when none of their pairs is within it.
//
// `softening2` is the one Plummer length's square, or else the least of any width. A body has a `position`,
// and in the second case a `width2`.
template <SofteningCase kCase, template <class> class Divider, int kCount, class Body, class Real, class Use>
__device__ __forceinline__ void for_each_pair(const Body* targets, const Body& source, Real softening2,
                                              const Use& use) {
  if constexpr (kCase == SofteningCase::Spline) {
    const auto unsoftened = [&](int k) {
      return Pair<Real, FastRsqrt>(targets[k].position, source.position, softening2);
    };
    Real nearest2 = unsoftened(0).distance2;
    Real widest2 = targets[0].width2;
#pragma unroll
    for (int k = 1; k < kCount; ++k) {
      nearest2 = fmin(nearest2, unsoftened(k).distance2);
      widest2 = fmax(widest2, targets[k].width2);
    }
    if (__any_sync(kAllLanes, nearest2 < fmax(widest2, source.width2))) {
#pragma unroll
      for (int k = 0; k < kCount; ++k)
        use(k, Pair<Real, Spline>(unsoftened(k), fmax(targets[k].width2, source.width2)));
      return;
    }
  }
#pragma unroll
  for (int k = 0; k < kCount; ++k) {
    if constexpr (kCase == SofteningCase::Plummer) softening2 = fmax(targets[k].width2, source.width2);
    use(k, Pair<Real, Divider>(targets[k].position, source.position, softening2));
  }
}

}  // namespace orrery
