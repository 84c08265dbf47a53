#pragma once

// OpenGL 4.3 objects as RAII types. Everything here needs a current context.

#include <glad/glad.h>

#include <array>
#include <string>
#include <utility>

#include "render/viewport.hpp"

namespace orrery {

using GlFunction = void (*)();

// Once a context is current. Throws an Error if it is older than 4.3.
void load_gl(GlFunction (*find_function)(const char*));

// Throws an Error if any call since the last check failed, as in check_gl("drawing").
void check_gl(const char* doing);

std::string gl_renderer_name();
bool gl_is_software();

enum class GlKind { Buffer, Texture, Framebuffer, VertexArray, Query, Program };
GLuint make_gl_object(GlKind kind);
void delete_gl_object(GlKind kind, GLuint name);

template <GlKind kKind>
class GlObject {
 public:
  GlObject() : name_(make_gl_object(kKind)) {}
  GlObject(GlObject&& other) noexcept : name_(std::exchange(other.name_, 0)) {}
  GlObject& operator=(GlObject&& other) noexcept {
    std::swap(name_, other.name_);
    return *this;
  }
  ~GlObject() { delete_gl_object(kKind, name_); }

  operator GLuint() const { return name_; }

 private:
  GLuint name_;
};

using GlBuffer = GlObject<GlKind::Buffer>;
using GlFramebuffer = GlObject<GlKind::Framebuffer>;
using GlVertexArray = GlObject<GlKind::VertexArray>;

// Gives the buffer new storage, and leaves it bound to GL_SHADER_STORAGE_BUFFER.
void allocate_buffer(GLuint buffer, size_t bytes, const void* contents = nullptr);

// Filtered linearly, and clamped at its edges.
class GlTexture {
 public:
  GlTexture(Viewport size, GLenum format, int levels = 1);

  Viewport size() const { return size_; }
  GLuint name() const { return name_; }
  void bind_for_sampling(GLuint unit) const;
  void bind_for_writing(GLuint unit = 0, int level = 0) const;

 private:
  GlObject<GlKind::Texture> name_;
  Viewport size_;
  GLenum format_;
};

// From files in shaders/, each of which gets common.glsl in front.
class GlProgram {
 public:
  explicit GlProgram(std::string_view compute_file);
  GlProgram(std::string_view vertex_file, std::string_view fragment_file);

  void use() const { glUseProgram(name_); }
  // Runs a compute shader of 16 x 8 threads over every pixel, and makes what it wrote visible to later
  // passes.
  void run_over(Viewport size) const;

 private:
  void attach(GLenum stage, std::string_view file) const;
  void link() const;

  GlObject<GlKind::Program> name_;
};

// Times a stretch of GL commands on the GPU. Results are read some frames later, so that nothing waits.
class GlTimer {
 public:
  void start();
  void stop();
  // Of the latest stretch that has finished.
  double milliseconds();

 private:
  static constexpr size_t kInFlight = 4;

  std::array<std::array<GlObject<GlKind::Query>, 2>, kInFlight> stamps_;
  size_t stopped_ = 0;
  size_t read_ = 0;
  double milliseconds_ = 0;
};

}  // namespace orrery
