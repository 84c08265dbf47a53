#include "ui/platform_window.hpp"

#include <GLFW/glfw3.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "core/error.hpp"
#include "render/gl.hpp"

namespace orrery::ui {
namespace {

constexpr int kLeastWidth = 700;
constexpr int kLeastHeight = 400;

std::string glfw_error() {
  const char* description = nullptr;
  glfwGetError(&description);
  return description != nullptr ? description : "no reason given";
}

// The one that holds the middle of the window.
GLFWmonitor* monitor_of(GLFWwindow* window) {
  int x = 0, y = 0, width = 0, height = 0, count = 0;
  glfwGetWindowPos(window, &x, &y);
  glfwGetWindowSize(window, &width, &height);
  GLFWmonitor** monitors = glfwGetMonitors(&count);
  for (int i = 0; i < count; ++i) {
    int left = 0, top = 0;
    glfwGetMonitorPos(monitors[i], &left, &top);
    const GLFWvidmode* mode = glfwGetVideoMode(monitors[i]);
    const int across = x + width / 2 - left;
    const int down = y + height / 2 - top;
    if (mode != nullptr && across >= 0 && across < mode->width && down >= 0 && down < mode->height)
      return monitors[i];
  }
  return glfwGetPrimaryMonitor();
}

}  // namespace

PlatformWindow::Library::Library() {
  // Asked for a display that is not there, Wayland's library prints a complaint of its own.
  if (std::getenv("WAYLAND_DISPLAY") == nullptr && glfwPlatformSupported(GLFW_PLATFORM_X11) == GLFW_TRUE) {
    glfwInitHint(GLFW_PLATFORM, GLFW_PLATFORM_X11);
  }
  if (glfwInit() == GLFW_TRUE && glfwGetPlatform() != GLFW_PLATFORM_NULL) return;
  throw Error(
      fmt::format("there is no display to open a window on ({}). 'orrery render' makes pictures and 'orrery "
                  "run' simulates "
                  "without one",
                  glfw_error()));
}

PlatformWindow::Library::~Library() { glfwTerminate(); }

PlatformWindow::PlatformWindow(int width, int height, bool in_pixels) : window_(nullptr, glfwDestroyWindow) {
  glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 4);
  glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
  glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
  glfwWindowHint(GLFW_VISIBLE, GLFW_FALSE);
  glfwWindowHint(GLFW_DEPTH_BITS, 0);
  glfwWindowHint(GLFW_STENCIL_BITS, 0);
  glfwWindowHint(GLFW_AUTO_ICONIFY, GLFW_FALSE);
  glfwWindowHintString(GLFW_X11_CLASS_NAME, "orrery");
  glfwWindowHintString(GLFW_WAYLAND_APP_ID, "orrery");
  window_.reset(glfwCreateWindow(kLeastWidth, kLeastHeight, "Orrery", nullptr, nullptr));
  if (!window_)
    throw Error(
        fmt::format("the window needs OpenGL 4.3, which this display does not give ({})", glfw_error()));

  const auto scaled = [&](int length) {
    return static_cast<int>(std::min(length, 1 << 15) * double{display_scale()});
  };
  if (!in_pixels) {
    width = scaled(std::max(width, kLeastWidth));
    height = scaled(std::max(height, kLeastHeight));
    int most_width = width, most_height = height;
    if (GLFWmonitor* monitor = glfwGetPrimaryMonitor()) {
      glfwGetMonitorWorkarea(monitor, nullptr, nullptr, &most_width, &most_height);
    }
    width = std::min(width, most_width);
    height = std::min(height, most_height);
  }
  glfwSetWindowSizeLimits(handle(), std::min(width, scaled(kLeastWidth)),
                          std::min(height, scaled(kLeastHeight)), GLFW_DONT_CARE, GLFW_DONT_CARE);
  glfwSetWindowSize(handle(), width, height);

  glfwMakeContextCurrent(handle());
  glfwSwapInterval(1);
  load_gl(glfwGetProcAddress);
  glfwSetWindowUserPointer(handle(), this);
  glfwSetDropCallback(handle(), [](GLFWwindow* window, int count, const char** paths) {
    static_cast<PlatformWindow*>(glfwGetWindowUserPointer(window))
        ->dropped_files_.assign(paths, paths + count);
  });
}

void PlatformWindow::show() {
  if (glfwGetWindowAttrib(handle(), GLFW_VISIBLE) == GLFW_FALSE) glfwShowWindow(handle());
}

void PlatformWindow::set_title(const std::string& title) { glfwSetWindowTitle(handle(), title.c_str()); }

void PlatformWindow::set_fullscreen(bool fullscreen) {
  if (fullscreen == fullscreen_) return;
  auto& [x, y, width, height] = windowed_;
  if (fullscreen) {
    GLFWmonitor* monitor = monitor_of(handle());
    const GLFWvidmode* mode = monitor != nullptr ? glfwGetVideoMode(monitor) : nullptr;
    if (mode == nullptr) return;
    glfwGetWindowPos(handle(), &x, &y);
    glfwGetWindowSize(handle(), &width, &height);
    glfwSetWindowMonitor(handle(), monitor, 0, 0, mode->width, mode->height, mode->refreshRate);
  } else {
    glfwSetWindowMonitor(handle(), nullptr, x, y, width, height, GLFW_DONT_CARE);
  }
  fullscreen_ = fullscreen;
}

bool PlatformWindow::should_close() const { return glfwWindowShouldClose(handle()) == GLFW_TRUE; }
bool PlatformWindow::is_minimised() const {
  return glfwGetWindowAttrib(handle(), GLFW_ICONIFIED) == GLFW_TRUE;
}

void PlatformWindow::handle_events(double seconds) {
  seconds > 0 ? glfwWaitEventsTimeout(seconds) : glfwPollEvents();
}

void PlatformWindow::swap_buffers() { glfwSwapBuffers(handle()); }

std::pair<int, int> PlatformWindow::size_in_pixels() const {
  std::pair<int, int> size;
  glfwGetFramebufferSize(handle(), &size.first, &size.second);
  return size;
}

std::pair<int, int> PlatformWindow::windowed_size() const {
  int width = windowed_.width, height = windowed_.height;
  if (!fullscreen_) glfwGetWindowSize(handle(), &width, &height);
  return {std::lround(width / double{display_scale()}), std::lround(height / double{display_scale()})};
}

float PlatformWindow::display_scale() const {
  // Wayland scales the framebuffer and leaves the mouse's coordinates alone. X11 and Windows scale neither.
  if (glfwGetPlatform() == GLFW_PLATFORM_WAYLAND) return 1;
  float scale = 1;
  glfwGetWindowContentScale(handle(), &scale, nullptr);
  return std::clamp(scale, 0.5F, 4.0F);
}

double PlatformWindow::refresh_rate() const {
  GLFWmonitor* monitor = monitor_of(handle());
  const GLFWvidmode* mode = monitor != nullptr ? glfwGetVideoMode(monitor) : nullptr;
  return std::max(mode != nullptr ? mode->refreshRate : 0, 60);
}

}  // namespace orrery::ui
