#include <cub/block/block_reduce.cuh>

#include "sim/forces/direct/tiling.cuh"

namespace orrery {
namespace {

__device__ float warp_max(float value) {
  for (int reach = kWarpSize / 2; reach > 0; reach /= 2)
    value = fmaxf(value, __shfl_xor_sync(kAllLanes, value, reach));
  return value;
}

// A warp gathers the bodies of one tile and measures it.
__global__ void describe_kernel(const float4* points, const ScaledBody<float>* unsorted,
                                ScaledBody<float>* sorted, unsigned* order, Tile* tiles) {
  constexpr int kEach = kTileSize / kWarpSize;
  Tile tile{.first = blockIdx.x * kTileSize};
  ScaledBody<float> bodies[kEach];
  for (int k = 0; k < kEach; ++k) {
    const unsigned i = tile.first + k * kWarpSize + threadIdx.x;
    order[i] = __float_as_uint(points[i].w);
    sorted[i] = bodies[k] = unsorted[order[i]];
  }
  tile.low = tile.high = bodies[0].position;
  for (const ScaledBody<float>& body : bodies) {
    tile.low = lower(tile.low, body.position);
    tile.high = upper(tile.high, body.position);
    tile.heaviest = fmaxf(tile.heaviest, body.mass);
    tile.mass += body.mass;
  }
  for (int axis = 0; axis < 3; ++axis) {
    tile.low[axis] = -warp_max(-tile.low[axis]);
    tile.high[axis] = warp_max(tile.high[axis]);
  }
  tile.center = (tile.low + tile.high) * 0.5F;
  // The floors keep later divisions finite for a massless tile, or one whose bodies coincide.
  tile.heaviest = fmaxf(warp_max(tile.heaviest), 0x1p-60F);
  tile.radius = 0x1p-24F;
  for (const ScaledBody<float>& body : bodies) {
    tile.radius = fmaxf(tile.radius, norm(body.position - tile.center));
    tile.graininess += square(body.mass / tile.heaviest);
  }
  tile.radius = warp_max(tile.radius);
  tile.mass = warp_sum(tile.mass);
  tile.graininess = tile.heaviest * sqrtf(warp_sum(tile.graininess));
  if (threadIdx.x == 0) tiles[blockIdx.x] = tile;
}

// A block compares one tile with all the others, for its rank and for the noise that it can tolerate.
constexpr int kRankThreads = 128;
// The noise allowed, as a share of a tile's acceleration. On hard shapes it gives a median error of up to
// 6e-7.
constexpr float kNoiseBudget = 3.5e-3F;

__global__ void rank_kernel(const Tile* __restrict__ tiles, const Scaling<float>* scaling,
                            Tile* __restrict__ ranked) {
  constexpr int kLimits = 6;
  struct Tally {
    float values[kLimits];
  };
  using Reduce = cub::BlockReduce<Tally, kRankThreads>;
  __shared__ typename Reduce::TempStorage storage;
  __shared__ Tally shared_total;
  const auto sum_over_tiles = [&](auto add_term) {
    Tally tally{};
    for (unsigned k = threadIdx.x; k < gridDim.x; k += kRankThreads) add_term(k, tally.values);
    tally = Reduce(storage).Reduce(tally, [](Tally a, const Tally& b) {
      for (int i = 0; i < kLimits; ++i) a.values[i] += b.values[i];
      return a;
    });
    if (threadIdx.x == 0) shared_total = tally;
    __syncthreads();
    return shared_total;
  };
  Tile tile = tiles[blockIdx.x];
  const float softening2 = scaling->softening2;
  const auto is_smaller = [&](unsigned k) {
    return tiles[k].radius < tile.radius || (tiles[k].radius == tile.radius && k < blockIdx.x);
  };

  const Tally rank_and_field = sum_over_tiles([&](unsigned k, float* sums) {
    const float distance2 =
        norm2(tiles[k].center - tile.center) + square(tile.radius) + square(tiles[k].radius);
    sums[0] += is_smaller(k) ? 1 : 0;
    sums[1] +=
        FastCube<float>(distance2 + softening2).over_r3(tiles[k].mass * distance2 * fast_rsqrt(distance2));
  });

  // Try limits on any one tile's noise, each half the last, and keep the first that holds the total to the
  // budget.
  const float budget = kNoiseBudget * rank_and_field.values[1];
  const Tally variances = sum_over_tiles([&](unsigned k, float* sums) {
    const TileGap gap =
        is_smaller(k) ? TileGap(tiles[k], tile, softening2) : TileGap(tile, tiles[k], softening2);
    const float noise = __fdividef(gap.noise_from(tiles[k]), budget);
    for (int i = 0; i < kLimits; ++i) sums[i] += gap.is_far() && noise <= 0.5F / (1 << i) ? noise * noise : 0;
  });
  tile.tolerated_noise = 0;
  for (int i = kLimits - 1; i >= 0; --i) {
    if (variances.values[i] <= 1) tile.tolerated_noise = budget * 0.5F / (1 << i);
  }
  if (threadIdx.x == 0) ranked[static_cast<unsigned>(rank_and_field.values[0])] = tile;
}

}  // namespace

void Tiling::build(CudaExec& exec, const ScaledBodies<float>& scaled) {
  const unsigned count = scaled.size();
  const unsigned tiles = count / kTileSize;
  const float4* points = sort_.sort(exec, scaled);
  exec.launch(describe_kernel, tiles, kWarpSize, 0, points, scaled.data(), bodies_.resize(count),
              order_.resize(count), unranked_.resize(tiles));
  exec.launch(rank_kernel, tiles, kRankThreads, 0, unranked_.data(), scaled.scaling(), ranked_.resize(tiles));
}

}  // namespace orrery
