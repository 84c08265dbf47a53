#include "core/error.hpp"
#include "exec/cuda_handles.cuh"

namespace orrery {

std::string cuda_release(int version) {
  return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

std::string explain(cudaError_t status) {
  int driver = 0;
  cudaDriverGetVersion(&driver);
  switch (status) {
    case cudaErrorInsufficientDriver:
      if (driver == 0) return "no NVIDIA driver is installed";
      return "the NVIDIA driver is too old: it supports CUDA " + cuda_release(driver) +
             ", and this build needs " + cuda_release(CUDART_VERSION);
    case cudaErrorStubLibrary:
      return "no NVIDIA driver is installed";
    case cudaErrorNoDevice:
      return "no NVIDIA GPU was found";
    case cudaErrorNoKernelImageForDevice:
      return "this build has no code for the GPU; rebuild with its generation in CUDAARCHS";
    default:
      return cudaGetErrorString(status);
  }
}

void check(cudaError_t status, const char* doing) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // or the next launch would report it again
  throw Error(std::string("CUDA failed while ") + doing + ": " + explain(status));
}

int device_attribute(int device, cudaDeviceAttr which) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, which, device), "reading the GPU's properties");
  return value;
}

CudaStream make_stream(bool urgent) {
  int lowest = 0;
  int highest = 0;
  check(cudaDeviceGetStreamPriorityRange(&lowest, &highest), "starting the GPU");
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, urgent ? highest : lowest),
        "making a stream");
  return CudaStream(stream);
}

CudaEvent make_event(unsigned flags) {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, flags), "making an event");
  return CudaEvent(event);
}

PinnedMemory make_pinned_memory(size_t bytes) {
  void* memory = nullptr;
  check(cudaMallocHost(&memory, bytes), "allocating pinned memory");
  return PinnedMemory(memory);
}

}  // namespace orrery
