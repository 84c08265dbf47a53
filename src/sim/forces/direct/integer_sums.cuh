#pragma once

// Sums that many warps add to at once, with the same bits on every run. Floating-point atomics round
// differently in every order; integer ones do not round at all. No one scale suits both a distant outlier and
// a close pair, so each body has a few bins, each 2^20 coarser than the last, and a term goes to the finest
// that holds it. There it has 25 to 44 bits, which leaves room for 2^19 terms.

#include "core/error.hpp"
#include "sim/forces/direct/field_sum.cuh"

namespace orrery {

struct IntegerSums {
  static constexpr int kBins = 8;
  static constexpr int kBinBits = 20;
  static constexpr int kTermBits = 44;
  static constexpr int kFinestUnit = -104;  // as a power of two
  static constexpr size_t kMostBodies = size_t{1} << 26;

  unsigned long long* words;  // [part][bin][body]
  unsigned stride;

  template <class Field>
  __device__ void add(unsigned body, Field field) const {
    const auto a = field.acceleration;
    const int bin = bin_for(static_cast<float>(fmax(fabs(a.x), fmax(fabs(a.y), fabs(a.z)))));
    for (int axis = 0; axis < 3; ++axis) add_term(body, axis, bin, a[axis]);
    if constexpr (Field::kPotential) add(body, 3, field.potential);
  }

  template <class Real>
  __device__ void add(unsigned body, int part, Real term) const {
    add_term(body, part, bin_for(fabsf(static_cast<float>(term))), term);
  }

  // Reads a sum and leaves it zero.
  __device__ double take(unsigned body, int part) const {
    long long counts[kBins];
    for (int bin = 0; bin < kBins; ++bin) counts[bin] = static_cast<long long>(*word(body, part, bin));
    double total = 0;
    for (int bin = 0; bin < kBins; ++bin) {
      if (counts[bin] == 0) continue;
      total += static_cast<double>(counts[bin]) / units_in_one(bin);
      *word(body, part, bin) = 0;
    }
    return total;
  }

 private:
  __device__ unsigned long long* word(unsigned body, int part, int bin) const {
    return words + (static_cast<unsigned>(part * kBins + bin) * stride + body);
  }

  __device__ static int bin_for(float magnitude) {
    const int bits = (__float_as_int(magnitude) >> 23) - 126 - kFinestUnit;
    return min(static_cast<unsigned>(max(bits - kTermBits + kBinBits - 1, 0)) / kBinBits, kBins - 1);
  }

  __device__ static float units_in_one(int bin) {
    return __int_as_float((127 - kFinestUnit - bin * kBinBits) << 23);
  }

  __device__ void add_term(unsigned body, int part, int bin, float term) const {
    atomicAdd(word(body, part, bin),
              static_cast<unsigned long long>(__float2ll_rn(term * units_in_one(bin))));
  }

  // A double has more bits than its bin keeps. The remainder goes to the bin that is two steps finer.
  __device__ void add_term(unsigned body, int part, int bin, double term) const {
    const double units = term * units_in_one(bin);
    const double whole = rint(units);
    atomicAdd(word(body, part, bin), static_cast<unsigned long long>(__double2ll_rn(whole)));
    if (bin < 2) return;
    constexpr auto kFiner = static_cast<double>(1LL << 2 * kBinBits);
    atomicAdd(word(body, part, bin - 2),
              static_cast<unsigned long long>(__double2ll_rn((units - whole) * kFiner)));
  }
};

// Thread (i, part) turns one sum into its result. `order` gives the body behind each sum, if they were
// sorted. It takes no whole request: each further line of the constant cache would cost a wait.
template <class Real>
__global__ void finish_sums_kernel(IntegerSums sums, const Scaling<Real>* scaling, const unsigned* order,
                                   Vec3d* acceleration, unsigned count, double* potential) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= sums.stride) return;
  const int part = static_cast<int>(blockIdx.y);
  const unsigned body = order != nullptr ? order[i] : i;
  const double total = sums.take(i, part) * kDeferredFactor<Real>;
  if (body >= count) return;
  if (part < 3) {
    (&acceleration[body].x)[part] = total * scaling->acceleration_unit;
  } else {
    potential[body] = total * scaling->potential_unit;
  }
}

// The memory behind IntegerSums. Finishing leaves it zero, so it is cleared only when it is new or an
// evaluation was cancelled.
class IntegerSumStore {
 public:
  IntegerSums begin(CudaExec& exec, unsigned count, const ForceRequest& request) {
    if (count > IntegerSums::kMostBodies)
      throw Error("the all-pairs solvers take at most 67,108,864 bodies; use fmm");
    const size_t words = size_t{count} * IntegerSums::kBins * parts(request);
    if (words > words_.size() || in_use_) {
      words_.resize(std::max(words, words_.size()));
      exec.zero(words_.data(), words_.size());
    }
    in_use_ = true;
    return {words_.data(), count};
  }

  template <class Real>
  void finish(CudaExec& exec, IntegerSums sums, const Scaling<Real>* scaling, const unsigned* order,
              const ForceRequest& request) {
    constexpr unsigned kThreads = 128;
    exec.launch(finish_sums_kernel<Real>, dim3(divide_up(sums.stride, kThreads), parts(request)), kThreads, 0,
                sums, scaling, order, request.acceleration, static_cast<unsigned>(request.sources.count),
                request.potential);
    in_use_ = false;
  }

 private:
  static unsigned parts(const ForceRequest& request) { return request.potential != nullptr ? 4 : 3; }

  Buffer<unsigned long long, CudaExec> words_;
  bool in_use_ = false;
};

}  // namespace orrery
