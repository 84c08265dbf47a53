#pragma once

// P2P for one leaf, in one warp. A leaf has 22 bodies on average, so a lane for each would leave a
// third of the warp idle. Instead each quarter of the warp holds the whole leaf, up to four bodies to a lane,
// and takes every fourth source from shared memory. The 13 instructions of a pair limit it.

#include "sim/forces/fmm/near_field.hpp"
#include "sim/forces/fmm/warp.cuh"
#include "sim/forces/warp_pairs.cuh"

namespace orrery::tree {

template <class Real, bool kWantsPotential, SofteningCase kCase>
struct WarpNearField {
  static constexpr bool kHasWidths = kCase != SofteningCase::OnePlummerLength;
  static constexpr int kGroups = 4;
  static constexpr int kGroupSize = kWarpSize / kGroups;
  static constexpr int kLeavesAtOnce = 8;
  static constexpr int kUnroll = 2;
  static constexpr int kStride = kGroups * kUnroll;
  static constexpr int kMostEach = kLeafSize / kGroupSize;
  static_assert(kGroups == 4 && kMostEach == 4, "the last sum is written for four quarters");

  struct Neighbor {
    Vec3<Real> shift;
    uint32_t first_body;
  };

  struct Point {
    Vec3<Real> position;
    Real width2;
  };

  struct Workspace {
    Quad<Real> sources[kLeavesAtOnce * kLeafSize];
    Quad<Real> totals[kWarpSize];
    alignas(16) Neighbor neighbors[kWarpSize];
    Real width2[kHasWidths ? kLeavesAtOnce * kLeafSize : 1];
  };

  NearField<Real> near;

  // `self` is the index among the sources of this lane's first target, or negative if it is not there.
  template <int kEach>
  __device__ void add_pairs(const Workspace& space, int count, int self, const Point* targets,
                            Quad<Real>* sums) const {
#pragma unroll 1
    for (int first = static_cast<int>(Warp::lane() / kGroupSize); first < count; first += kStride) {
#pragma unroll
      for (int j = first; j < first + kStride; j += kGroups) {
        const Quad<Real> source = space.sources[j];
        const Point point{source.vector, kHasWidths ? space.width2[j] : 0};
        for_each_pair<kCase, FastRsqrt, kEach>(
            targets, point, near.tree.softening2, [&](int t, const auto& pair) {
              sums[t].vector += pair.acceleration(source.scalar);
              if (kWantsPotential && j != self + t * kGroupSize && pair.distance2 > kLeastDistance2)
                sums[t].scalar += pair.potential(source.scalar);
            });
      }
    }
  }

  // Adds up the four quarters, so that lane k gets body k, and starts the sums again. In one long sum, the
  // pulls of light bodies would round away.
  __device__ static void settle(Quad<Real> (&sums)[kMostEach], Quad<Real>& total) {
    const auto gather = [&](const auto& part) {
      const auto swap_halves = [&](Real low, Real high, int apart) {
        const bool upper = (Warp::lane() & apart) != 0;
        return (upper ? high : low) + __shfl_xor_sync(kAllLanes, upper ? low : high, apart);
      };
      return swap_halves(swap_halves(part(sums[0]), part(sums[1]), kGroupSize),
                         swap_halves(part(sums[2]), part(sums[3]), kGroupSize), 2 * kGroupSize);
    };
    Quad<Real> all = total;
    unrolled<0, 3>([&](auto axis) {
      all.vector[axis] += gather([&](const Quad<Real>& sum) { return sum.vector[axis]; });
    });
    if (kWantsPotential) all.scalar += gather([](const Quad<Real>& sum) { return sum.scalar; });
    total = all;
    unrolled<0, kMostEach>([&](auto t) { sums[t] = {}; });
  }

  __device__ void operator()(uint32_t leaf, Warp warp, Workspace& space) const {
    const Tree<Real>& tree = near.tree;
    if (!tree.has_targets(leaf)) return;
    const uint32_t lane = warp.lane();
    const Cell<Real> target = tree.cells[leaf];
    Point targets[kMostEach];
    Quad<Real> sums[kMostEach] = {};
    unrolled<0, kMostEach>([&](auto t) {
      const uint32_t k = min(lane % kGroupSize + t * kGroupSize, target.bodies.count - 1);
      const uint32_t i = target.bodies.first + k;
      targets[t] = {tree.bodies[i].vector, kHasWidths ? tree.width2[i] : 0};
    });

    space.totals[lane] = {};
    ListReader list(near.pool, near.heads[leaf]);
    for (Range entries = list.take(kWarpSize); entries.count > 0; entries = list.take(kWarpSize)) {
      const Cell<Real> neighbor = tree.cells[lane < entries.count ? near.pool[entries.first + lane] : leaf];
      const uint32_t own_count = lane < entries.count ? neighbor.bodies.count : 0;
      space.neighbors[lane] = {neighbor.offset_from(target), neighbor.bodies.first};
      for (uint32_t first = 0; first < entries.count; first += kLeavesAtOnce) {
        warp.synchronize();
        int count = 0;
        int self = -kWarpSize;
#pragma unroll
        for (uint32_t e = 0; e < kLeavesAtOnce; ++e) {
          const Neighbor from = space.neighbors[first + e];
          const uint32_t bodies = __shfl_sync(kAllLanes, own_count, static_cast<int>(first + e));
          // Every lane loads, so that the eight loads are under way together.
          const uint32_t i = from.first_body + (lane < bodies ? lane : 0);
          const Quad<Real> body = tree.bodies[i];
          const Real width2 = kHasWidths ? tree.width2[i] : 0;
          if (kHasWidths && lane < bodies) space.width2[count + lane] = width2;
          if (lane < bodies) space.sources[count + lane] = {body.vector + from.shift, body.scalar};
          if (bodies > 0 && from.first_body == target.bodies.first) self = count + lane % kGroupSize;
          count += static_cast<int>(bodies);
        }
        if (count + static_cast<int>(lane) < round_up(count, kStride)) {
          space.sources[count + lane] = {};
          if constexpr (kHasWidths) space.width2[count + lane] = 0;
        }
        count = round_up(count, kStride);
        warp.synchronize();
        unrolled<1, kMostEach + 1>([&](auto each) {
          if (divide_up<int>(target.bodies.count, kGroupSize) == each)
            add_pairs<each>(space, count, self, targets, sums);
        });
      }
      settle(sums, space.totals[lane]);
    }
    if (lane < target.bodies.count) near.finish(target.bodies.first + lane, space.totals[lane]);
  }
};

}  // namespace orrery::tree
