#include <fmt/format.h>
#include <imgui_internal.h>

#include <algorithm>
#include <cmath>

#include "ui/widgets.hpp"

namespace orrery::ui {
namespace {

constexpr float kLabelColumn = 104;

// ImGui takes a null end to mean that the text ends at a zero byte.
std::string_view never_null(std::string_view words) { return words.empty() ? "" : words; }

}  // namespace

void landmark(std::string_view name) {
  auto* landmarks = static_cast<std::vector<Landmark>*>(ImGui::GetIO().UserData);
  if (landmarks == nullptr || ImGui::GetCurrentWindow()->Hidden || !ImGui::IsItemVisible()) return;
  landmarks->push_back({std::string(name), ImGui::GetItemRectMin(), ImGui::GetItemRectMax()});
}

void text(std::string_view words, ImU32 color, float size) {
  words = never_null(words);
  ImGui::PushFont(nullptr, size);
  ImGui::PushStyleColor(ImGuiCol_Text, color);
  ImGui::TextUnformatted(words.data(), words.data() + words.size());
  ImGui::PopStyleColor();
  ImGui::PopFont();
}

void paragraph(std::string_view words, ImU32 color, float size) {
  ImGui::PushTextWrapPos(0);
  text(words, color, size);
  ImGui::PopTextWrapPos();
}

void heading(std::string_view words) {
  if (ImGui::GetCursorPosY() > 2 * ImGui::GetStyle().WindowPadding.y) ImGui::Dummy({0, dp(2)});
  text(words, color::kAccent, kSmallText);
}

void tooltip(std::string_view words, std::string_view footnote) {
  if (words.empty() || !ImGui::IsItemHovered(ImGuiHoveredFlags_ForTooltip) || ImGui::IsItemActive()) return;
  // At the foot of the screen there is no room below the mouse, and beside it lies the item itself.
  const ImVec2 screen = ImGui::GetIO().DisplaySize;
  if (ImGui::GetItemRectMin().y > screen.y - dp(60)) {
    const float x = ImGui::GetMousePos().x;
    ImGui::SetNextWindowPos({x, screen.y - dp(64)}, ImGuiCond_Always, {x / screen.x, 1});
  }
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {dp(10), dp(7)});
  if (ImGui::BeginTooltip()) {
    ImGui::PushTextWrapPos(dp(330));
    text(words, color::kText, kSmallText);
    if (!footnote.empty()) text(footnote, color::kDim, kSmallText);
    ImGui::PopTextWrapPos();
    ImGui::EndTooltip();
  }
  ImGui::PopStyleVar();
}

ImVec2 text_size(std::string_view words, float size) {
  words = never_null(words);
  ImGui::PushFont(nullptr, size);
  const ImVec2 extent = ImGui::CalcTextSize(words.data(), words.data() + words.size());
  ImGui::PopFont();
  return extent;
}

void draw_text(ImDrawList& list, ImVec2 anchor, ImVec2 alignment, std::string_view words, ImU32 color,
               float size) {
  words = never_null(words);
  const ImVec2 corner = ImFloor(anchor - text_size(words, size) * alignment);
  ImGui::PushFont(nullptr, size);
  list.AddText(ImGui::GetFont(), ImGui::GetFontSize(), corner, ImGui::GetColorU32(color), words.data(),
               words.data() + words.size());
  ImGui::PopFont();
}

void row_label(std::string_view label, std::string_view help, std::string_view footnote) {
  const float left = ImGui::GetCursorPosX();
  ImGui::AlignTextToFramePadding();
  text(label, color::kDim);
  tooltip(help, footnote);
  ImGui::SameLine();
  ImGui::SetCursorPosX(std::max(ImGui::GetCursorPosX(), left + dp(kLabelColumn)));
  ImGui::SetNextItemWidth(-FLT_MIN);
}

void reading(std::string_view label, std::string_view value, std::string_view help) {
  ImGui::PushStyleVarY(ImGuiStyleVar_ItemSpacing, dp(3));
  ImGui::BeginGroup();
  text(label, color::kDim, kSmallText);
  ImGui::SameLine();
  const float spare = ImGui::GetContentRegionAvail().x - text_size(value, kSmallText).x - 1;
  ImGui::SetCursorPosX(ImGui::GetCursorPosX() + std::max(spare, 0.0F));
  paragraph(value, color::kText);
  ImGui::EndGroup();
  ImGui::PopStyleVar();
  tooltip(help);
}

void figure(std::string_view value, std::string_view caption, float width) {
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  const ImVec2 size{width, dp(52)};
  ImGui::Dummy(size);
  ImDrawList& list = *ImGui::GetWindowDrawList();
  list.AddRectFilled(corner, corner + size, color::with_alpha(color::kField, 14), dp(6));
  draw_text(list, corner + ImVec2(width / 2, dp(6)), {0.5F, 0}, value, color::kText, kLargeText);
  draw_text(list, corner + ImVec2(width / 2, size.y - dp(6)), {0.5F, 1}, caption, color::kDim, kSmallText);
}

void progress_bar(float fraction, float width, ImU32 color) {
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  const ImVec2 size{width, dp(4)};
  ImGui::Dummy(size);
  ImDrawList& list = *ImGui::GetWindowDrawList();
  list.AddRectFilled(corner, corner + size, color::kHovered, dp(2));
  if (fraction > 0)
    list.AddRectFilled(corner, corner + size * ImVec2(std::min(fraction, 1.0F), 1), color, dp(2));
}

std::string with_commas(int64_t count) { return fmt::to_string(fmt::group_digits(count)); }

std::string with_prefix(double value) {
  for (const std::string_view prefix : {"", " k", " M", " G", " T"}) {
    if (std::abs(value) < 999.5) return fmt::format("{:.3g}{}", value, prefix);
    value /= 1000;
  }
  return fmt::format("{:.3g} P", value);
}

}  // namespace orrery::ui
