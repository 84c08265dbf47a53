#pragma once

// The sums of accelerations and potentials that the all-pairs kernels keep in registers. The kernels work in
// units in which G is 1, so a mass is its GM.

#include "exec/cuda_exec.cuh"
#include "sim/forces/pair_law.hpp"
#include "sim/forces/scaling.hpp"

namespace orrery {

template <class Real>
using KernelPair = Pair<Real, FastCube>;

// Every sum is multiplied by this when it is stored.
template <class Real>
inline constexpr double kDeferredFactor = KernelPair<Real>::kDeferredFactor;

// Gravity at one body. A potential that is not wanted stays zero and costs nothing.
template <class RealType, bool kWantsPotential>
struct KernelField {
  using Real = RealType;
  static constexpr bool kPotential = kWantsPotential;

  Vec3<Real> acceleration{};
  Real potential = 0;

  // A sign of -1 gives the reaction on the pair's source.
  template <class AnyPair>
  __device__ void add(const AnyPair& pair, Real mass, bool is_self = false, Real sign = 1) {
    if constexpr (AnyPair::kDeferredFactor != kDeferredFactor<Real>)
      mass *= AnyPair::kDeferredFactor / kDeferredFactor<Real>;
    pair.add_acceleration(acceleration, mass, sign);
    if constexpr (kPotential) {
      if (!is_self && pair.distance2 > kLeastSoftening2<Real>) pair.add_potential(potential, mass);
    }
  }

  // The acceleration's components, then the potential.
  static constexpr int kParts = kPotential ? 4 : 3;
  __device__ Real& operator[](int part) { return part < 3 ? acceleration[part] : potential; }
};

// A long sum of fields. In single precision, small terms added straight to a large total would round away. So
// they gather in `recent`, and `settle` moves over only what the total can hold (Kahan's summation).
template <class Field>
struct FieldSum {
  using Real = typename Field::Real;
  static constexpr int kSettleEvery = 64;

  Field recent;
  Field settled;

  __device__ void add(Vec3<Real> target, const ScaledBody<Real>& source, Real softening2, bool is_self) {
    recent.add(KernelPair<Real>(target, source.position, softening2), source.mass, is_self);
  }

  __device__ void settle() {
    if constexpr (std::is_same_v<Real, float>) {
      for (int part = 0; part < Field::kParts; ++part) {
        const float total = settled[part] + recent[part];
        recent[part] -= total - settled[part];
        settled[part] = total;
      }
    }
  }

  __device__ Field total() {
    for (int part = 0; part < Field::kParts; ++part) recent[part] += settled[part];
    settled = {};
    return recent;
  }
};

// Calls `use` with an empty KernelField of the type that the request needs.
template <class Real, class Use>
void with_field_type(const ForceRequest& request, const Use& use) {
  if (request.potential != nullptr) {
    use(KernelField<Real, true>{});
  } else {
    use(KernelField<Real, false>{});
  }
}

// What for_each_pair takes as its `softening2`.
template <SofteningCase kCase, class Real>
__device__ Real shared_softening2(const Scaling<Real>& scaling) {
  return kCase == SofteningCase::OnePlummerLength ? scaling.softening2 : Real{kLeastSoftening2<Real>};
}

template <class Real>
__device__ void store_total(const Scaling<Real>& scaling, const ForceRequest& request, size_t i,
                            Vec3d acceleration, double potential) {
  scaling.store(request, i, acceleration * kDeferredFactor<Real>, -potential * kDeferredFactor<Real>);
}

// Over each run of `lanes` neighbours, a power of two. All of them get the result.
template <class T>
__device__ T warp_sum(T value, int lanes = kWarpSize) {
  for (int reach = lanes / 2; reach > 0; reach /= 2) value += __shfl_xor_sync(kAllLanes, value, reach);
  return value;
}

}  // namespace orrery
