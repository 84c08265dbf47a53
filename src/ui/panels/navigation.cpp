#include <cmath>

#include "ui/app.hpp"
#include "ui/panel.hpp"

namespace orrery::ui {
namespace {

constexpr double kDegreesPerPixel = 0.3;
constexpr double kZoomPerNotch = 0.2;
constexpr double kZoomSeconds = 0.08;
constexpr double kDistancesFlownInASecond = 0.5;

double axis(ImGuiKey negative, ImGuiKey positive) {
  return static_cast<double>(ImGui::IsKeyDown(positive)) - static_cast<double>(ImGui::IsKeyDown(negative));
}

// Moves the camera.
class Navigation final : public Panel {
 public:
  explicit Navigation(App& app) {
    app.commands.add({"Change what the camera follows", ImGuiKey_F, [&app] {
                        std::string& follow = app.view.follow;
                        follow = follow == "none" ? "center" : follow == "center" ? "densest" : "none";
                      }});
    app.commands.add({"Reset the camera", ImGuiKey_Home, [&app] {
                        if (app.frame() == nullptr) return;
                        app.view.follow = app.source()->settings.view.follow;
                        app.camera = Camera::from(app.source()->settings.view, *app.frame());
                      }});
  }

  void update(App& app) override {
    const ImGuiIO& io = ImGui::GetIO();
    if (app.frame() == nullptr) {
      zoom_to_come_ = 0;
      return;
    }
    if (zoom_to_come_ != 0) {
      const bool nearly_there = std::abs(zoom_to_come_) < 1e-3;
      const double now =
          nearly_there ? zoom_to_come_ : zoom_to_come_ * -std::expm1(-io.DeltaTime / kZoomSeconds);
      app.camera.zoom(std::exp(now));
      zoom_to_come_ -= now;
    }
    if (!keys_are_free() || io.KeyCtrl || io.KeyAlt || io.KeySuper) return;
    const Vec3d way{axis(ImGuiKey_A, ImGuiKey_D), axis(ImGuiKey_Q, ImGuiKey_E), axis(ImGuiKey_S, ImGuiKey_W)};
    if (way == Vec3d{}) return;
    const Vec3d move =
        way * (kDistancesFlownInASecond * (io.KeyShift ? 4 : 1) * std::min(io.DeltaTime, 0.2F));
    app.view.follow = "none";
    app.camera.fly(move.x, move.y, move.z);
  }

  bool use_mouse(App& app) override {
    const ImGuiIO& io = ImGui::GetIO();
    zoom_to_come_ -= kZoomPerNotch * io.MouseWheel;
    const bool left = ImGui::IsMouseDragging(ImGuiMouseButton_Left);
    const ImVec2 turn = io.MouseDelta * (kDegreesPerPixel / ImGui::GetStyle().FontScaleDpi);
    if (ImGui::IsMouseDragging(ImGuiMouseButton_Right) || ImGui::IsMouseDragging(ImGuiMouseButton_Middle) ||
        (left && io.KeyShift)) {
      app.view.follow = "none";
      app.camera.pan(io.MouseDelta.x, io.MouseDelta.y, app.viewport);
    } else if (left && io.KeyCtrl) {
      app.view.follow = "none";
      app.camera.look(-turn.x / 3, turn.y / 3);
    } else if (left) {
      app.camera.orbit(-turn.x, turn.y);
    }
    return true;
  }

 private:
  double zoom_to_come_ = 0;  // the logarithm of the distance's factor
};

}  // namespace

std::unique_ptr<Panel> make_navigation(App& app) { return std::make_unique<Navigation>(app); }

}  // namespace orrery::ui
