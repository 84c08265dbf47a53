#pragma once

#include <memory>
#include <string>

#include "core/frame.hpp"

namespace orrery {

// Carries frames from one CUDA device into one OpenGL buffer, whose storage must not change while this lives.
class GpuLink {
 public:
  virtual ~GpuLink() = default;

  // The frame is free again on return.
  virtual void send(const Frame& frame) = 0;
  // Empty where CUDA writes straight into the buffer.
  virtual std::string why_copied() const = 0;
};

using GpuLinkFactory = std::unique_ptr<GpuLink>(int device, unsigned gl_buffer, size_t bytes,
                                                bool try_interop);
GpuLinkFactory make_gpu_link;

}  // namespace orrery
