#pragma once

// A warp as a team, in a block of its own. cpu_fmm.hpp has the team of one that runs the same code on a
// CPU.

#include "exec/cuda_exec.cuh"
#include "sim/forces/fmm/walk.hpp"

namespace orrery::tree {

struct Warp {
  static constexpr int kSize = kWarpSize;

  __device__ static uint32_t lane() { return threadIdx.x; }
  __device__ static void synchronize() { __syncwarp(); }
  __device__ static bool any(bool condition) { return __any_sync(kAllLanes, condition) != 0; }

  // Calls use(k, own) for each k below count. While count is at most 32, `own` numbers a lane's own items.
  template <class Use>
  __device__ static void share(uint32_t count, const Use& use) {
#pragma unroll 1
    for (uint32_t k = lane(); k < count; k += kSize) use(k, 0);
  }

  template <class T>
  __device__ static T from_first_lane(T value) {
    return __shfl_sync(kAllLanes, value, 0);
  }
  __device__ static Vec3d from_first_lane(Vec3d v) {
    return {from_first_lane(v.x), from_first_lane(v.y), from_first_lane(v.z)};
  }

  template <class Real>
  __device__ static Real sum(Real value) {
    for (int apart = kSize / 2; apart > 0; apart /= 2) value += __shfl_xor_sync(kAllLanes, value, apart);
    return value;
  }

  template <class Real>
  __device__ static Real largest(Real value) {
    for (int apart = kSize / 2; apart > 0; apart /= 2)
      value = fmax(value, __shfl_xor_sync(kAllLanes, value, apart));
    return value;
  }

  // Sums many values over the lanes for about one shuffle each: in every round a lane hands half of its
  // values to its partner, and gathers the other half. Some lane then calls use(k, total).
  template <int kApart = 1, class Real, int kCount, class Use>
  __device__ static void sum_each(const Real (&values)[kCount], const Use& use, int all = kCount) {
    if constexpr (kApart == kSize) {
      unrolled<0, kCount>([&](auto k) {
        const int index = static_cast<int>(k * kSize + lane());
        if (index < all) use(index, values[k]);
      });
    } else {
      const bool keeps_odd = (lane() & kApart) != 0;
      Real kept[(kCount + 1) / 2];
      unrolled<0, (kCount + 1) / 2>([&](auto k) {
        const Real even = values[2 * k];
        const Real odd = values[kConstant<(2 * k + 1 < kCount ? 2 * k + 1 : 2 * k)>];
        kept[k] = (keeps_odd ? odd : even) + __shfl_xor_sync(kAllLanes, keeps_odd ? even : odd, kApart);
      });
      sum_each<2 * kApart>(kept, use, all);
    }
  }

  template <class T>
  __device__ static void append_if(bool wanted, T* queue, uint32_t& size, T value) {
    const uint32_t voters = __ballot_sync(kAllLanes, wanted);
    if (wanted) queue[size + __popc(voters & ((1U << lane()) - 1))] = value;
    size += __popc(voters);
  }

  // Multipole to particle: calls use(body, field) for each body of the target, with the field of these cells.
  template <class Far, class Real, class Use>
  __device__ static void m2p(const Far& far, const Cell<Real>& target, const Quad<Real>* bodies,
                             const uint32_t* sources, uint32_t count, const Use& use) {
    if (lane() >= target.bodies.count) return;
    const Vec3<Real> offset = bodies[target.bodies.first + lane()].vector;
    Series<Real, 1> sum{};
    for (uint32_t s = 0; s < count; ++s) {
      m2l<1>(far.m2l_source(sources[s], target, offset), far.moments.load(sources[s]), Real{0},
             [&](auto n, Real value) { sum.term[n] += value; });
    }
    use(target.bodies.first + lane(), sum);
  }

  // Each lane takes one source at a time into a local expansion of its own, in registers.
  template <class Real, int kOrder>
  class M2lSum {
   public:
    __device__ explicit M2lSum(const Series<Real, kOrder>& start) {
      unrolled<0, terms_up_to(kOrder)>([&](auto n) { own_.term[n] = lane() == 0 ? start.term[n] : 0; });
    }

    template <class Far>
    __device__ void add(const Far& far, const Cell<Real>& target, const uint32_t* sources, uint32_t count) {
      if (lane() >= count) return;
      const uint32_t source = sources[lane()];
      m2l<kOrder>(far.m2l_source(source, target), far.moments.load(source), target.radius,
                  [&](auto n, Real value) { own_.term[n] += value; });
    }

    __device__ void write(Series<Real, kOrder>& local) const {
      sum_each(own_.term, [&](int n, Real total) { local.term[n] = total; });
    }

   private:
    Series<Real, kOrder> own_;
  };
};

}  // namespace orrery::tree
