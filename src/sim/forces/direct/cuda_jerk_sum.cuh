#pragma once

// Acceleration and jerk for a list of targets whose length only the GPU knows: one body, or all of them.
//
// The grid is fixed, and the kernel cuts the work to fit it. An item of work is 32 targets, one in each lane,
// against a slice of the sources; the fewer the targets, the more slices. A block's warps share the slice,
// each staging its own tiles in shared memory. A second kernel adds the slices in a fixed order.
// Long lists are limited by arithmetic, at about 34 instructions a pair, and short ones by the two launches.

#include "exec/cuda_exec.cuh"
#include "sim/forces/direct/jerk_sum.hpp"
#include "sim/forces/pair_law.hpp"

namespace orrery {
namespace jerk {

inline constexpr unsigned kWarps = 8;
inline constexpr unsigned kThreads = kWarps * kWarpSize;
inline constexpr unsigned kBlocksPerMultiprocessor = 4;
inline constexpr unsigned kMostWaves = 16;

template <class Real>
struct Mover;

// A position is the sum of two floats, so the separation of a close pair keeps all its digits.
template <>
struct alignas(16) Mover<float> {
  // Stands in for zero softening: with it, a body's force on itself is zero times a finite number.
  static constexpr double kLeastDistance2 = 1e-24;

  Vec3f high;
  float mass;
  Vec3f low;
  Vec3f velocity;
  float width2;  // unless there is one Plummer length

  ORRERY_HD static Mover from(double mass, Vec3d position, Vec3d velocity, double width2) {
    const Vec3f high = position.as<float>();
    return {high, static_cast<float>(mass), (position - high.as<double>()).as<float>(), velocity.as<float>(),
            static_cast<float>(std::fmax(width2, kLeastDistance2))};
  }
  __device__ Vec3f to(const Mover& other) const { return (other.high - high) + (other.low - low); }
};

template <>
struct alignas(16) Mover<double> {
  static constexpr double kLeastDistance2 = 1e-180;

  Vec3d position;
  double mass;
  Vec3d velocity;
  double width2;

  ORRERY_HD static Mover from(double mass, Vec3d position, Vec3d velocity, double width2) {
    return {position, mass, velocity, std::fmax(width2, kLeastDistance2)};
  }
  __device__ Vec3d to(const Mover& other) const { return other.position - position; }
};

// How many slices the sources are cut into, so that the items fill the grid a whole number of times.
__device__ inline unsigned slice_count(const TargetList& targets, unsigned sources, unsigned blocks) {
  // From the whole list, since a target may fall in any part of it.
  const unsigned groups = divide_up(min(*targets.length, targets.most), unsigned{kWarpSize});
  const unsigned waves = min(groups / 16 + 1, kMostWaves);
  return max(min(waves * blocks / groups, sources / kThreads), 1U);
}

template <class Real, SofteningCase kCase>
__global__ void __launch_bounds__(kThreads, sizeof(Real) == 4 ? kBlocksPerMultiprocessor : 2)
    sum_slices(const Mover<Real>* __restrict__ movers, unsigned sources, TargetList targets, Real softening2,
               Derivatives* __restrict__ partial) {
  __shared__ Mover<Real> tile[kWarps][kWarpSize];
  __shared__ Real warp_sum[kWarps][6][kWarpSize];
  const unsigned count = targets.count();
  if (count == 0) return;
  const unsigned lane = threadIdx.x % kWarpSize;
  const unsigned warp = threadIdx.x / kWarpSize;
  const unsigned slices = slice_count(targets, sources, gridDim.x);
  const unsigned tiles = divide_up(sources, unsigned{kWarpSize});

  for (unsigned item = blockIdx.x; item < divide_up(count, unsigned{kWarpSize}) * slices; item += gridDim.x) {
    const unsigned slice = item % slices;
    const unsigned k = item / slices * kWarpSize + lane;
    const Mover<Real> target = movers[targets.slot[targets.first + min(k, count - 1)]];
    const auto end = static_cast<unsigned>(uint64_t{tiles} * (slice + 1) / slices);
    Vec3<Real> acceleration{};
    Vec3<Real> jerk{};
    for (auto t = static_cast<unsigned>(uint64_t{tiles} * slice / slices) + warp; t < end; t += kWarps) {
      const unsigned j = t * kWarpSize + lane;
      __syncwarp();
      tile[warp][lane] = movers[min(j, sources - 1)];
      if (j >= sources) tile[warp][lane].mass = 0;
      __syncwarp();
      // A sum of its own for each tile keeps the rounding of a long slice small.
      Vec3<Real> tile_acceleration{};
      Vec3<Real> tile_jerk{};
#pragma unroll 8
      for (int s = 0; s < kWarpSize; ++s) {
        const Mover<Real> source = tile[warp][s];
        const auto add = [&](const auto& pair) {
          tile_acceleration += pair.acceleration(source.mass);
          tile_jerk += pair.jerk(source.mass, source.velocity - target.velocity);
        };
        const Real width2 = fmax(target.width2, source.width2);
        const Pair<Real, FastRsqrt> pair(target.to(source),
                                         kCase == SofteningCase::Plummer ? width2 : softening2);
        if (kCase == SofteningCase::Spline && pair.distance2 < width2) {
          add(Pair<Real, Spline>(pair, width2));
        } else {
          add(pair);
        }
      }
      acceleration += tile_acceleration;
      jerk += tile_jerk;
    }

    __syncthreads();
#pragma unroll
    for (int axis = 0; axis < 3; ++axis) {
      warp_sum[warp][axis][lane] = acceleration[axis];
      warp_sum[warp][3 + axis][lane] = jerk[axis];
    }
    __syncthreads();
    if (warp < 6 && k < count) {
      double total = 0;
      for (unsigned w = 0; w < kWarps; ++w) total += warp_sum[w][warp][lane];
      reinterpret_cast<double*>(partial + size_t{k} * slices + slice)[warp] = total;
    }
  }
}

// Powers of two that bring the system near to unit size, where single precision has its range.
struct Scales {
  double per_mass;
  double per_length;
  double per_speed;
  double acceleration;
  double jerk;
};

// Several lanes share a target's slices where there are many.
template <class Finish>
__global__ void __launch_bounds__(kThreads)
    add_slices(const Derivatives* __restrict__ partial, unsigned sources, TargetList targets, Scales scales,
               const __grid_constant__ Finish finish) {
  const unsigned count = targets.count();
  if (count == 0) return;
  const unsigned slices = slice_count(targets, sources, gridDim.x);
  const unsigned lanes = min(1U << (31 - __clz(static_cast<int>(slices / 4 | 1))), unsigned{kWarpSize});
  const unsigned lane = threadIdx.x % lanes;
  for (unsigned thread = blockIdx.x * kThreads + threadIdx.x; thread < round_up(count * lanes, kWarpSize);
       thread += gridDim.x * kThreads) {
    const unsigned k = thread / lanes;
    Derivatives total;
    if (k < count) {
      for (unsigned slice = lane; slice < slices; slice += lanes)
        total += partial[size_t{k} * slices + slice];
    }
    for (unsigned gap = lanes / 2; gap > 0; gap /= 2) {
#pragma unroll
      for (int axis = 0; axis < 3; ++axis) {
        total.acceleration[axis] += __shfl_down_sync(kAllLanes, total.acceleration[axis], gap);
        total.jerk[axis] += __shfl_down_sync(kAllLanes, total.jerk[axis], gap);
      }
    }
    if (k < count && lane == 0)
      finish(targets.slot[targets.first + k],
             {total.acceleration * scales.acceleration, total.jerk * scales.jerk});
  }
}

}  // namespace jerk

template <>
class JerkSum<CudaExec> {
 public:
  // One of the two arrays is null.
  struct Store {
    jerk::Mover<float>* in_single;
    jerk::Mover<double>* in_double;
    jerk::Scales scales;
    Softening softening;

