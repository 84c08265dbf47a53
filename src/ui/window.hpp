#pragma once

#include <filesystem>
#include <functional>

#include "core/work_control.hpp"
#include "ui/opening.hpp"

namespace orrery::ui {

struct WindowOptions {
  SourceRequest source;
  bool fullscreen = false;
  std::optional<std::pair<int, int>> size;  // in pixels; else as it was last time
  double speed = 1;
  std::optional<int64_t> frames;  // of the scene, after which the window closes
  std::optional<std::filesystem::path> screenshot;
  bool overwrite = false;
  const WorkControl* control = nullptr;  // closes the window when it asks to stop
  // Hears of each source that is opened, and of each change to its plan.
  std::function<void(const OpenSource&, const Plan&, bool is_new_source)> tell;
};

// How the window fared, from the first frame of a scene on.
struct WindowReport {
  std::string gl_renderer;
  bool interop = false;
  std::string hand_over;
  int width = 0;
  int height = 0;

  double first_frame_seconds = 0;
  int64_t frames = 0;
  double seconds = 0;
  double frame_ms_median = 0;
  double frame_ms_p99 = 0;
  double frame_ms_max = 0;

  // Of the last scene.
  size_t bodies = 0;
  Plan plan;
  double time = 0;
  int64_t steps = 0;
  double steps_per_second = 0;           // from the end of its first step to the end of its last
  std::shared_ptr<const Health> health;  // the last that was measured
};

// Opens the window and returns when it closes. Throws an Error if there is no display or the first source
// cannot be opened.
WindowReport run_window(const WindowOptions& options);

}  // namespace orrery::ui
