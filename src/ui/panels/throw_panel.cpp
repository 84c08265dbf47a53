#include <fmt/format.h>

#include <numbers>

#include "core/text.hpp"
#include "driver/editing/throwing.hpp"
#include "ui/app.hpp"
#include "ui/panel.hpp"
#include "ui/parameter_control.hpp"

namespace orrery::ui {
namespace {

// As shares of the camera's distance: the drag that gives the speed of a circular orbit, and the usual size.
constexpr double kCircularDrag = 0.1;
constexpr double kUsualSize = 0.15;
constexpr double kOrbitsPreviewed = 0.9;
constexpr double kLowestElevationOverPlane = 15;

// Under the mouse, in the level plane through the camera's target, where discs and planets lie. Seen too
// nearly edge-on for that, in the plane that faces the camera.
Vec3d point_under(const App& app, ImVec2 mouse) {
  const Camera& camera = app.camera;
  const Vec3d facing = camera.unproject(mouse.x, mouse.y, camera.distance, app.viewport);
  if (std::abs(camera.elevation) < kLowestElevationOverPlane) return facing;
  const Vec3d ray = camera.unproject(mouse.x, mouse.y, 2 * camera.distance, app.viewport) - facing;
  const double further = (camera.target.z - facing.z) / ray.z;
  return facing + (further > -1 && further < 2 ? further : 2) * ray;
}

std::optional<ImVec2> on_screen(const App& app, Vec3d place) {
  const auto point = app.camera.project(place, app.viewport);
  if (!point) return {};
  return ImVec2(static_cast<float>(point->x), static_cast<float>(point->y));
}

// Press where it starts, drag out its velocity and let go. The run waits meanwhile.
class ThrowPanel final : public Panel {
 public:
  explicit ThrowPanel(App& app) {
    int key = ImGuiKey_1;
    for (const ProjectileInfo& projectile : projectile_table()) {
      app.commands.add({command_name(projectile), key++, [this, &projectile] { take_up(projectile); }});
    }
  }

  void update(App& app) override {
    if (loads_ != app.status().loads) mass_ = size_ = std::nullopt;
    const bool is_called_off = (keys_are_free() && ImGui::IsKeyPressed(ImGuiKey_Escape)) || app.is_opening();
    loads_ = app.status().loads;
    if (is_called_off) projectile_ = nullptr;
    if (!aim_) return;
    if (projectile_ != nullptr && ImGui::IsMouseDown(ImGuiMouseButton_Left)) return preview(app);
    if (projectile_ != nullptr) release(app);
    if (aim_->was_playing) app.worker.play();
    aim_.reset();
  }

  bool use_mouse(App& app) override {
    if (projectile_ == nullptr || app.is_opening()) return false;
    ImGui::SetMouseCursor(ImGuiMouseCursor_Hand);
    if (ImGui::IsMouseClicked(ImGuiMouseButton_Left) && ImGui::GetIO().KeyMods == 0) begin_aiming(app);
    if (aim_) aim_->tip = point_under(app, ImGui::GetMousePos());
    return aim_.has_value();
  }

  void draw(App& app) override {
    heading("Throw in");
    const float width = shared_width(2);
    for (const ProjectileInfo& projectile : projectile_table()) {
      if ((&projectile - projectile_table().data()) % 2 == 1) ImGui::SameLine();
      app.commands.button(command_name(projectile), projectile.name, width,
                          &projectile == projectile_ ? Emphasis::Selected : Emphasis::Plain);
    }
    if (projectile_ == nullptr) return paragraph("Or click a body to inspect, follow, edit or delete it.");
    paragraph(projectile_->help);
    ask_for(app,
            {.name = "mass",
             .help = "Mass of the whole",
             .field = &mass_,
             .dimension = Dimension::Mass,
             .min = kAboveZero},
            mass(app));
    if (projectile_->model == nullptr) return;
    ask_for(app,
            {.name = "size",
             .help = "Width of its bright part",
             .field = &size_,
             .dimension = Dimension::Length,
             .min = kAboveZero},
            size(app));
  }

  void draw_overlay(App& app) override {
    if (projectile_ == nullptr) return;
    ImDrawList& list = *ImGui::GetBackgroundDrawList();
    if (aim_) draw_aim(app, list);
    if (ImGui::GetIO().WantCaptureMouse || !ImGui::IsMousePosValid()) return;
    const std::string words =
        aim_ ? format_quantity(norm(start(app).velocity), Dimension::Velocity, app.units())
             : fmt::format("Drag to throw a {}. Escape stops.", lower_case(projectile_->name));
    draw_text(list, ImGui::GetMousePos() + ImVec2(dp(18), dp(18)), {0, 0}, words, color::kText, kSmallText);
  }

