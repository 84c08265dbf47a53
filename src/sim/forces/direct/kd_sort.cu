// A k-d tree whose leaves are tiles. Each level halves every segment across the axis along which it is
// widest. A full sort is not needed: a block makes a histogram of its segment, finds the bin that holds the
// middle, and moves bodies to either side, keeping their order so that the result is the same on every run.

#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>

#include "sim/forces/direct/tiling.cuh"

namespace orrery {
namespace {

constexpr int kBins = 256;
constexpr int kThreads = 512;

// In tiles. The bits of `index` are the path from the root.
struct Segment {
  unsigned first = 0;
  unsigned count;

  __device__ Segment(unsigned tiles, unsigned level, unsigned index) : count(tiles) {
    while (level-- > 0) {
      const unsigned half = count / 2;
      const bool upper = (index >> level & 1) != 0;
      first += upper ? half : 0;
      count = upper ? count - half : half;
    }
  }
};

// The bin that holds the middle body. Bodies are below it, level with it or above it.
struct Pivot {
  int bin;
  unsigned below, level;                  // in the whole segment
  unsigned earlier_below, earlier_level;  // in the parts before this block's
};

struct Moments {
  Vec3f sum;
  Vec3f squares;
};

struct Binning {
  int axis;
  float low;
  float per_bin;