    ORRERY_HD void operator()(size_t slot, double mass, Vec3d position, Vec3d velocity) const {
      mass *= scales.per_mass;
      position *= scales.per_length;
      velocity *= scales.per_speed;
      const double width2 = square(softening.width_of(slot) * scales.per_length);
      if (in_single != nullptr) {
        in_single[slot] = jerk::Mover<float>::from(mass, position, velocity, width2);
      } else {
        in_double[slot] = jerk::Mover<double>::from(mass, position, velocity, width2);
      }
    }
  };

  JerkSum(CudaExec& exec, const JerkOptions& options)
      : exec_(exec), options_(options), blocks_(jerk::kBlocksPerMultiprocessor * exec.multiprocessors()) {}

  Store prepare(const Sources& sources, size_t count) {
    return prepare(sources, count, {options_.softening});
  }

  Store prepare(const Sources& sources, size_t count, const Softening& softening) {
    const auto power_of_two = [](double scale) { return scale > 0 ? std::ldexp(1.0, std::ilogb(scale)) : 1; };
    const double mass = 2 * power_of_two(sources.total_mass);
    const double length = power_of_two(options_.length_scale);
    const double time = power_of_two(options_.time_scale);
    const double acceleration = options_.gravitational_constant * (mass / length / length);
    const bool single = options_.precision == Precision::Single;
    store_ = {single ? in_single_.resize(count) : nullptr,
              single ? nullptr : in_double_.resize(count),
              {1 / mass, 1 / length, time / length, acceleration, acceleration / time},
              softening};
    sources_ = static_cast<unsigned>(sources.count);
    partial_.resize(std::clamp<size_t>(size_t{jerk::kMostWaves} * blocks_ * kWarpSize, count,
                                       count * (sources_ / jerk::kThreads + 1)));
    return store_;
  }

  template <class Finish>
  void run(const TargetList& targets, const Finish& finish) {
    if (store_.in_single != nullptr) {
      sum_slices(store_.in_single, targets);
    } else {
      sum_slices(store_.in_double, targets);
    }
    exec_.launch(jerk::add_slices<Finish>, blocks_, jerk::kThreads, 0, partial_.data(), sources_, targets,
                 store_.scales, finish);
  }

 private:
  template <class Real>
  void sum_slices(const jerk::Mover<Real>* movers, const TargetList& targets) {
    const double shared = store_.softening.is_one_plummer_length() ? store_.softening.shared : 0;
    const double softening2 =
        std::max(square(shared * store_.scales.per_length), jerk::Mover<Real>::kLeastDistance2);
    with_softening_case(store_.softening, [&](auto softened) {
      exec_.launch(jerk::sum_slices<Real, softened()>, blocks_, jerk::kThreads, 0, movers, sources_, targets,
                   static_cast<Real>(softening2), partial_.data());
    });
  }

  CudaExec& exec_;
  JerkOptions options_;
  unsigned blocks_;
  unsigned sources_ = 0;
  Store store_{};
  Buffer<jerk::Mover<float>, CudaExec> in_single_;
  Buffer<jerk::Mover<double>, CudaExec> in_double_;
  Buffer<Derivatives, CudaExec> partial_;
};

}  // namespace orrery