 private:
  struct Aim {
    Vec3d origin{};
    Vec3d tip{};
    bool was_playing = false;
    double speed_per_length = 0;
    double duration = 0;
    std::shared_future<SceneSketch> sketch;
    std::optional<Vec3d> previewed_tip;
    std::vector<Vec3d> path;
  };

  static std::string command_name(const ProjectileInfo& projectile) {
    return "Throw a " + lower_case(projectile.name);
  }

  static void ask_for(App& app, const Parameter& parameter, double automatic) {
    SettingsText edits;
    parameter_row(parameter, app.units(), edits, {automatic, "in proportion to the scene"});
    for (const auto& [key, value] : edits) parameter.set(value, app.units());
  }

  void take_up(const ProjectileInfo& projectile) {
    projectile_ = projectile_ == &projectile ? nullptr : &projectile;
    mass_ = size_ = std::nullopt;
  }

  double mass(const App& app) const {
    return mass_.value_or(usual_mass(*projectile_, app.status().setup->statistics));
  }
  double size(const App& app) const { return size_.value_or(kUsualSize * app.camera.distance); }

  PointMass start(const App& app) const {
    return {mass(app), aim_->origin, aim_->speed_per_length * (aim_->tip - aim_->origin)};
  }

  void begin_aiming(App& app) {
    const Setup& setup = *app.status().setup;
    const Vec3d origin = point_under(app, ImGui::GetMousePos());
    const double reach = kCircularDrag * app.camera.distance;
    const double radius = std::max(norm(origin - app.camera.target), reach);
    double speed = std::sqrt(setup.statistics.gravitational_constant *
                             (setup.statistics.total_mass + mass(app)) / radius);
    // The circular speed in the potentials, as if all of their mass lay at the camera's target.
    speed = std::hypot(speed,
                       std::sqrt(radius * norm(setup.plan.terms.acceleration_at(origin, app.status().time))));
    aim_ = {.origin = origin,
            .was_playing = app.status().playing,
            .speed_per_length = speed / reach,
            .duration = kOrbitsPreviewed * 2 * std::numbers::pi * radius / speed};
    app.worker.pause();
    aim_->sketch =
        app.worker.ask("", [](Driver& driver) { return sketch_scene(driver.simulation(), driver.moment()); });
  }

  // One path is worked out at a time, off this thread, for wherever the mouse is by then.
  void preview(const App& app) {
    if (is_ready(coming_path_)) {
      std::vector<Vec3d> path = coming_path_.get();
      if (aim_->previewed_tip) aim_->path = std::move(path);
    }
    const bool has_sketch = aim_->sketch.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    if (coming_path_.valid() || !has_sketch || aim_->previewed_tip == aim_->tip) return;
    aim_->previewed_tip = aim_->tip;
    coming_path_ = std::async(std::launch::async,
                              [sketch = aim_->sketch, start = start(app), duration = aim_->duration] {
                                return preview_path(sketch.get(), start, duration);
                              });
  }

  void release(App& app) {
    const Throw thrown{projectile_, start(app), size(app)};
    const auto make = [thrown, seed = ++throws_](Driver& driver) -> BodyEdit {
      return AddBodies{std::make_shared<Snapshot>(make_projectile(driver.simulation(), thrown, seed))};
    };
    app.when_ready(app.rewind.edit("throwing a " + lower_case(projectile_->name), make), [] {});
  }

  void draw_aim(const App& app, ImDrawList& list) const {
    const std::vector<Vec3d>& path = aim_->path;
    for (size_t k = 1; k < path.size(); ++k) {
      const std::optional<ImVec2> from = on_screen(app, path[k - 1]);
      const std::optional<ImVec2> to = on_screen(app, path[k]);
      const auto alpha = static_cast<unsigned>(235 - 205 * k / path.size());
      if (from && to) list.AddLine(*from, *to, color::with_alpha(color::kSeries[5], alpha), dp(2));
    }
    const std::optional<ImVec2> origin = on_screen(app, aim_->origin);
    const std::optional<ImVec2> tip = on_screen(app, aim_->tip);
    if (!origin || !tip) return;
    list.AddLine(*origin, *tip, color::kAccent, dp(2));
    list.AddCircleFilled(*origin, dp(5), color::kAccent);
    list.AddCircle(*tip, dp(4), color::kAccent, 0, dp(1.5F));
  }

  const ProjectileInfo* projectile_ = nullptr;
  std::optional<double> mass_;
  std::optional<double> size_;
  std::optional<Aim> aim_;
  std::future<std::vector<Vec3d>> coming_path_;
  uint64_t loads_ = 0;
  int64_t throws_ = 0;
};

}  // namespace

std::unique_ptr<Panel> make_throw_panel(App& app) { return std::make_unique<ThrowPanel>(app); }

}  // namespace orrery::ui
