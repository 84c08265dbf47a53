#pragma once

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

}  // namespace orrery
