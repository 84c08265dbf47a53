#pragma once

#include "render/gl.hpp"
#include "render/gpu_link.hpp"

namespace orrery {

struct HandOverPath {
  bool interop = false;
  std::string text;  // which way frames come, and why
};

// The OpenGL buffer that holds a frame's bodies, wherever they come from.
class BodyBuffer {
 public:
  void receive(const Frame& frame, bool try_interop);

  GLuint name() const { return buffer_; }
  HandOverPath path() const;

 private:
  GlBuffer buffer_;
  std::unique_ptr<GpuLink> link_;
  size_t count_ = 0;
  int device_ = Frame::kHost;
  bool tried_interop_ = true;
};

}  // namespace orrery
