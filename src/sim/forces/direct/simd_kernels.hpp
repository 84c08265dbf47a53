#pragma once

#include <array>
#include <cstddef>

namespace orrery {

// A block's length is a multiple of this, which every vector's length divides.
inline constexpr size_t kSimdPadding = 16;
inline constexpr size_t kLongestSimdBlock = 1024;

// A run of scaled bodies as columns, aligned for vectors, with the sums that kernels add to.
template <class Real>
struct SimdBlock {
  std::array<const Real*, 4> body;  // x, y, z, mass
  std::array<double*, 4> sum;       // acceleration and potential; the last is null if not wanted
  size_t count;                     // bodies after it, up to the padding, are massless
};

// Adds the pull of `sources` on `targets`. If they are one block, each body leaves itself out.
void simd_pull(const SimdBlock<float>& targets, const SimdBlock<float>& sources, float softening2);
void simd_pull(const SimdBlock<double>& targets, const SimdBlock<double>& sources, double softening2);

// Adds the pulls of two different blocks on each other.
void simd_exchange(const SimdBlock<float>& first, const SimdBlock<float>& second, float softening2);
void simd_exchange(const SimdBlock<double>& first, const SimdBlock<double>& second, double softening2);

}  // namespace orrery
