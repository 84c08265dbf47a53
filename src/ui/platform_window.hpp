#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

struct GLFWwindow;

namespace orrery::ui {

// A GLFW window whose GL context is current. It starts hidden. Throws an Error that says why it cannot be
// had.
class PlatformWindow {
 public:
  // The size is at a display scale of 1, unless `in_pixels`.
  PlatformWindow(int width, int height, bool in_pixels);

  GLFWwindow* handle() const { return window_.get(); }
  void show();
  void set_title(const std::string& title);
  void set_fullscreen(bool fullscreen);
  bool should_close() const;
  bool is_minimised() const;

  // Handles input. If there is none, waits up to `seconds` for it.
  void handle_events(double seconds);
  std::vector<std::string> take_dropped_files() { return std::exchange(dropped_files_, {}); }
  void swap_buffers();

  std::pair<int, int> size_in_pixels() const;
  // At a display scale of 1, and when not filling the screen.
  std::pair<int, int> windowed_size() const;
  // How much larger things must be drawn, in the mouse's coordinates.
  float display_scale() const;
  double refresh_rate() const;

 private:
  struct Library {
    Library();
    Library(const Library&) = delete;
    ~Library();
  } library_;
  std::unique_ptr<GLFWwindow, void (*)(GLFWwindow*)> window_;
  std::vector<std::string> dropped_files_;
  bool fullscreen_ = false;
  struct {
    int x = 0, y = 0, width = 0, height = 0;
  } windowed_;
};

}  // namespace orrery::ui
