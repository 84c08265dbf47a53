#pragma once

// Sorts bodies into the compact tiles that the `tensor` kernel works on.

#include "sim/forces/direct/scaled_bodies.cuh"

namespace orrery {

inline constexpr unsigned kTileSize = 128;

// Puts bodies in an order in which every run of kTileSize is compact.
class KdSort {
 public:
  // Their number is a multiple of kTileSize. Gives their positions, with each one's former index in the bits
  // of w.
  const float4* sort(CudaExec& exec, const ScaledBodies<float>& scaled);

 private:
  Buffer<float4, CudaExec> points_[2];
  Buffer<unsigned, CudaExec> histograms_;
};

// A compact run of bodies.
struct alignas(16) Tile {
  Vec3f center;  // of its box
  float radius;
  Vec3f low;
  float heaviest;
  Vec3f high;
  unsigned first;  // its first body
  float mass;
  float graininess;       // sqrt(sum of mass^2), to which the rounding noise in its force is proportional
  float tolerated_noise;  // from any one other tile, so that the sum over all of them stays small
};

// The distance between the centre of one tile and the box of a larger one.
struct TileGap {
  float squared;
  float radii;  // the distance in radii of the smaller tile
  float noise_per_graininess;

  __device__ TileGap(const Tile& smaller, const Tile& larger, float softening2) {
    squared = norm2(upper(upper(larger.low - smaller.center, smaller.center - larger.high), Vec3f{}));
    radii = __fdividef(squared * fast_rsqrt(squared + 0x1p-120F), smaller.radius);
    // In a tile that holds an outlier, the distances vary by more than half precision can represent.
    if (larger.radius > 0x1p12F * radii * smaller.radius) radii = 0;
    // Half precision adds noise to each force, in proportion to the force and to radius / distance. The noise
    // of many similar masses averages out, but that of one dominant mass does not. The distance is weighted
    // towards the near side of the larger tile, where the forces are strongest.
    const float typical2 = 0.75F * squared + 0.25F * norm2(larger.center - smaller.center) + 0x1p-120F;
    noise_per_graininess = __fdividef(smaller.radius * fast_rsqrt(typical2), typical2 + softening2);
  }

  // Beyond the upper bound, single precision would underflow.
  __device__ bool is_far() const { return radii > 2 && radii < 0x1p30F; }

  __device__ float noise_from(const Tile& source) const { return source.graininess * noise_per_graininess; }
};

// Sorts bodies into compact tiles, and ranks the tiles by radius, smallest first.
class Tiling {
 public:
  // The bodies' number is a multiple of kTileSize.
  void build(CudaExec& exec, const ScaledBodies<float>& scaled);

  const ScaledBody<float>* bodies() const { return bodies_.data(); }
  const unsigned* order() const { return order_.data(); }  // where each body was before
  const Tile* tiles() const { return ranked_.data(); }
  unsigned tile_count() const { return static_cast<unsigned>(ranked_.size()); }

 private:
  KdSort sort_;
  Buffer<ScaledBody<float>, CudaExec> bodies_;
  Buffer<unsigned, CudaExec> order_;
  Buffer<Tile, CudaExec> unranked_;
  Buffer<Tile, CudaExec> ranked_;
};

}  // namespace orrery
