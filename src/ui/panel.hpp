#pragma once

#include <memory>
#include <span>
#include <string_view>

namespace orrery::ui {

class App;

// A piece of the interface: a card, a dialog, an overlay or a mouse tool. Every call comes from the main
// thread, within an ImGui frame. What one throws is shown to the user, and the window goes on.
class Panel {
 public:
  virtual ~Panel() = default;

  // Every frame, even while the panel is closed or the interface hidden. Dialogs are drawn here.
  virtual void update(App& /*app*/) {}
  // The contents, in the place that the panel's row names. Only while a scene is open.
  virtual void draw(App& /*app*/) {}
  // Marks on the picture, in ImGui::GetBackgroundDrawList(). Only while App::frame() is not null.
  virtual void draw_overlay(App& /*app*/) {}
  // While the mouse is on the picture, or was pressed there. True keeps it from the rows that follow, the
  // last of which moves the camera.
  virtual bool use_mouse(App& /*app*/) { return false; }
};

enum class Place {
  Nowhere,
  Left,       // a card with a tab, for controls
  Right,      // a card with a tab, for readings
  Transport,  // the free stretch of the transport bar
};

using PanelFactory = std::unique_ptr<Panel>(App& app);

struct PanelInfo {
  std::string_view name;  // a row with the name of an earlier one is drawn at the foot of that one's card
  std::string_view help;
  Place place = Place::Nowhere;
  float width = 320;  // at a display scale of 1
  PanelFactory* make = nullptr;
};

std::span<const PanelInfo> panel_table();

}  // namespace orrery::ui
