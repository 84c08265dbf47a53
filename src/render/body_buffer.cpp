#include "render/body_buffer.hpp"

#include <fmt/format.h>

#include "core/error.hpp"
#include "exec/exec.hpp"

namespace orrery {

void BodyBuffer::receive(const Frame& frame, bool try_interop) {
  const size_t bytes = frame.count * sizeof(FrameBody);
  if (frame.count != count_ || frame.device != device_ || try_interop != tried_interop_) {
    GLint64 most_bytes = 0;
    glGetInteger64v(GL_MAX_SHADER_STORAGE_BLOCK_SIZE, &most_bytes);
    if (bytes > static_cast<size_t>(most_bytes)) {
      throw Error(
          fmt::format("{} can draw at most {} bodies", gl_renderer_name(), most_bytes / sizeof(FrameBody)));
    }
    link_.reset();
    count_ = 0;
    allocate_buffer(buffer_, bytes);
    check_gl("making room for the bodies");
    GpuLinkFactory* make_link = if_cuda(make_gpu_link);
    if (make_link != nullptr && frame.device != Frame::kHost)
      link_ = make_link(frame.device, buffer_, bytes, try_interop);
    count_ = frame.count;
    device_ = frame.device;
    tried_interop_ = try_interop;
  }
  if (link_) return link_->send(frame);
  glBindBuffer(GL_SHADER_STORAGE_BUFFER, buffer_);
  glBufferSubData(GL_SHADER_STORAGE_BUFFER, 0, static_cast<GLsizeiptr>(bytes), frame.bodies.get());
}

HandOverPath BodyBuffer::path() const {
  if (!link_) return {false, "Frames are copied to OpenGL, because the bodies are on the CPU."};
  const std::string why = link_->why_copied();
  if (why.empty())
    return {true,
            "CUDA-GL interop: CUDA writes each frame into the OpenGL buffer, and the bodies never leave the "
            "GPU."};
  return {false, fmt::format("Frames are copied through the host, because {}.", why)};
}

}  // namespace orrery