  __device__ int bin(float4 point) const {
    const float coordinate = Vec3f{point.x, point.y, point.z}[axis];
    return static_cast<int>(fminf(fmaxf((coordinate - low) * per_bin, 0), kBins - 1));
  }
};

// Chooses the axis and the bins from a sample. A segment is cut between a third and a half of the way along,
// and that cut lies within 1.5 standard deviations of the mean.
__device__ Binning choose_binning(const float4* points, unsigned count) {
  using Reduce = cub::BlockReduce<Moments, kThreads>;
  __shared__ typename Reduce::TempStorage storage;
  __shared__ Binning binning;
  const auto at = [&](uint64_t i) { return Vec3f{points[i].x, points[i].y, points[i].z}; };
  const Vec3f a = at(0), b = at(count / 2), c = at(count - 1);
  const Vec3f base = upper(lower(a, b), lower(upper(a, b), c));
  Vec3f d = at(uint64_t{threadIdx.x} * count / kThreads) - base;
  // An outlier would swamp the variance, so distances are capped at a multiple of their geometric mean.
  const float distance = norm(d);
  const float farthest = 6 * exp2f(warp_sum(__log2f(distance + 0x1p-40F)) / kWarpSize);
  if (distance > farthest) d *= farthest / distance;
  const Moments total = Reduce(storage).Reduce(
      Moments{d, {d.x * d.x, d.y * d.y, d.z * d.z}},
      [](Moments a, Moments b) { return Moments{a.sum + b.sum, a.squares + b.squares}; });
  if (threadIdx.x == 0) {
    const Vec3f mean = total.sum / kThreads;
    const Vec3f variance = total.squares / kThreads - Vec3f{square(mean.x), square(mean.y), square(mean.z)};
    const int axis = variance.x >= fmaxf(variance.y, variance.z) ? 0 : variance.y >= variance.z ? 1 : 2;
    const float reach = 1.5F * sqrtf(fmaxf(variance[axis], 1e-30F));
    binning = {axis, base[axis] + mean[axis] - reach, kBins / (2 * reach)};
  }
  __syncthreads();
  return binning;
}

// A point is a position and, in w, the index that its body came with. The first level reads bodies instead.
// Block (x, y) takes part y of segment x. Where a segment has several parts, a launch before this one, with
// kCountOnly, leaves the histogram of each.
template <bool kCountOnly>
__global__ __launch_bounds__(kThreads) void halve_kernel(const float4* __restrict__ from,
                                                         float4* __restrict__ to, unsigned tiles,
                                                         unsigned level, unsigned* part_histograms) {
  constexpr int kWarps = kThreads / kWarpSize;
  constexpr unsigned kInFlight = kTileSize / kWarpSize;
  using Scan = cub::BlockScan<uint64_t, kThreads>;
  __shared__ typename Scan::TempStorage storage;
  __shared__ unsigned histograms[kWarps][kBins];
  __shared__ Pivot pivot;
  __shared__ uint2 warp_counts[kWarps];

  const Segment segment(tiles, level, blockIdx.x);
  from += segment.first * kTileSize;
  to += segment.first * kTileSize;
  part_histograms += blockIdx.x * gridDim.y * kBins + threadIdx.x;
  const unsigned warp = threadIdx.x / kWarpSize;
  const unsigned lane = threadIdx.x % kWarpSize;
  for (int bin = lane; bin < kBins; bin += kWarpSize) histograms[warp][bin] = 0;
  const Binning binning = choose_binning(from, segment.count * kTileSize);

  // Each warp takes one stretch of the segment, in both passes.
  const auto start_of = [&](unsigned w) {
    return segment.count * (blockIdx.y * kWarps + w) / (gridDim.y * kWarps) * kTileSize;
  };
  const unsigned begin = start_of(warp);
  const auto sweep = [&, end = start_of(warp + 1)](auto visit) {
    for (unsigned i = begin + lane; i < end; i += kTileSize) {
      float4 points[kInFlight];
      for (unsigned k = 0; k < kInFlight; ++k) points[k] = from[i + k * kWarpSize];
      for (unsigned k = 0; k < kInFlight; ++k) visit(points[k], i + k * kWarpSize);
    }
  };
  sweep([&](float4 point, unsigned) { atomicAdd(&histograms[warp][binning.bin(point)], 1); });
  __syncthreads();

  // Thread t counts bin t, over the whole segment and over the parts before this one.
  unsigned in_all = 0;
  unsigned in_earlier = 0;
  if (threadIdx.x < kBins && (kCountOnly || gridDim.y == 1)) {
    for (int w = 0; w < kWarps; ++w) in_all += histograms[w][threadIdx.x];
    if (kCountOnly) part_histograms[blockIdx.y * kBins] = in_all;
  } else if (threadIdx.x < kBins) {
    for (unsigned part = 0; part < gridDim.y; ++part) {
      in_all += part_histograms[part * kBins];
      in_earlier += part < blockIdx.y ? part_histograms[part * kBins] : 0;
    }
  }
  if (kCountOnly) return;
  uint64_t both_before = 0;
  Scan(storage).ExclusiveSum(uint64_t{in_earlier} << 32 | in_all, both_before);
  const auto before = static_cast<unsigned>(both_before);
  const unsigned middle = segment.count / 2 * kTileSize;
  if (before <= middle && middle < before + in_all) {
    pivot = {static_cast<int>(threadIdx.x), before, in_all, static_cast<unsigned>(both_before >> 32),
             in_earlier};
  }
  __syncthreads();

  const int pivot_bin = pivot.bin;
  unsigned below = 0;
  for (int bin = lane; bin < pivot_bin; bin += kWarpSize) below += histograms[warp][bin];
  below = warp_sum(below);
  if (lane == 0) warp_counts[warp] = {below, histograms[warp][pivot_bin]};
  __syncthreads();
  const uint2 earlier = lane < warp ? warp_counts[lane] : uint2{};
  unsigned next_below = pivot.earlier_below + warp_sum(earlier.x);
  unsigned next_level = pivot.earlier_level + warp_sum(earlier.y);
  unsigned next_above = pivot.below + pivot.level + (begin - next_below - next_level);
  next_level += pivot.below;

  sweep([&](float4 point, unsigned i) {
    if (level == 0) point.w = __uint_as_float(i);
    const int bin = binning.bin(point);
    const unsigned lanes_below = __ballot_sync(kAllLanes, bin < pivot_bin);
    const unsigned lanes_level = __ballot_sync(kAllLanes, bin == pivot_bin);
    const unsigned lanes_above = ~(lanes_below | lanes_level);
    const unsigned alike = bin < pivot_bin ? lanes_below : bin == pivot_bin ? lanes_level : lanes_above;
    const unsigned next = bin < pivot_bin ? next_below : bin == pivot_bin ? next_level : next_above;
    to[next + __popc(alike & ((1U << lane) - 1))] = point;
    next_below += __popc(lanes_below);
    next_level += __popc(lanes_level);
    next_above += __popc(lanes_above);
  });
}

}  // namespace

const float4* KdSort::sort(CudaExec& exec, const ScaledBodies<float>& scaled) {
  const unsigned count = scaled.size();
  const unsigned tiles = count / kTileSize;
  constexpr unsigned kMostForOneBlock = 64;
  constexpr unsigned kTilesInPart = 16;
  constexpr unsigned kMostParts = 32;
  unsigned* histograms = histograms_.resize(divide_up(tiles, kTilesInPart) * kBins);
  const auto* points = reinterpret_cast<const float4*>(scaled.data());
  for (unsigned level = 0; level == 0 || 1U << level < tiles; ++level) {
    float4* halved = points_[level % 2].resize(count);
    const unsigned size = tiles >> level;
    const dim3 grid(1U << level, size > kMostForOneBlock ? std::min(size / kTilesInPart, kMostParts) : 1);
    if (grid.y > 1)
      exec.launch(halve_kernel<true>, grid, kThreads, 0, points, halved, tiles, level, histograms);
    exec.launch(halve_kernel<false>, grid, kThreads, 0, points, halved, tiles, level, histograms);
    points = halved;
  }
  return points;
}

}  // namespace orrery
