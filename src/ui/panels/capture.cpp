#include <fmt/format.h>

#include "io/png.hpp"
#include "ui/app.hpp"
#include "ui/panel.hpp"

namespace orrery::ui {
namespace {

// The picture alone, as large as the window.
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
    app.commands.add({"Save a picture", ImGuiKey_P, [this, &app] { save_picture(app); }});
    app.commands.add({"Record a video, or stop", ImGuiKey_V,
                      [&app] { app.notices.tell("This build cannot record video"); }});
  }

 private:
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

  void save_picture(App& app) {
    if (app.frame() == nullptr) return;
    const std::filesystem::path path = new_path(app, ".png");
    auto write = [path, image = photograph(app, window_pixels())] { write_png(path, image, false); };
    app.when_ready(std::async(std::launch::async, std::move(write)),
                   [&app, path] { app.notices.tell("Saved " + path.string()); });
  }

  int last_number_ = 0;
};

}  // namespace

std::unique_ptr<Panel> make_capture(App& app) { return std::make_unique<Capture>(app); }

}  // namespace orrery::ui
