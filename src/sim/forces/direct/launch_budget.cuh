#pragma once

#include "exec/cuda_exec.cuh"
#include "sim/forces/force_solver.hpp"

namespace orrery {

// A long evaluation is cut into launches of a few milliseconds, so that the window draws, a pause answers
// and no display watchdog fires. This many interactions take a multiprocessor about that long.
template <class Real>
double interactions_per_launch_and_multiprocessor(const CudaExec& exec) {
  return std::is_same_v<Real, float> ? 0x1p26 : 0x1p26 / exec.single_to_double_ratio();
}

template <class Real>
double interactions_per_launch(const CudaExec& exec) {
  return interactions_per_launch_and_multiprocessor<Real>(exec) * exec.multiprocessors();
}

template <class Kernel>
int resident_blocks(Kernel* kernel, int threads, size_t dynamic_shared_bytes = 0) {
  int blocks = 0;
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, threads, dynamic_shared_bytes),
        "reading a kernel's occupancy");
  return blocks;
}

template <class Kernel>
KernelResources resources_of(const CudaExec& exec, Kernel* kernel, int threads,
                             size_t dynamic_shared_bytes = 0) {
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, kernel), "reading a kernel's resources");
  const double resident = resident_blocks(kernel, threads, dynamic_shared_bytes) * threads;
  return {attributes.numRegs, static_cast<int>(attributes.sharedSizeBytes + dynamic_shared_bytes), threads,
          resident / exec.attribute(cudaDevAttrMaxThreadsPerMultiProcessor)};
}

}  // namespace orrery
