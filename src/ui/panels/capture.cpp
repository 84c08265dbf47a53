#include <fmt/format.h>

#include "media/picture.hpp"
#include "media/video_writer.hpp"
#include "ui/app.hpp"
#include "ui/panel.hpp"

namespace orrery::ui {
namespace {

constexpr double kVideoFramesPerSecond = 30;
constexpr double kFastestVideoSpeed = 64;

// The picture alone, with no interface.
Image photograph(App& app, Viewport size) {
  app.renderer.draw(app.camera, app.view, size, {});
  app.picture_is_stale = true;
  return app.renderer.read();
}

Viewport window_pixels() {
  const ImVec2 pixels = ImGui::GetIO().DisplaySize * ImGui::GetIO().DisplayFramebufferScale;
  return {static_cast<int>(pixels.x), static_cast<int>(pixels.y)};
}

// Screenshots and video.
class Capture final : public Panel {
 public:
  explicit Capture(App& app) {
    app.commands.add({"Save a picture", ImGuiKey_P, [this, &app] { take_picture(app); }});
    app.commands.add(
        {"Record a video, or stop", ImGuiKey_V, [this, &app] { recording_ ? stop(app) : record(app); }});
  }

  void update(App& app) override {
    if (!recording_) return;
    try {
      film(app);
    } catch (...) {
      end_recording(app);
      throw;
    }
  }

  void draw_overlay(App& /*app*/) override {
    if (!recording_) return;
    const double seconds = static_cast<double>(recording_->video->frames()) / kVideoFramesPerSecond;
    const ImVec2 screen = ImGui::GetIO().DisplaySize;
    draw_text(*ImGui::GetBackgroundDrawList(), {screen.x / 2, screen.y - dp(64)}, {0.5F, 1},
              fmt::format("Recording  {:.1f} s", seconds), color::kBad);
  }

 private:
  struct Recording {
    std::filesystem::path path;
    std::shared_ptr<VideoWriter> video;
    Viewport size;
    std::optional<double> last_time;
    double next_frame_after = 0;
  };

  // Numbers only go up, so a file that is still being written keeps its name.
  std::filesystem::path new_path(const App& app, std::string_view extension) {
    for (;;) {
      const std::string name =
          fmt::format("{}-{:03}{}", app.source()->file_stem(), ++last_number_, extension);
      if (!std::filesystem::exists(app.save_folder / name)) {
        return std::filesystem::absolute(app.save_folder / name).lexically_normal();
      }
    }
  }

  static void tell_when_saved(App& app, const std::filesystem::path& path, std::function<void()> save) {
    app.when_ready(std::async(std::launch::async, std::move(save)),
                   [&app, path] { app.notices.tell("Saved " + path.string()); });
  }

  void take_picture(App& app) {
    if (app.frame() == nullptr) return;
    const std::filesystem::path path = new_path(app, ".png");
    require_writable(path, false);
    app.with_snapshot([&app, path](Snapshot snapshot) {
      PictureMoment moment{app.source()->origin, std::move(snapshot)};
      if (moment.checkpoint.size() > kMostBodiesInPicture && !app.rewind.timeline().marks.empty()) {
        app.notices.tell(
            "This many bodies do not fit in a picture, so opening it replays the scene without your changes. "
            "Save the bodies to keep them.");
      }
      tell_when_saved(app, path,
                      [path, image = photograph(app, window_pixels()), moment = std::move(moment)] {
                        save_picture(path, image, moment, false);
                      });
    });
  }

  void record(App& app) {
    if (app.frame() == nullptr) return;
    const std::filesystem::path path = new_path(app, ".mp4");
    recording_ = {path, std::make_shared<VideoWriter>(path, kVideoFramesPerSecond, false), window_pixels()};
    set_interval(app);
    app.play();
  }

  static void set_interval(App& app) {
    app.frame_interval = app.natural_pace() * std::min(app.speed, kFastestVideoSpeed) / kVideoFramesPerSecond;
  }

  // The run waits for each frame to be taken, and is shown no faster than the video will play.
  void film(App& app) {
    set_interval(app);
    Recording& recording = *recording_;
    const Frame* frame = app.frame();
    if (frame != nullptr && frame->time != recording.last_time && recording.video->is_ready()) {
      recording.video->add(photograph(app, recording.size));
      recording.last_time = frame->time;
      recording.next_frame_after = ImGui::GetTime() + 1 / kVideoFramesPerSecond;
    }
    const double next_frame_at = ImGui::GetTime() + 1.5 * ImGui::GetIO().DeltaTime;
    app.holds_frame = frame != nullptr &&
                      (frame->time != recording.last_time || next_frame_at < recording.next_frame_after);
  }

  void stop(App& app) {
    const Recording recording = *recording_;
    end_recording(app);
    if (recording.video->frames() > 0) {
      tell_when_saved(app, recording.path, [video = recording.video] { video->finish(); });
    }
  }

  void end_recording(App& app) {
    recording_.reset();
    app.frame_interval.reset();
    app.holds_frame = false;
  }

  int last_number_ = 0;
  std::optional<Recording> recording_;
};

}  // namespace

std::unique_ptr<Panel> make_capture(App& app) { return std::make_unique<Capture>(app); }

}  // namespace orrery::ui
