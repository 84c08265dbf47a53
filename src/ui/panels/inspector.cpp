#include <fmt/format.h>
#include <imgui_internal.h>

#include <chrono>
#include <utility>

#include "driver/editing/inspection.hpp"
#include "render/shot.hpp"
#include "ui/app.hpp"
#include "ui/panel.hpp"

namespace orrery::ui {
namespace {

using WallClock = std::chrono::steady_clock;

// Finding the host reads every body, so it gets only this small a part of the time.
constexpr int kPausesPerHostSearch = 40;

// How near a click has to be, at a display scale of 1.
constexpr float kReach = 14;

struct Click {
  Camera camera;
  Viewport viewport{};
  ImVec2 point;
  double reach = 0;
  bool sees_dark_matter = false;

  // The nearest on screen. A named body wins over the crowd round it, and a star over dark matter.
  std::optional<BodyHandle> pick(const Snapshot& bodies) const {
    std::optional<BodyHandle> best;
    double best_score = std::numeric_limits<double>::infinity();
    for (size_t i = 0; i < bodies.size(); ++i) {
      const bool is_dark = bodies.kind[i] == Kind::Dark;
      const auto seen =
          is_dark && !sees_dark_matter ? std::nullopt : camera.project(bodies.position[i], viewport);
      if (!seen) continue;
      // A sphere that fills much of the picture can be clicked anywhere.
      const double radius = bodies.radius.empty() ? 0 : bodies.radius[i];
      const double miss = std::sqrt(square(seen->x - point.x) + square(seen->y - point.y));
      const bool is_on_sphere = radius > 0 && norm(camera.unproject(point.x, point.y, seen->depth, viewport) -
                                                   bodies.position[i]) < radius;
      if (miss > reach && !is_on_sphere) continue;
      const bool is_named = !bodies.name.empty() && !bodies.name[i].empty();
      const double score = std::min(miss, reach) + (is_named ? 0 : is_dark ? 2 * reach : reach);
      if (score >= best_score) continue;
      best_score = score;
      best = BodyHandle::of(bodies, i);
    }
    return best;
  }
};

// What is known of the selected body. A copy goes to the worker, and comes back brought up to date.
struct Selection {
  std::optional<Click> click;  // until it has been looked into
  std::optional<BodyHandle> body;
  std::optional<Host> host;
  WallClock::time_point search_again;
  std::optional<Inspection> found;
  double time = 0;

  void refresh(Driver& driver, bool must_search) {
    Simulation& simulation = driver.simulation();
    if (click) body = click->pick(driver.snapshot());
    click.reset();
    found.reset();
    if (!body) return;
    const std::optional<size_t> index = body->find(simulation.labels());
    if (!index) return;
    body->index = *index;
    const WallClock::time_point began = WallClock::now();
    if (must_search || began >= search_again) {
      host = find_host(simulation.snapshot(), *index);
      search_again = began + kPausesPerHostSearch * (WallClock::now() - began);
    }
    found = inspect(simulation, *body, host);
    time = simulation.time();
  }
};

// Click a body to see it in numbers, follow it, change it or delete it.
class Inspector final : public Panel {
 public:
  explicit Inspector(App& app) {
    app.commands.add({"Follow the selected body", ImGuiKey_L, [this, &app] {
                        if (found() != nullptr) app.view.follow = is_followed(app) ? "none" : number();
                      }});
    app.commands.add({"Delete the selected body", ImGuiKey_Delete, [this, &app] {
                        if (found() == nullptr) return;
                        apply(app, "deleting " + found()->name, RemoveBody{found()->body});
                      }});
  }

  bool use_mouse(App& app) override {
    const ImGuiIO& io = ImGui::GetIO();
    const bool was_dragged = io.MouseDragMaxDistanceSqr[0] >= io.MouseDragThreshold * io.MouseDragThreshold;
    if (!ImGui::IsMouseReleased(ImGuiMouseButton_Left) || was_dragged) return false;
    deselect();
    const bool sees_dark_matter = Shot{*app.frame(), app.camera, app.view}.shows_dark_matter();
    selection_ =
        Selection{.click = Click{app.camera, app.viewport, io.MousePos, dp(kReach), sees_dark_matter}};
    return true;
  }

  void update(App& app) override {
    if (app.is_opening() || (keys_are_free() && ImGui::IsKeyPressed(ImGuiKey_Escape))) deselect();
    if (!selection_) return;
    if (is_ready(refreshed_)) {
      // Bodies are followed by their number, which changes as others come and go.
      const bool was_followed = found() != nullptr && is_followed(app);
      selection_ = refreshed_.get();
      if (was_followed) app.view.follow = found() != nullptr ? number() : "none";
      if (!selection_->body) return deselect();
    }
    is_stale_ = is_stale_ || app.frame_is_new();
    if (refreshed_.valid() || !is_stale_) return;
    is_stale_ = false;
    const bool must_search = std::exchange(setup_, app.status().setup) != app.status().setup;
    refreshed_ = app.worker.ask("", [known = *selection_, must_search](Driver& driver) {
      Selection selection = known;
      selection.refresh(driver, must_search);
      return selection;
    });
  }

