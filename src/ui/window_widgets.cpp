#include <imgui_internal.h>

#include "ui/widgets.hpp"

namespace orrery::ui {
namespace {

constexpr ImGuiWindowFlags kFixed = ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize |
                                    ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoSavedSettings;

}  // namespace

bool begin_card(const std::string& id, ImVec2 anchor, ImVec2 alignment, ImVec2 size, ImGuiWindowFlags flags) {
  ImGui::SetNextWindowPos(anchor, ImGuiCond_Always, alignment);
  ImGui::SetNextWindowSize(size);
  return ImGui::Begin(id.c_str(), nullptr, flags | kFixed | ImGuiWindowFlags_NoFocusOnAppearing);
}

bool begin_dialog(const char* title, bool& open, float width, float height) {
  if (open && !ImGui::IsPopupOpen(title)) {
    // One dialog at a time: the others wait.
    if (ImGui::GetTopMostPopupModal() != nullptr) return false;
    ImGui::OpenPopup(title);
  }
  const ImVec2 screen = ImGui::GetIO().DisplaySize;
  const ImVec2 most = ImMax(screen - ImVec2(dp(32), dp(32)), ImVec2(1, 1));
  ImGui::SetNextWindowPos(screen / 2, ImGuiCond_Always, {0.5F, 0.5F});
  ImGui::SetNextWindowSizeConstraints({0, 0}, most);
  ImGui::SetNextWindowSize(ImMin(ImVec2(dp(width), dp(height)), most));
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {dp(22), dp(18)});
  const bool shown = ImGui::BeginPopupModal(title, nullptr, kFixed);
  ImGui::PopStyleVar();
  if (!shown) return false;
  text(title, color::kText, kLargeText);
  ImGui::SameLine();
  ImGui::SetCursorPosX(ImGui::GetCursorPosX() + ImGui::GetContentRegionAvail().x - dp(26));
  const bool clicked_outside = ImGui::IsMouseClicked(ImGuiMouseButton_Left) && !ImGui::IsWindowAppearing() &&
                               !ImGui::GetCurrentWindow()->Rect().Contains(ImGui::GetMousePos());
  if (icon_button("Close", Icon::Close, dp(26)) || ImGui::IsKeyPressed(ImGuiKey_Escape) || clicked_outside) {
    open = false;
  }
  return true;
}

void end_dialog(bool open) {
  if (!open) ImGui::CloseCurrentPopup();
  ImGui::EndPopup();
}

}  // namespace orrery::ui
