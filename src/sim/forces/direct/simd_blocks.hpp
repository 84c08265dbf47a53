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
  std::array<const Real*, 5> body;  // x, y, z, mass, and the squared width unless there is one Plummer length
  std::array<double*, 4> sum;       // acceleration and potential; the last is null if not wanted
  size_t count;                     // massless bodies follow, up to a multiple of kSimdPadding
};

// Scaled bodies and their sums, as columns.
template <class Real>
class Columns {
 public:
  // `body_at` gives a ScaledBody or a SoftenedBody. Each body gets `sets` sums, for as many tasks to add to.
  template <class BodyAt>
  void fill(CpuExec& exec, size_t count, size_t sets, bool with_potential, const BodyAt& body_at) {
    using Body = decltype(body_at(0));
    constexpr bool kHasWidth = std::is_same_v<Body, SoftenedBody<Real>>;
    count_ = count;
    sets_ = sets;
    with_potential_ = with_potential;
    // The extra padding keeps the columns from sharing cache sets.
    stride_ = round_up(count, kSimdPadding) + kSimdPadding;
    Real* body = bodies_.resize(5 * stride_);
    double* sum = sums_.resize(4 * std::max<size_t>(sets, 1) * stride_);
    exec.for_each(stride_ - kSimdPadding, [&](size_t i) {
      Body scaled = body_at(std::min(i, count - 1));
      if (i >= count) static_cast<ScaledBody<Real>&>(scaled) = {{kAside, kAside, kAside}, 0};
      for (int c = 0; c < 3; ++c) body[c * stride_ + i] = scaled.position[c];
      body[3 * stride_ + i] = scaled.mass;
      if constexpr (kHasWidth) body[4 * stride_ + i] = scaled.width2;
      for (size_t c = 0; c < 4 * sets; ++c) sum[c * stride_ + i] = 0;
    });
  }

  size_t size() const { return count_; }

  SimdBlock<Real> block(size_t index, size_t length, size_t set = 0) const {
    const Real* body = bodies_.data() + index * length;
    double* sum = sums_.data() + 4 * set * stride_ + index * length;
    return {{body, body + stride_, body + 2 * stride_, body + 3 * stride_, body + 4 * stride_},
            {sum, sum + stride_, sum + 2 * stride_, with_potential_ ? sum + 3 * stride_ : nullptr},
            std::min(length, count_ - index * length)};
  }

  void store(CpuExec& exec, const Scaling<Real>& scaling, const ForceRequest& request) const {
    exec.for_each(count_, [&](size_t i) {
      Vec3d acceleration{};
      double potential = 0;
      for (size_t set = 0; set < sets_; ++set) {
        const double* sum = sums_.data() + 4 * set * stride_ + i;
        acceleration += {sum[0], sum[stride_], sum[2 * stride_]};
        potential += sum[3 * stride_];
      }
      scaling.store(request, i, acceleration, -potential);
    });
  }

 private:
  static constexpr Real kAside = 1024;  // where the massless padding sits

  Buffer<Real, CpuExec> bodies_;
  Buffer<double, CpuExec> sums_;
  size_t count_ = 0;
  size_t sets_ = 0;
  size_t stride_ = 0;
  bool with_potential_ = false;
};

// The two loops, for this processor and one kind of request.
template <class Real>
struct SimdLoops {
  using Loop = void(const SimdBlock<Real>& first, const SimdBlock<Real>& second, Real softening2);
  // Adds the gravity of the second block to the sums of the first. If they are one, each body leaves itself
  // out.
  Loop* one_way;
  // Adds the gravity of each of two different blocks to the other's sums.
  Loop* exchange;
};

template <class Real>
SimdLoops<Real> simd_loops(const ForceRequest& request);

}  // namespace orrery