  void draw_overlay(App& app) override {
    if (found() == nullptr) return;
    const BodyState& state = found()->state;
    const Vec3d place = state.position + (app.frame()->time - selection_->time) * state.velocity;
    if (const auto point = app.camera.project(is_followed(app) ? app.camera.target : place, app.viewport)) {
      const ImVec2 centre(static_cast<float>(point->x), static_cast<float>(point->y));
      ImGui::GetBackgroundDrawList()->AddCircle(centre, dp(kReach), color::kAccent, 0, dp(1.5F));
    }
    const ImVec2 corner = ImGui::GetIO().DisplaySize - ImVec2(dp(10), dp(68));
    ImGui::SetNextWindowSizeConstraints({dp(320), 0}, {dp(320), std::max(corner.y - dp(58), dp(40))});
    // It may lie over a card of readings.
    ImGui::SetNextWindowBgAlpha(1);
    if (begin_card("inspector", corner, {1, 1}, {dp(320), 0})) draw_card(app, *found());
    if (!ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopup))
      ImGui::BringWindowToDisplayFront(ImGui::GetCurrentWindow());
    ImGui::End();
  }

 private:
  const Inspection* found() const { return selection_ && selection_->found ? &*selection_->found : nullptr; }
  std::string number() const { return fmt::to_string(found()->body.index + 1); }
  bool is_followed(const App& app) const {
    return app.view.follow == number() || app.view.follow == found()->name;
  }

  void deselect() {
    selection_.reset();
    refreshed_ = {};
    is_stale_ = true;
  }

  static void apply(App& app, std::string description, const BodyEdit& edit) {
    app.when_ready(app.rewind.edit(std::move(description), [edit](Driver&) { return edit; }), [] {});
  }

  void draw_card(App& app, const Inspection& body) {
    ImGui::PushID(static_cast<int>(body.body.id));
    text(body.name, color::kText, kLargeText);
    ImGui::SameLine();
    text(kind_name(body.kind), color::kDim, kSmallText);
    ImGui::SameLine();
    ImGui::SetCursorPosX(ImGui::GetCursorPosX() + ImGui::GetContentRegionAvail().x - dp(24));
    const bool closes = icon_button("Deselect", Icon::Close, dp(24));

    SetBody edit{.body = body.body};
    row_label("Mass");
    bool is_edited =
        number_field(app, "Body mass", format_quantity(body.state.mass, Dimension::Mass, app.units()),
                     Dimension::Mass, 0, edit.mass);
    reading("Speed", format_quantity(norm(body.state.velocity), Dimension::Velocity, app.units()));
    if (fold("Position and velocity")) {
      is_edited |= vector_fields(app, "Position", body.state.position, Dimension::Length, edit.position);
      is_edited |= vector_fields(app, "Velocity", body.state.velocity, Dimension::Velocity, edit.velocity);
    }
    if (is_edited) apply(app, "editing " + body.name, edit);
    if (!body.host.empty()) draw_orbit(body, app.units());

    const float width = shared_width(2);
    app.commands.button("Follow the selected body", "Follow", width,
                        is_followed(app) ? Emphasis::Selected : Emphasis::Plain);
    ImGui::SameLine();
    app.commands.button("Delete the selected body", "Delete", width);
    ImGui::PopID();
    if (closes) deselect();
  }

  static bool number_field(App& app, const std::string& name, std::string shown, Dimension dimension,
                           float width, std::optional<double>& value) {
    const std::optional<std::string> typed = text_field(name, std::move(shown), {}, width);
    return typed && app.guard([&] { value = parse_quantity(*typed, dimension, app.units()); });
  }

  static bool vector_fields(App& app, std::string_view name, Vec3d vector, Dimension dimension,
                            std::array<std::optional<double>, 3>& values) {
    const std::string unit = unit_name(dimension, app.units());
    text(unit.empty() ? std::string(name) : fmt::format("{}, in {}", name, unit), color::kDim, kSmallText);
    const float width = shared_width(3);
    bool is_edited = false;
    for (int axis = 0; axis < 3; ++axis) {
      if (axis > 0) ImGui::SameLine();
      is_edited |= number_field(app, fmt::format("{} {}", name, "xyz"[axis]),
                                fmt::format("{:.5g}", vector[axis]), dimension, width, values[axis]);
    }
    return is_edited;
  }

  static void draw_orbit(const Inspection& body, const Units& units) {
    const Orbit& orbit = body.orbit;
    const auto length = [&](double value) { return format_quantity(value, Dimension::Length, units); };
    const auto degrees = [](double angle) {
      return fmt::format("{:.1f}°", angle / kDegree + (angle < 0 ? 360 : 0));
    };
    heading("Orbit round " + body.host);
    reading("Distance", length(body.distance));
    if (body.period) {
      reading("Semi-axis", length(orbit.semi_major_axis()), "Semi-major axis");
      reading("Period", format_quantity(*body.period, Dimension::Time, units));
    } else {
      reading("Pericentre", length(orbit.pericentre));
    }
    reading("Eccentricity", fmt::format("{:.4f}", orbit.eccentricity));
    reading("Inclination", degrees(orbit.inclination), "To the x-y plane");
    reading("Ω, ω, f",
            fmt::format("{}  {}  {}", degrees(orbit.node), degrees(orbit.argument), degrees(orbit.anomaly)),
            "Longitude of the ascending node, argument of the pericentre and true anomaly");
  }

  std::optional<Selection> selection_;
  std::future<Selection> refreshed_;
  std::shared_ptr<const Setup> setup_;
  bool is_stale_ = true;
};

}  // namespace

std::unique_ptr<Panel> make_inspector(App& app) { return std::make_unique<Inspector>(app); }

}  // namespace orrery::ui
