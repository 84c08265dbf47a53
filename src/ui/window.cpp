#include "ui/window.hpp"

#include <imgui_impl_glfw.h>

#include <chrono>
#include <thread>

#include "io/atomic_file.hpp"
#include "io/png.hpp"
#include "render/gl.hpp"
#include "ui/frame_times.hpp"
#include "ui/interface.hpp"
#include "ui/platform_window.hpp"

namespace orrery::ui {
namespace {

// A source that is refused sooner than this never flashes a window.
constexpr double kSecondsHidden = 0.5;
constexpr double kRestingFrameSeconds = 0.1;

double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

// Passes the window's input to ImGui.
struct InputScope {
  explicit InputScope(GLFWwindow* window) { ImGui_ImplGlfw_InitForOpenGL(window, true); }
  InputScope(const InputScope&) = delete;
  ~InputScope() { ImGui_ImplGlfw_Shutdown(); }
};

class WindowLoop {
 public:
  WindowLoop(const WindowOptions& options, const Layout& layout)
      : options_(options),
        window_(options.size ? options.size->first : layout.width,
                options.size ? options.size->second : layout.height, options.size.has_value()),
        interface_(layout),
        input_(window_.handle()),
        app_(interface_.app()) {
    app_.fullscreen = options.fullscreen;
    app_.speed = options.speed;
    app_.open(options.source);
  }

  WindowReport run() {
    while (draw_frame()) wait_for_next_frame();
    if (options_.screenshot) write_png(*options_.screenshot, screenshot_, options_.overwrite);
    return report();
  }

  Layout layout() const {
    Layout layout = interface_.layout();
    if (!options_.size) std::tie(layout.width, layout.height) = window_.windowed_size();
    return layout;
  }

 private:
  // Returns whether another follows.
  bool draw_frame() {
    frame_began_ = now();
    if (auto files = window_.take_dropped_files(); !files.empty()) app_.open({std::move(files)});
    ImGui_ImplGlfw_NewFrame();
    interface_.lay_out(window_.display_scale());
    interface_.paint(0);
    if (app_.source() == nullptr && app_.refusal) std::rethrow_exception(app_.refusal->error);
    follow_status();

    const bool shows_scene = app_.frame() != nullptr;
    const bool is_last = app_.quit || window_.should_close() ||
                         (shows_scene && frames_ + 1 == options_.frames) ||
                         (options_.control != nullptr && options_.control->stop_requested);
    if (is_last && options_.screenshot) screenshot_ = read_screen();
    window_.swap_buffers();
    if (app_.source() != nullptr || now() - launched_ > kSecondsHidden) {
      window_.show();
      window_.set_fullscreen(app_.fullscreen);
    }
    if (shows_scene || frames_ > 0) count_frame();
    return !is_last;
  }

  // Where the display does not set the pace, more frames would only take time from the simulation.
  void wait_for_next_frame() {
    if (frames_ % 256 == 0) frame_seconds_ = 0.97 / window_.refresh_rate();
    std::this_thread::sleep_for(std::chrono::duration<double>(frame_began_ + frame_seconds_ - now()));
    const bool idle = interface_.is_at_rest() && !app_.status().playing && !options_.frames;
    window_.handle_events(idle || window_.is_minimised() ? kRestingFrameSeconds : 0);
  }

  void count_frame() {
    const double ended = now();
    if (frames_++ == 0) {
      first_frame_ended_ = ended;
    } else {
      times_.add(1e3 * (ended - last_frame_ended_));
    }
    last_frame_ended_ = ended;
  }

  void follow_status() {
    if (app_.source() == nullptr || app_.is_opening()) return;
    const WorkerStatus& status = app_.status();
    if (status.setup != setup_) {
      const bool is_new_source = std::exchange(openings_, app_.openings()) != app_.openings();
      if (is_new_source) window_.set_title(app_.source()->title + " - Orrery");
      if (options_.tell) options_.tell(*app_.source(), status.setup->plan, is_new_source);
      setup_ = status.setup;
      first_step_.reset();
    } else if (status.steps != last_step_.steps && !first_step_) {
      first_step_ = {status.steps, frame_began_};
    }
    if (status.steps != last_step_.steps) last_step_ = {status.steps, frame_began_};
  }

  Image read_screen() const {
    const auto [width, height] = window_.size_in_pixels();
    return read_framebuffer(0, {width, height});
  }

  WindowReport report() {
    WindowReport report{.gl_renderer = gl_renderer_name(),
                        .interop = app_.renderer.path().interop,
                        .hand_over = app_.renderer.path().text,
                        .width = window_.size_in_pixels().first,
                        .height = window_.size_in_pixels().second,
                        .first_frame_seconds = frames_ > 0 ? first_frame_ended_ - launched_ : 0,
                        .frames = frames_,
                        .seconds = last_frame_ended_ - first_frame_ended_,
                        .frame_ms_median = times_.percentile(0.5),
                        .frame_ms_p99 = times_.percentile(0.99),
                        .frame_ms_max = times_.longest()};
    if (!setup_) return report;
    const WorkerStatus& status = app_.status();
    report.bodies = status.count;
    report.plan = setup_->plan;
    report.time = status.time;
    report.steps = status.steps;
    if (first_step_ && last_step_.steps > first_step_->steps) {
      report.steps_per_second =
          static_cast<double>(last_step_.steps - first_step_->steps) / (last_step_.seen - first_step_->seen);
    }
    report.health = status.health;
    return report;
  }

  struct StepSeen {
    int64_t steps = 0;
    double seen = 0;
  };

  const WindowOptions& options_;
  double launched_ = now();
  PlatformWindow window_;
  Interface interface_;
  InputScope input_;
  App& app_;

  double frame_began_ = 0;
  double frame_seconds_ = 0;
  int64_t frames_ = 0;
  double first_frame_ended_ = 0;
  double last_frame_ended_ = 0;
  FrameTimes times_;
  Image screenshot_;

  std::shared_ptr<const Setup> setup_;
  uint64_t openings_ = 0;
  std::optional<StepSeen> first_step_;
  StepSeen last_step_;
};

}  // namespace

WindowReport run_window(const WindowOptions& options) {
  if (options.screenshot) require_writable(*options.screenshot, options.overwrite);
  // The CUDA driver starts while the window opens.
  const std::jthread survey([] { gpu_survey(); });
  const std::filesystem::path path = layout_path();
  WindowLoop loop(options, read_layout(path));
  const WindowReport report = loop.run();
  try {
    if (!path.empty() && !options.frames) write_layout(path, loop.layout());
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): a read-only home is no reason to fail
  }
  return report;
}

}  // namespace orrery::ui
