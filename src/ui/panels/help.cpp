#include "ui/app.hpp"
#include "ui/panel.hpp"

namespace orrery::ui {
namespace {

void key_line(std::string_view key, std::string_view meaning) {
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  const ImVec2 cap{text_size(key, kSmallText).x + dp(14), dp(21)};
  ImGui::Dummy({ImGui::GetContentRegionAvail().x, cap.y});
  ImDrawList& list = *ImGui::GetWindowDrawList();
  list.AddRectFilled(corner, corner + cap, color::kHovered, dp(5));
  draw_text(list, corner + cap / 2, {0.5F, 0.5F}, key, color::kText, kSmallText);
  draw_text(list, corner + ImVec2(std::max(dp(104), cap.x + dp(8)), cap.y / 2), {0, 0.5F}, meaning);
}

class Help final : public Panel {
 public:
  explicit Help(App& app) {
    app.commands.add({"Hide or show the interface", ImGuiKey_H, [&app] {
                        app.interface_hidden = !app.interface_hidden;
                        if (app.interface_hidden) app.notices.tell("H shows the interface again");
                      }});
    app.commands.add({"Full screen", ImGuiKey_F11, [&app] { app.fullscreen = !app.fullscreen; }});
    app.commands.add({"Help", ImGuiKey_F1, [this] { open_ = true; }});
    app.commands.add({"Quit", ImGuiMod_Ctrl | ImGuiKey_Q, [&app] { app.quit = true; }});
  }

  void update(App& app) override {
    if (keys_are_free() && ImGui::IsKeyPressed(ImGuiKey_Escape))
      app.fullscreen = app.interface_hidden = false;
    if (!begin_dialog("Mouse and keys", open_, 760)) return;
    std::vector<std::pair<std::string, std::string>> lines{{"Drag", "Orbit"},
                                                           {"Right drag", "Pan"},
                                                           {"Scroll", "Zoom"},
                                                           {"Ctrl+drag", "Look around"},
                                                           {"W A S D Q E", "Fly; faster with Shift"},
                                                           {"Click", "Inspect a body"},
                                                           {"Drop a file", "Open it"}};
    for (const Command& command : app.commands.all()) {
      if (command.key != ImGuiKey_None) lines.emplace_back(key_name(command.key), command.name);
    }
    if (ImGui::BeginTable("keys", 2)) {
      for (size_t i = 0; i < lines.size(); ++i) {
        if (i == 0 || i == (lines.size() + 1) / 2) ImGui::TableNextColumn();
        key_line(lines[i].first, lines[i].second);
      }
      ImGui::EndTable();
    }
    paragraph("Rest the mouse on any control to learn what it does.");
    end_dialog(open_);
  }

 private:
  bool open_ = false;
};

}  // namespace

std::unique_ptr<Panel> make_help(App& app) { return std::make_unique<Help>(app); }

}  // namespace orrery::ui
