#include "ui/commands.hpp"

#include <imgui_internal.h>

#include "core/names.hpp"

namespace orrery::ui {

void Commands::run(std::string_view name) const { find_by_name(all_, name, "command").run(); }

void Commands::run_pressed() const {
  if (!keys_are_free()) return;
  for (const Command& command : all_) {
    const ImGuiInputFlags flags = command.repeats ? ImGuiInputFlags_Repeat : ImGuiInputFlags_None;
    if (command.key != ImGuiKey_None && ImGui::IsKeyChordPressed(command.key, flags)) command.run();
  }
}

void Commands::button(std::string_view name, std::string_view label, float width, Emphasis emphasis) const {
  finish_button(name, ui::button(label, width, emphasis));
}

void Commands::icon_button(std::string_view name, Icon icon, float size, Emphasis emphasis,
                           std::optional<ImU32> tint) const {
  finish_button(name, ui::icon_button(name, icon, size, emphasis, tint));
}

void Commands::finish_button(std::string_view name, bool clicked) const {
  const Command& command = find_by_name(all_, name, "command");
  tooltip(command.name, key_name(command.key));
  if (clicked) command.run();
}

std::string key_name(ImGuiKeyChord key) {
  if (key == ImGuiKey_None) return "";
  static constexpr std::pair<std::string_view, std::string_view> kPrinted[] = {
      {"LeftBracket", "["}, {"RightBracket", "]"}, {"Minus", "-"}, {"Equal", "="}, {"Arrow", ""}};
  std::string name = ImGui::GetKeyChordName(key);
  for (const auto& [ours, printed] : kPrinted) {
    if (name.ends_with(ours)) name.replace(name.size() - ours.size(), ours.size(), printed);
  }
  return name;
}

bool keys_are_free() {
  return !ImGui::GetIO().WantTextInput && !ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopup);
}

}  // namespace orrery::ui
