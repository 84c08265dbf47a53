#include "exec/cuda_handles.cuh"
#include "exec/devices.hpp"

namespace orrery {
namespace {

// From the table of arithmetic throughput in the CUDA C++ Programming Guide.
std::optional<int> lanes_per_multiprocessor(int capability) {
  for (const int known : {75, 80}) {
    if (capability == known) return 64;
  }
  for (const int known : {86, 87, 89, 90, 100, 103, 110, 120, 121}) {
    if (capability == known) return 128;
  }
  return std::nullopt;
}

GpuProperties read_properties(int index) {
  cudaDeviceProp device{};
  check(cudaGetDeviceProperties(&device, index), "reading the GPU's properties");
  const auto attribute = [&](cudaDeviceAttr which) { return device_attribute(index, which); };
  const int capability = 10 * device.major + device.minor;
  const std::optional<int> lanes = lanes_per_multiprocessor(capability);
  return {
      .index = index,
      .name = device.name,
      .compute_capability = capability,
      .multiprocessors = device.multiProcessorCount,
      .cores = lanes ? std::optional(*lanes * device.multiProcessorCount) : std::nullopt,
      .single_to_double_ratio = attribute(cudaDevAttrSingleToDoublePrecisionPerfRatio),
      .clock_mhz = attribute(cudaDevAttrClockRate) / 1000,
      .memory_clock_mhz = attribute(cudaDevAttrMemoryClockRate) / 1000,
      .memory_bus_bits = device.memoryBusWidth,
      .memory_bytes = device.totalGlobalMem,
      .l2_cache_bytes = static_cast<uint64_t>(device.l2CacheSize),
      .shared_bytes_per_block = device.sharedMemPerBlock,
      .shared_bytes_per_multiprocessor = device.sharedMemPerMultiprocessor,
      .registers_per_multiprocessor = device.regsPerMultiprocessor,
      .warp_size = device.warpSize,
      .threads_per_block = device.maxThreadsPerBlock,
      .threads_per_multiprocessor = device.maxThreadsPerMultiProcessor,
      .blocks_per_multiprocessor = device.maxBlocksPerMultiProcessor,
  };
}

GpuSurvey take_survey() {
  GpuSurvey survey;
  int driver = 0;
  cudaDriverGetVersion(&driver);
  survey.driver_version = driver > 0 ? cuda_release(driver) : "none";
  survey.runtime_version = cuda_release(CUDART_VERSION);
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status != cudaSuccess || count == 0) {
    cudaGetLastError();
    survey.why_none = explain(status == cudaSuccess ? cudaErrorNoDevice : status);
    return survey;
  }
  for (int index = 0; index < count; ++index) survey.gpus.push_back(read_properties(index));
  return survey;
}

}  // namespace

const GpuSurvey& gpu_survey() {
  static const GpuSurvey survey = take_survey();
  return survey;
}

MemoryUse gpu_memory(int index) {
  const char* doing = "reading the GPU's free memory";
  int current = 0;
  size_t free = 0;
  size_t total = 0;
  check(cudaGetDevice(&current), doing);
  check(cudaSetDevice(index), doing);
  const cudaError_t status = cudaMemGetInfo(&free, &total);
  check(cudaSetDevice(current), doing);
  check(status, doing);
  return {total, free};
}

}  // namespace orrery
