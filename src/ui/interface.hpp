#pragma once

#include "ui/app.hpp"
#include "ui/layout.hpp"
#include "ui/panel.hpp"

namespace orrery::ui {

// ImGui's and ImPlot's contexts, drawing into the current GL context.
class ImGuiScope {
 public:
  ImGuiScope();
  ImGuiScope(const ImGuiScope&) = delete;
  ~ImGuiScope();
};

// The whole window but for the platform: whoever owns it feeds input events and the display's size to
// ImGui::GetIO(), and asks for frames. So tests run it on a context with no display.
class Interface {
 public:
  explicit Interface(Layout layout = {});

  // The first half of a frame: answers the input. `display_scale` is the size of the interface in the mouse's
  // coordinates.
  void lay_out(float display_scale);
  // The second half: draws the picture and the interface over it.
  void paint(unsigned framebuffer);

  App& app() { return app_; }
  const Layout& layout() const { return layout_; }
  // Whether the last frame showed nothing new, so that the next can wait for input.
  bool is_at_rest() const { return seconds_at_rest_ > kSecondsToSettle; }

 private:
  static constexpr float kSecondsToSettle = 0.5F;

  struct Row {
    const PanelInfo* info;
    std::unique_ptr<Panel> panel;
  };

  void call_panel(const std::function<void()>& call);
  void use_mouse();
  Margins draw_surroundings();
  float draw_side(Place side, std::string& open, float bottom);
  void draw_picture(unsigned framebuffer);

  ImGuiScope imgui_;
  App app_;
  Layout layout_;
  std::vector<Row> rows_;
  float display_scale_ = 0;
  Margins margins_{};
  double lay_out_milliseconds_ = 0;

  // What the picture was last drawn with.
  struct Framing {
    Camera camera;
    ViewSettings view;
    Viewport viewport;
    Margins margins;
    bool operator==(const Framing&) const = default;
  } shot_{};
  float seconds_at_rest_ = 0;
};

}  // namespace orrery::ui
