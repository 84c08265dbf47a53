#pragma once

#include <tuple>

#include "sim/forces/direct/field_sum.cuh"

namespace orrery {

// Every thread of the block must call this.
template <class Real>
__device__ const Scaling<Real>& scaling_for_block(const ForceRequest& request) {
  __shared__ Scaling<Real> scaling;
  if (threadIdx.x == 0) scaling = choose_scaling<Real>(request);
  __syncthreads();
  return scaling;
}

// The request comes last, so that the arguments in use fit two lines of the constant cache.
template <class Real, class Body>
__global__ void scale_kernel(Body* bodies, Scaling<Real>* scaling_out, unsigned padded_count,
                             ForceRequest request) {
  const Scaling<Real>& scaling = scaling_for_block<Real>(request);
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i == 0) *scaling_out = scaling;
  if (i >= padded_count) return;
  Body body = scaling.template source<Body>(request, min(size_t{i}, request.sources.count - 1));
  if (i >= request.sources.count) body.mass = 0;
  bodies[i] = body;
}

// The sources as kernels read them, followed by massless copies of the last, so that tiles are whole.
template <class Real, class Body = ScaledBody<Real>>
class ScaledBodies {
 public:
  void fill(CudaExec& exec, const ForceRequest& request, unsigned multiple) {
    constexpr unsigned kThreads = 256;
    const unsigned padded = round_up(static_cast<unsigned>(request.sources.count), multiple);
    exec.launch(scale_kernel<Real, Body>, divide_up(padded, kThreads), kThreads, 0, bodies_.resize(padded),
                scaling_.resize(1), padded, request);
  }

  const Body* data() const { return bodies_.data(); }
  unsigned size() const { return static_cast<unsigned>(bodies_.size()); }
  const Scaling<Real>* scaling() const { return scaling_.data(); }

 private:
  Buffer<Body, CudaExec> bodies_;
  Buffer<Scaling<Real>, CudaExec> scaling_;
};

// For a solver that takes any softening. Only the kind that is used takes memory.
template <class Real>
class ScaledBodiesByCase {
 public:
  template <SofteningCase kCase>
  auto& of() {
    return std::get<ScaledBodies<Real, BodyFor<Real, kCase>>>(kinds_);
  }

 private:
  std::tuple<ScaledBodies<Real>, ScaledBodies<Real, SoftenedBody<Real>>> kinds_;
};

}  // namespace orrery
