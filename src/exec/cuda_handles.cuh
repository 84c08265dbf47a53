#pragma once

#include <cuda_runtime.h>

#include <memory>
#include <string>
#include <type_traits>

namespace orrery {

// "13.0" for 13000.
std::string cuda_release(int version);

// What went wrong, and what the user can do about it.
std::string explain(cudaError_t status);

// Throws an Error that says what was being done, as in check(status, "copying bodies").
void check(cudaError_t status, const char* doing);

int device_attribute(int device, cudaDeviceAttr which);

template <auto Destroy>
struct CudaDestroyer {
  void operator()(auto* handle) const { Destroy(handle); }
};

template <class Handle, auto Destroy>
using CudaHandle = std::unique_ptr<std::remove_pointer_t<Handle>, CudaDestroyer<Destroy>>;

using CudaStream = CudaHandle<cudaStream_t, cudaStreamDestroy>;
using CudaEvent = CudaHandle<cudaEvent_t, cudaEventDestroy>;
using PinnedMemory = CudaHandle<void*, cudaFreeHost>;

// An urgent stream's work starts as soon as any running block ends.
CudaStream make_stream(bool urgent = false);
CudaEvent make_event(unsigned flags = cudaEventDefault);
PinnedMemory make_pinned_memory(size_t bytes);

}  // namespace orrery
