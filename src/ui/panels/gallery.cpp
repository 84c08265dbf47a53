#include <algorithm>

#include "ui/app.hpp"
#include "ui/panel.hpp"

namespace orrery::ui {
namespace {

constexpr float kLeastTileWidth = 150;
constexpr int kMostColumns = 5;

class Gallery final : public Panel {
 public:
  explicit Gallery(App& app) {
    app.commands.add({"Choose a scene", ImGuiKey_G, [this] { open_ = true; }});
  }

  void update(App& app) override {
    if (!begin_dialog("Scenes", open_, 1140)) return;
    const int columns =
        std::clamp(static_cast<int>(ImGui::GetContentRegionAvail().x / dp(kLeastTileWidth)), 1, kMostColumns);
    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {dp(10), dp(6)});
    const float width = shared_width(columns);
    std::string_view group;
    int column = 0;
    for (const SceneInfo& scene : scene_table()) {
      if (std::exchange(group, scene.group) != scene.group) {
        heading(scene.group);
        column = 0;
      }
      if (column++ % columns != 0) ImGui::SameLine();
      if (draw_tile(scene, width, app.source() != nullptr && app.source()->scene == &scene)) {
        app.open({{scene.name}});
        open_ = false;
      }
    }
    ImGui::PopStyleVar();
    end_dialog(open_);
  }

 private:
  bool draw_tile(const SceneInfo& scene, float width, bool is_open) {
    const bool clicked = ImGui::InvisibleButton(scene.name.c_str(), {width, std::floor(width * 0.5625F)});
    landmark("Scene/" + scene.name);
    const ImVec2 min = ImGui::GetItemRectMin();
    const ImVec2 max = ImGui::GetItemRectMax();
    ImDrawList& list = *ImGui::GetWindowDrawList();
    list.AddRectFilled(min, max, IM_COL32_BLACK, dp(8));
    draw_text(list, {min.x + dp(9), max.y - dp(6)}, {0, 1}, scene.title);
    const ImU32 edge = is_open ? color::kAccent : ImGui::IsItemHovered() ? color::kText : color::kField;
    list.AddRect(min, max, edge, dp(8), 0, dp(1));
    tooltip(scene.description, scene.reference);
    return clicked;
  }

  bool open_ = false;
};

}  // namespace

std::unique_ptr<Panel> make_gallery(App& app) { return std::make_unique<Gallery>(app); }

}  // namespace orrery::ui
