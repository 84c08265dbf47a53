// CUDA-GL interop: the OpenGL buffer is registered with CUDA once, and for each frame it is mapped, written
// on the device and unmapped. Where that is refused, frames go through pinned host memory.

#include "render/gl.hpp"
// After GLAD, which must be the first to declare OpenGL.
#include <cuda_gl_interop.h>

#include "exec/cuda_handles.cuh"
#include "render/gpu_link.hpp"

namespace orrery {
namespace {

constexpr const char* kDoing = "handing a frame to OpenGL";

class CudaLink final : public GpuLink {
 public:
  CudaLink(int device, GLuint buffer, size_t bytes, bool try_interop)
      : device_(device), buffer_(buffer), bytes_(bytes) {
    check(cudaSetDevice(device), kDoing);
    stream_ = make_stream(true);
    why_copied_ = try_interop ? register_buffer() : "the setting hand_over asks for it";
    if (!resource_) staging_ = make_pinned_memory(bytes);
  }

  void send(const Frame& frame) override {
    check(cudaSetDevice(device_), kDoing);
    void* destination = staging_.get();
    cudaGraphicsResource_t resource = resource_.get();
    if (resource != nullptr) {
      size_t mapped_bytes = 0;
      check(cudaGraphicsMapResources(1, &resource, stream_.get()), kDoing);
      check(cudaGraphicsResourceGetMappedPointer(&destination, &mapped_bytes, resource), kDoing);
    }
    const cudaError_t copied =
        cudaMemcpyAsync(destination, frame.bodies.get(), bytes_, cudaMemcpyDefault, stream_.get());
    if (resource != nullptr) check(cudaGraphicsUnmapResources(1, &resource, stream_.get()), kDoing);
    check(copied, kDoing);
    check(cudaStreamSynchronize(stream_.get()), kDoing);
    if (resource != nullptr) return;
    glBindBuffer(GL_SHADER_STORAGE_BUFFER, buffer_);
    glBufferSubData(GL_SHADER_STORAGE_BUFFER, 0, static_cast<GLsizeiptr>(bytes_), destination);
  }

  std::string why_copied() const override { return why_copied_; }

 private:
  std::string register_buffer() {
    cudaGraphicsResource_t resource = nullptr;
    const cudaError_t status =
        cudaGraphicsGLRegisterBuffer(&resource, buffer_, cudaGraphicsRegisterFlagsWriteDiscard);
    if (status == cudaSuccess) {
      resource_.reset(resource);
      return {};
    }
    cudaGetLastError();
    return "CUDA refused interop with " + gl_renderer_name() + " (" + explain(status) + ")";
  }

  int device_;
  GLuint buffer_;
  size_t bytes_;
  CudaStream stream_;
  CudaHandle<cudaGraphicsResource_t, cudaGraphicsUnregisterResource> resource_;
  PinnedMemory staging_;
  std::string why_copied_;
};

}  // namespace

std::unique_ptr<GpuLink> make_gpu_link(int device, unsigned gl_buffer, size_t bytes, bool try_interop) {
  return std::make_unique<CudaLink>(device, gl_buffer, bytes, try_interop);
}

}  // namespace orrery
