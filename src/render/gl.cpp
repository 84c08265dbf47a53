#include "render/gl.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/arithmetic.hpp"
#include "core/embedded_file.hpp"
#include "core/names.hpp"

namespace orrery {

std::span<const EmbeddedFile> shader_files();

namespace {

std::string gl_text(GLenum which) {
  const GLubyte* text = glGetString(which);
  return text != nullptr ? reinterpret_cast<const char*>(text) : "unknown";
}

}  // namespace

void load_gl(GlFunction (*find_function)(const char*)) {
  static GlFunction (*finder)(const char*) = nullptr;
  finder = find_function;
  if (gladLoadGLLoader([](const char* name) { return reinterpret_cast<void*>(finder(name)); }) == 0) {
    throw Error("cannot load OpenGL");
  }
  if (GLAD_GL_VERSION_4_3 == 0) {
    throw Error(
        fmt::format("drawing needs OpenGL 4.3, and {} has {}", gl_renderer_name(), gl_text(GL_VERSION)));
  }
}

void check_gl(const char* doing) {
  const GLenum first = glGetError();
  if (first == GL_NO_ERROR) return;
  for (int i = 0; i < 16 && glGetError() != GL_NO_ERROR;) ++i;
  if (first == GL_OUT_OF_MEMORY) throw Error(fmt::format("OpenGL ran out of memory while {}", doing));
  throw Error(fmt::format("OpenGL failed while {}, with error {:#06x}", doing, first));
}

std::string gl_renderer_name() { return gl_text(GL_RENDERER); }

bool gl_is_software() {
  const std::string name = gl_renderer_name();
  return name.find("llvmpipe") != std::string::npos || name.find("softpipe") != std::string::npos;
}

GLuint make_gl_object(GlKind kind) {
  if (kind == GlKind::Program) return glCreateProgram();
  const std::array makers{glGenBuffers, glGenTextures, glGenFramebuffers, glGenVertexArrays, glGenQueries};
  GLuint name = 0;
  makers.at(static_cast<size_t>(kind))(1, &name);
  return name;
}

void delete_gl_object(GlKind kind, GLuint name) {
  if (kind == GlKind::Program) return glDeleteProgram(name);
  const std::array deleters{glDeleteBuffers, glDeleteTextures, glDeleteFramebuffers, glDeleteVertexArrays,
                            glDeleteQueries};
  deleters[static_cast<size_t>(kind)](1, &name);
}

void allocate_buffer(GLuint buffer, size_t bytes, const void* contents) {
  glBindBuffer(GL_SHADER_STORAGE_BUFFER, buffer);
  glBufferData(GL_SHADER_STORAGE_BUFFER, static_cast<GLsizeiptr>(bytes), contents, GL_DYNAMIC_DRAW);
}

GlTexture::GlTexture(Viewport size, GLenum format, int levels) : size_(size), format_(format) {
  bind_for_sampling(0);
  glTexStorage2D(GL_TEXTURE_2D, levels, format, size.width, size.height);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, levels > 1 ? GL_LINEAR_MIPMAP_LINEAR : GL_LINEAR);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
  check_gl("making an image");
}

void GlTexture::bind_for_sampling(GLuint unit) const {
  glActiveTexture(GL_TEXTURE0 + unit);
  glBindTexture(GL_TEXTURE_2D, name_);
  glActiveTexture(GL_TEXTURE0);
}

void GlTexture::bind_for_writing(GLuint unit, int level) const {
  glBindImageTexture(unit, name_, level, GL_FALSE, 0, GL_WRITE_ONLY, format_);
}

GlProgram::GlProgram(std::string_view compute_file) {
  attach(GL_COMPUTE_SHADER, compute_file);
  link();
}

GlProgram::GlProgram(std::string_view vertex_file, std::string_view fragment_file) {
  attach(GL_VERTEX_SHADER, vertex_file);
  attach(GL_FRAGMENT_SHADER, fragment_file);
  link();
}

void GlProgram::attach(GLenum stage, std::string_view file) const {
  const auto source = [](std::string_view name) {
    return find_by_name(shader_files(), name, "shader").contents.data();
  };
  const std::array parts{source("common.glsl"), source("colors.glsl"), source("structure.glsl"), "#line 1\n",
                         source(file)};
  const GLuint shader = glCreateShader(stage);
  glShaderSource(shader, parts.size(), parts.data(), nullptr);
  glCompileShader(shader);
  GLint compiled = 0;
  std::array<char, 2048> log{};
  glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
  glGetShaderInfoLog(shader, log.size(), nullptr, log.data());
  glAttachShader(name_, shader);
  glDeleteShader(shader);
  if (compiled == 0)
    throw Error(fmt::format("{} cannot compile {}: {}", gl_renderer_name(), file, log.data()));
}

void GlProgram::link() const {
  glLinkProgram(name_);
  GLint linked = 0;
  std::array<char, 2048> log{};
  glGetProgramiv(name_, GL_LINK_STATUS, &linked);
  glGetProgramInfoLog(name_, log.size(), nullptr, log.data());
  if (linked == 0) throw Error(fmt::format("{} cannot link a shader: {}", gl_renderer_name(), log.data()));
}

void GlProgram::run_over(Viewport size) const {
  use();
  glDispatchCompute(divide_up(size.width, 16), divide_up(size.height, 8), 1);
  glMemoryBarrier(GL_TEXTURE_FETCH_BARRIER_BIT | GL_SHADER_STORAGE_BARRIER_BIT | GL_FRAMEBUFFER_BARRIER_BIT);
}

void GlTimer::start() {
  read_ = std::max(read_, stopped_ + 1 > kInFlight ? stopped_ + 1 - kInFlight : 0);
  glQueryCounter(stamps_[stopped_ % kInFlight][0], GL_TIMESTAMP);
}

void GlTimer::stop() { glQueryCounter(stamps_[stopped_++ % kInFlight][1], GL_TIMESTAMP); }

double GlTimer::milliseconds() {
  for (; read_ < stopped_; ++read_) {
    const auto& [begin, end] = stamps_[read_ % kInFlight];
    GLint available = 0;
    glGetQueryObjectiv(end, GL_QUERY_RESULT_AVAILABLE, &available);
    if (available == 0) break;
    GLint64 from = 0;
    GLint64 to = 0;
    glGetQueryObjecti64v(begin, GL_QUERY_RESULT, &from);
    glGetQueryObjecti64v(end, GL_QUERY_RESULT, &to);
    milliseconds_ = static_cast<double>(std::max<GLint64>(to - from, 0)) / 1e6;
  }
  return milliseconds_;
}

}  // namespace orrery
