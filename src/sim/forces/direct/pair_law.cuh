#pragma once

// Newton's law with Plummer softening, as every CUDA kernel uses it:
//   a = sum of m d / (|d|^2 + softening^2)^(3/2),  where d runs from the target to the source.

#include "exec/cuda_exec.cuh"
#include "sim/forces/scaling.hpp"

namespace orrery {

// One instruction on the special function unit, good to 22 bits.
__device__ inline float inverse_root(float value) {
  asm("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(value));
  return value;
}

// 1 / r^3 is inverse_cube(r^2) times this, a factor that can wait for the end of a sum.
template <class Real>
inline constexpr double kDeferredFactor = std::is_same_v<Real, float> ? 1 : 15.0 / 8;

__device__ inline float inverse_cube(float distance2) {
  const float root = inverse_root(distance2);
  return root * root * root;
}

// From a 20-bit estimate y, with e = 1 - r^2 y^2:
//   1 / r^3 = y^3 (1 + 3/2 e + 15/8 e^2) = 15/8 y^3 ((e + 2/5)^2 + 28/75).
__device__ inline double inverse_cube(double distance2) {
  double y = 0;
  asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(y) : "d"(distance2));
  const double y2 = y * y;
  const double shifted = fma(-distance2, y2, 1.4);
  return y2 * y * fma(shifted, shifted, 28.0 / 75);
}

template <class Real>
struct Pair {
  Vec3<Real> separation;
  Real distance2;
  Real cube;

  __device__ Pair(Vec3<Real> target, Vec3<Real> source, Real softening2) : separation(source - target) {
    const Vec3<Real> d = separation;
    distance2 = fma(d.x, d.x, fma(d.y, d.y, fma(d.z, d.z, softening2)));
    cube = inverse_cube(distance2);
  }
};

// The pull on one body. Where the potential is not wanted, `depth` stays zero and costs nothing.
template <class RealType, bool kWantsPotential>
struct Pull {
  using Real = RealType;
  static constexpr bool kPotential = kWantsPotential;

  Vec3<Real> acceleration{};
  Real depth = 0;  // the sum of mass / distance

  // A sign of -1 gives the reaction on the pair's source.
  __device__ void add(const Pair<Real>& pair, Real mass, bool is_self = false, Real sign = 1) {
    const Real weight = mass * pair.cube;
    for (int axis = 0; axis < 3; ++axis)
      acceleration[axis] = fma(sign * weight, pair.separation[axis], acceleration[axis]);
    if constexpr (kPotential) {
      if (!is_self && pair.distance2 > kLeastSoftening2<Real>) depth = fma(weight, pair.distance2, depth);
    }
  }

  // The acceleration's components, then the depth.
  static constexpr int kParts = kPotential ? 4 : 3;
  __device__ Real& operator[](int part) { return part < 3 ? acceleration[part] : depth; }
};

// A long sum of pulls. In single precision, small terms added straight to a large total would drown. So they
// gather in `recent`, and `settle` moves over only what the total can hold (Kahan's summation).
template <class Pull>
struct PullSum {
  using Real = typename Pull::Real;
  static constexpr int kSettleEvery = 64;

  Pull recent;
  Pull settled;

  __device__ void add(Vec3<Real> target, const ScaledBody<Real>& source, Real softening2, bool is_self) {
    recent.add(Pair<Real>(target, source.position, softening2), source.mass, is_self);
  }

  __device__ void settle() {
    if constexpr (std::is_same_v<Real, float>) {
      for (int part = 0; part < Pull::kParts; ++part) {
        const float total = settled[part] + recent[part];
        recent[part] -= total - settled[part];
        settled[part] = total;
      }
    }
  }

  __device__ Pull total() {
    for (int part = 0; part < Pull::kParts; ++part) recent[part] += settled[part];
    settled = {};
    return recent;
  }
};

// Calls `use` with an empty Pull of the type that the request needs.
template <class Real, class Use>
void with_pull_type(const ForceRequest& request, const Use& use) {
  if (request.potential != nullptr) {
    use(Pull<Real, true>{});
  } else {
    use(Pull<Real, false>{});
  }
}

template <class Real>
__device__ void store_total(const Scaling<Real>& scaling, const ForceRequest& request, size_t i,
                            Vec3d acceleration, double depth) {
  scaling.store(request, i, acceleration * kDeferredFactor<Real>, depth * kDeferredFactor<Real>);
}

// Over each run of `lanes` neighbours, a power of two. All of them get the result.
template <class T>
__device__ T warp_sum(T value, int lanes = kWarpSize) {
  for (int reach = lanes / 2; reach > 0; reach /= 2) value += __shfl_xor_sync(kAllLanes, value, reach);
  return value;
}

}  // namespace orrery
