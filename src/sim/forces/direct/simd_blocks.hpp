#pragma once

// The bodies as the `simd` solver lays them out, and the two loops in which blocks of them meet.

#include <algorithm>
#include <array>

#include "exec/cpu_exec.hpp"
#include "sim/forces/scaling.hpp"

namespace orrery {

// A block's length is a multiple of this, which every vector's length divides.
inline constexpr size_t kSimdPadding = 16;
inline constexpr size_t kLongestSimdBlock = 1024;

// A run of scaled bodies as columns, aligned for vectors, with the sums that kernels add to.
template <class Real>
struct SimdBlock {
  std::array<const Real*, 4> body;  // x, y, z, mass
  std::array<double*, 4> sum;       // acceleration and potential; the last is null if not wanted
  size_t count;                     // massless bodies follow, up to a multiple of kSimdPadding
};

// Scaled bodies and their sums, as columns.
template <class Real>
class Columns {
 public:
  template <class BodyAt>
  void fill(CpuExec& exec, size_t count, bool with_potential, const BodyAt& body_at) {
    count_ = count;
    with_potential_ = with_potential;
    // The extra padding keeps the columns from sharing cache sets.
    stride_ = round_up(count, kSimdPadding) + kSimdPadding;
    Real* body = bodies_.resize(4 * stride_);
    double* sum = sums_.resize(4 * stride_);
    exec.for_each(stride_ - kSimdPadding, [&](size_t i) {
      const ScaledBody<Real> scaled = i < count ? body_at(i) : ScaledBody<Real>{{kAside, kAside, kAside}, 0};
      for (int c = 0; c < 3; ++c) body[c * stride_ + i] = scaled.position[c];
      body[3 * stride_ + i] = scaled.mass;
      for (int c = 0; c < 4; ++c) sum[c * stride_ + i] = 0;
    });
  }

  size_t size() const { return count_; }

  SimdBlock<Real> block(size_t index, size_t length) const {
    const Real* body = bodies_.data() + index * length;
    double* sum = sums_.data() + index * length;
    return {{body, body + stride_, body + 2 * stride_, body + 3 * stride_},
            {sum, sum + stride_, sum + 2 * stride_, with_potential_ ? sum + 3 * stride_ : nullptr},
            std::min(length, count_ - index * length)};
  }

  void store(CpuExec& exec, const Scaling<Real>& scaling, const ForceRequest& request) const {
    const double* sum = sums_.data();
    exec.for_each(count_, [&](size_t i) {
      scaling.store(request, i, {sum[i], sum[stride_ + i], sum[2 * stride_ + i]}, -sum[3 * stride_ + i]);
    });
  }

 private:
  static constexpr Real kAside = 1024;  // where the massless padding sits

  Buffer<Real, CpuExec> bodies_;
  Buffer<double, CpuExec> sums_;
  size_t count_ = 0;
  size_t stride_ = 0;
  bool with_potential_ = false;
};

// Adds the gravity of `sources` to the sums of `targets`. If they are one block, each body leaves itself out.
void simd_one_way(const SimdBlock<float>& targets, const SimdBlock<float>& sources, float softening2);
void simd_one_way(const SimdBlock<double>& targets, const SimdBlock<double>& sources, double softening2);

// Adds the gravity of each of two different blocks to the other's sums.
void simd_exchange(const SimdBlock<float>& first, const SimdBlock<float>& second, float softening2);
void simd_exchange(const SimdBlock<double>& first, const SimdBlock<double>& second, double softening2);

}  // namespace orrery
