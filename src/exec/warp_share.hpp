#pragma once

// Lets the threads of a warp pool loops of unequal lengths, in the body of a for_each whose count is a
// multiple of kWarpItems. All of them must make each call. On the CPU a warp is one thread.

#include <cstdint>

#include "core/host_device.hpp"

namespace orrery {

inline constexpr int kWarpItems = 32;

ORRERY_HD inline bool any_in_warp(bool value) {
#ifdef __CUDA_ARCH__
  return __any_sync(~0U, value) != 0;
#else
  return value;
#endif
}

// Some thread calls visit(owner, k) for each k in each thread's range. `owner` counts from the caller's item
// to the one whose range it is.
template <class Visit>
ORRERY_HD void share_in_warp(uint32_t begin, uint32_t end, const Visit& visit) {
#ifdef __CUDA_ARCH__
  const int lane = static_cast<int>(threadIdx.x % kWarpItems);
  // The ranges are laid end to end, and this one stops here.
  uint32_t stop = end - begin;
  for (int gap = 1; gap < kWarpItems; gap *= 2) {
    const uint32_t before = __shfl_up_sync(~0U, stop, gap);
    if (lane >= gap) stop += before;
  }
  const uint32_t total = __shfl_sync(~0U, stop, kWarpItems - 1);
#pragma unroll 1
  for (uint32_t first = 0; first < total; first += kWarpItems) {
    const uint32_t place = first + lane;
    int owner = 0;
    for (int gap = kWarpItems / 2; gap > 0; gap /= 2)
      owner += __shfl_sync(~0U, stop, owner + gap - 1) <= place ? gap : 0;
    const uint32_t k = place + __shfl_sync(~0U, end - stop, owner);
    if (place < total) visit(owner - lane, k);
  }
#else
  for (uint32_t k = begin; k < end; ++k) visit(0, k);
#endif
}

}  // namespace orrery
