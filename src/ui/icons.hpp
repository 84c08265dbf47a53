#pragma once

#include <imgui.h>

namespace orrery::ui {

enum class Icon {
  Play,
  Pause,
  Step,
  Reset,
  Camera,
  Record,
  Stop,
  Expand,
  Help,
  Minus,
  Plus,
  Close,
  Down,
  Folder
};

// Icons are drawn as shapes, so they are sharp at any scale. `size` is their width and height.
void draw_icon(ImDrawList& list, Icon icon, ImVec2 center, float size, ImU32 color);

}  // namespace orrery::ui
