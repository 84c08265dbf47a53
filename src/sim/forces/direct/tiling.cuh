#pragma once

#include "sim/forces/direct/kd_sort.cuh"

namespace orrery {

// A compact run of bodies.
struct alignas(16) Tile {
  Vec3f center;  // of its box
  float radius;
  Vec3f low;
  float heaviest;
  Vec3f high;
  unsigned first;  // its first body
  float mass;
  float graininess;  // the root of the sum of its squared masses: how much rounding noise its pull carries
  float tolerated_noise;  // from any one other tile, so that the sum over all of them stays small
};

// Between the centre of one tile and the box of a larger one.
struct TileGap {
  float squared;
  float radii;  // of the smaller tile
  float noise_per_graininess;

  __device__ TileGap(const Tile& smaller, const Tile& larger, float softening2) {
    squared = norm2(upper(upper(larger.low - smaller.center, smaller.center - larger.high), Vec3f{}));
    radii = __fdividef(squared * fast_rsqrt(squared + 0x1p-120F), smaller.radius);
    // A tile that reaches out to an outlier spans more distances than half precision has range for.
    if (larger.radius > 0x1p12F * radii * smaller.radius) radii = 0;
    // Half precision puts noise on each pull, in proportion to the pull and to radius / distance. Among many
    // like masses it averages out; that of a dominant mass does not. The near side of the larger tile counts
    // most.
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
