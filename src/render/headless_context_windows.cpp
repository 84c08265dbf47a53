// Windows has no EGL, but always has a desktop, so a hidden window does instead.

#include "core/error.hpp"
#include "render/gl.hpp"
#include "render/headless_context.hpp"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

namespace orrery {

struct HeadlessContext::Handles {
  ~Handles() { glfwTerminate(); }
};

HeadlessContext::HeadlessContext() : handles_(std::make_unique<Handles>()) {
  if (glfwInit() == GLFW_FALSE) throw Error("cannot start GLFW");
  glfwWindowHint(GLFW_VISIBLE, GLFW_FALSE);
  glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 4);
  glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
  glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
  GLFWwindow* window = glfwCreateWindow(1, 1, "Orrery", nullptr, nullptr);
  if (window == nullptr) throw Error("no graphics driver here gives OpenGL 4.3");
  glfwMakeContextCurrent(window);
  load_gl(glfwGetProcAddress);
}

HeadlessContext::~HeadlessContext() = default;

}  // namespace orrery
