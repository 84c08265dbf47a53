#pragma once

#include <deque>
#include <utility>

#include "driver/worker/worker.hpp"
#include "render/camera.hpp"
#include "render/gl.hpp"
#include "render/renderer.hpp"
#include "ui/commands.hpp"
#include "ui/notices.hpp"
#include "ui/opening.hpp"
#include "ui/rewind.hpp"

namespace orrery::ui {

// What the panels share: the run, the picture and the way to the user. It needs a current GL context.
class App {
 public:
  // Takes what the worker has finished. Once a frame, before the panels.
  void update();

  // These return at once. If they fail, the user is told and the present run goes on.
  void open(SourceRequest request, bool play = true);
  // Opens the same source again, with the present physics and picture and these source settings on top.
  void restart(const SettingsText& changes = {});
  void configure(SettingsText changes);
  void play();
  void set_view(const SettingsText& changes);

  // Calls `then` with the result, on this thread, once it is there. A failure is shown to the user instead.
  template <class T, class Then>
  void when_ready(std::future<T> future, Then then) {
    auto shared = std::make_shared<std::future<T>>(std::move(future));
    awaited_.push_back([shared, then = std::move(then)]() mutable {
      if (!is_ready(*shared)) return false;
      if constexpr (std::is_void_v<T>) {
        shared->get();
        then();
      } else {
        then(shared->get());
      }
      return true;
    });
  }

  // Calls `then` with a checkpoint, which also holds the picture's settings and camera, while frame() and the
  // renderer are at that very moment.
  void with_snapshot(std::function<void(Snapshot)> then);

  // Runs `work`, and shows the user what it throws. Returns whether it ended well.
  bool guard(const std::function<void()>& work);

  // Null until the first source is open. From then on, status().setup is not null either.
  const OpenSource* source() const { return source_.get(); }
  const WorkerStatus& status() const { return status_; }
  const Units& units() const { return status_.setup->units; }
  const Frame* frame() const { return frame_.get(); }
  bool frame_is_new() const { return frame_is_new_; }
  // Counts the sources that have been opened, restarts included.
  uint64_t openings() const { return opened_count_; }
  bool is_opening() const { return !openings_.empty(); }
  // Whether anything that was asked for has yet to be answered.
  bool is_waiting() const { return is_opening() || !awaited_.empty(); }

  // Everything as it is now, the camera included.
  Settings present_settings() const;
  // Simulated time in a second at a speed of 1.
  double natural_pace() const;

  Worker worker;
  Rewind rewind{worker};
  Renderer renderer;
  Commands commands;
  Notices notices;

  ViewSettings view;
  Camera camera;
  Viewport viewport{};                   // in the mouse's coordinates, for Camera::project and the like
  double speed = 1;                      // infinity for as fast as the device goes
  bool holds_frame = false;              // takes no new one while set
  std::optional<double> frame_interval;  // see Playback

  // Where pictures and videos go, and dialogs start.
  std::filesystem::path save_folder = ".";
  // Of a scene that is sized to the device. Software GL can draw few.
  int64_t most_bodies = gl_is_software() ? 1 << 15 : kMaxBodies;

  bool picture_is_stale = false;  // set it after drawing something else with the renderer
  bool interface_hidden = false;
  bool fullscreen = false;
  bool quit = false;

  struct Timings {
    double frame_milliseconds = 0;  // from one frame's start to the next one's
    double interface_milliseconds = 0;
  } timings;

  // Why the last request failed, until the next one.
  struct Refusal {
    SourceRequest request;
    std::exception_ptr error;
    std::optional<Error> units_needed;  // the same error, if a dialog can mend it
  };
  std::optional<Refusal> refusal;

 private:
  struct Opening {
    SourceRequest request;
    bool keep_view = false;
    std::shared_ptr<OpenSource> source;  // the worker's until `done` is ready
    std::future<void> done;
  };

  void begin_opening(SourceRequest request, bool keep_view);
  void finish_opening(Opening opening);
  void take_frame();
  void show(std::shared_ptr<const Frame> frame);
  void steer_worker();

  std::shared_ptr<OpenSource> source_;
  uint64_t opened_count_ = 0;
  WorkerStatus status_;
  std::shared_ptr<const Frame> frame_;
  bool frame_is_new_ = false;
  bool camera_is_placed_ = false;
  bool play_when_shown_ = false;
  Playback playback_;
  std::vector<std::function<bool()>> awaited_;

  std::deque<Opening> openings_;
};

}  // namespace orrery::ui
