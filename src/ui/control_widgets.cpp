#include <fmt/format.h>
#include <imgui.h>
#include <imgui_internal.h>
#include <imgui_stdlib.h>

#include <algorithm>

#include "ui/widgets.hpp"

namespace orrery::ui {
namespace {

class NameScope {
 public:
  explicit NameScope(std::string_view name) { ImGui::PushID(name.data(), name.data() + name.size()); }
  NameScope(const NameScope&) = delete;
  ~NameScope() { ImGui::PopID(); }
};

float or_rest_of_row(float width) {
  return std::max(width > 0 ? width : ImGui::GetContentRegionAvail().x, 1.0F);
}

ImRect last_item() { return {ImGui::GetItemRectMin(), ImGui::GetItemRectMax()}; }

// A rectangle that answers the mouse, and lines up with text beside it.
bool hot_area(std::string_view name, ImVec2 size) {
  const NameScope scope(name);
  for (const ImGuiCol part : {ImGuiCol_Button, ImGuiCol_ButtonHovered, ImGuiCol_ButtonActive}) {
    ImGui::PushStyleColor(part, 0U);
  }
  const bool clicked = ImGui::Button("##area", size);
  ImGui::PopStyleColor(3);
  landmark(name);
  return clicked;
}

void fill(const ImRect& box, ImU32 color, float rounding = ImGui::GetStyle().FrameRounding) {
  ImGui::GetWindowDrawList()->AddRectFilled(box.Min, box.Max, ImGui::GetColorU32(color), rounding);
}

// Paints the last item's face, and gives the colour to write on it with.
ImU32 paint_face(Emphasis emphasis, float rounding = ImGui::GetStyle().FrameRounding) {
  const bool hovered = ImGui::IsItemHovered();
  if (emphasis == Emphasis::Primary) {
    fill(last_item(), hovered ? IM_COL32(255, 210, 156, 255) : color::kAccent, rounding);
    return color::kOnAccent;
  }
  if (emphasis == Emphasis::Selected) {
    fill(last_item(), color::with_alpha(color::kAccent, hovered ? 52 : 36), rounding);
    return color::kAccent;
  }
  const ImU32 resting = emphasis == Emphasis::Quiet ? 0 : color::kField;
  fill(last_item(), ImGui::IsItemActive() ? color::kPressed : hovered ? color::kHovered : resting, rounding);
  return emphasis == Emphasis::Quiet && !hovered ? IM_COL32(190, 198, 214, 255) : color::kText;
}

bool labelled_button(std::string_view name, std::string_view label, float width, Emphasis emphasis) {
  if (width <= 0) width = text_size(label).x + 2 * ImGui::GetStyle().FramePadding.x;
  const bool clicked = hot_area(name, {width, ImGui::GetFrameHeight()});
  const ImU32 ink = paint_face(emphasis);
  draw_text(*ImGui::GetWindowDrawList(), last_item().GetCenter(), {0.5F, 0.5F}, label, ink);
  return clicked;
}

std::string_view label_of(const Option& option) { return option.label.empty() ? option.value : option.label; }

std::string landmark_of(std::string_view name, const Option& option) {
  return fmt::format("{}/{}", name, option.value);
}

std::optional<std::string> side_by_side(std::string_view name, std::span<const Option> options,
                                        std::string_view current, float spare_each) {
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  fill({corner, corner + ImVec2(ImGui::GetContentRegionAvail().x, ImGui::GetFrameHeight())}, color::kField);
  std::optional<std::string> picked;
  for (const Option& option : options) {
    if (&option != options.data()) ImGui::SameLine(0, 0);
    ImGui::BeginDisabled(!option.enabled);
    const float width =
        &option == &options.back() ? or_rest_of_row(0) : text_size(label_of(option)).x + spare_each;
    const Emphasis emphasis = option.value == current ? Emphasis::Selected : Emphasis::Quiet;
    if (labelled_button(landmark_of(name, option), label_of(option), width, emphasis)) picked = option.value;
    ImGui::EndDisabled();
    tooltip(option.help);
  }
  return picked;
}

// A full row, with its label on the left.
bool row_button(std::string_view name, std::string_view label, Emphasis emphasis, bool has_arrow) {
  const bool clicked = hot_area(name, {or_rest_of_row(0), ImGui::GetFrameHeight()});
  const ImU32 ink = paint_face(emphasis);
  const ImRect box = last_item();
  ImDrawList& list = *ImGui::GetWindowDrawList();
  const ImVec2 arrow{box.Max.x - dp(13), box.GetCenter().y};
  list.PushClipRect(box.Min, box.Max - ImVec2(has_arrow ? dp(24) : 0, 0), true);
  draw_text(list, {box.Min.x + ImGui::GetStyle().FramePadding.x, arrow.y}, {0, 0.5F}, label, ink);
  list.PopClipRect();
  if (has_arrow) draw_icon(list, Icon::Down, arrow, dp(13), ImGui::GetColorU32(color::kDim));
  return clicked;
}

std::optional<std::string> as_menu(std::string_view name, std::span<const Option> options,
                                   std::string_view current) {
  const NameScope scope(name);
  const auto selected = std::ranges::find(options, current, &Option::value);
  if (row_button(name, selected != options.end() ? label_of(*selected) : current, Emphasis::Plain, true)) {
    ImGui::OpenPopup("menu");
  }
  float width = last_item().GetWidth();
  for (const Option& option : options) width = std::max(width, text_size(label_of(option)).x + dp(36));
  const ImVec2 corner = last_item().GetBL() + ImVec2(0, dp(3));
  ImGui::SetNextWindowPos(corner);
  ImGui::SetNextWindowSizeConstraints({width, 0},
                                      {width, std::max(ImGui::GetIO().DisplaySize.y - corner.y, dp(40))});
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {dp(4), dp(4)});
  ImGui::PushStyleVarY(ImGuiStyleVar_ItemSpacing, 0);
  std::optional<std::string> picked;
  if (ImGui::BeginPopup("menu")) {
    for (const Option& option : options) {
      ImGui::BeginDisabled(!option.enabled);
      const Emphasis emphasis = option.value == current ? Emphasis::Selected : Emphasis::Quiet;
      if (row_button(landmark_of(name, option), label_of(option), emphasis, false)) picked = option.value;
      ImGui::EndDisabled();
      tooltip(option.help);
    }
    if (picked || ImGui::IsKeyPressed(ImGuiKey_Escape)) ImGui::CloseCurrentPopup();
    ImGui::EndPopup();
  }
  ImGui::PopStyleVar(2);
  return picked;
}

}  // namespace

bool button(std::string_view label, float width, Emphasis emphasis) {
  return labelled_button(label, label, width, emphasis);
}

bool icon_button(std::string_view name, Icon icon, float size, Emphasis emphasis, std::optional<ImU32> tint) {
  const bool clicked = hot_area(name, {size, size});
  const ImU32 ink =
      paint_face(emphasis, emphasis == Emphasis::Primary ? size / 2 : ImGui::GetStyle().FrameRounding);
  draw_icon(*ImGui::GetWindowDrawList(), icon, last_item().GetCenter(), std::min(0.56F * size, dp(16)),
            ImGui::GetColorU32(tint.value_or(ink)));
  return clicked;
}

float shared_width(int count) {
  const float gaps = static_cast<float>(count - 1) * ImGui::GetStyle().ItemSpacing.x;
  return std::max(ImFloor((ImGui::GetContentRegionAvail().x - gaps) / static_cast<float>(count)), 1.0F);
}

bool toggle(std::string_view name, bool& on) {
  const bool clicked = hot_area(name, {dp(34), ImGui::GetFrameHeight()});
  on = on != clicked;
  const ImVec2 center = last_item().GetCenter();
  const ImVec2 half{dp(17), dp(9)};
  const ImU32 off = ImGui::IsItemHovered() ? color::kPressed : color::kHovered;
  fill({center - half, center + half}, on ? color::kAccent : off, half.y);
  ImGui::GetWindowDrawList()->AddCircleFilled(center + ImVec2(on ? dp(8) : -dp(8), 0), dp(6),
                                              ImGui::GetColorU32(on ? color::kOnAccent : color::kDim));
  return clicked;
}

bool slider(std::string_view name, float& fraction, std::string_view shown, float width) {
  hot_area(name, {or_rest_of_row(width), ImGui::GetFrameHeight()});
  const ImRect box = last_item();
  const float before = fraction;
  if (ImGui::IsItemActive() && ImGui::IsMousePosValid()) {
    fraction = ImSaturate((ImGui::GetMousePos().x - box.Min.x) / box.GetWidth());
  }
  paint_face(Emphasis::Plain);
  ImDrawList& list = *ImGui::GetWindowDrawList();
  list.PushClipRect(box.Min, {ImLerp(box.Min.x, box.Max.x, ImSaturate(fraction)), box.Max.y}, true);
  fill(box, color::with_alpha(color::kSeries[1], 56));
  list.PopClipRect();
  draw_text(list, box.GetCenter(), {0.5F, 0.5F}, shown);
  if (ImGui::IsItemHovered()) ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeEW);
  return fraction != before;
}

std::optional<std::string> choice(std::string_view name, std::span<const Option> options,
                                  std::string_view current) {
  float spare = ImGui::GetContentRegionAvail().x;
  for (const Option& option : options) spare -= text_size(label_of(option)).x;
  const float spare_each = ImFloor(spare / static_cast<float>(std::max<size_t>(options.size(), 1)));
  const auto picked = options.size() <= 3 && spare_each >= dp(14)
                          ? side_by_side(name, options, current, spare_each)
                          : as_menu(name, options, current);
  return picked != current ? picked : std::nullopt;
}

std::optional<std::string> text_field(std::string_view name, std::string value, std::string_view hint,
                                      float width) {
  const NameScope scope(name);
  const std::string before = value;
  ImGui::SetNextItemWidth(or_rest_of_row(width));
  ImGui::InputTextWithHint("##field", std::string(hint).c_str(), &value, ImGuiInputTextFlags_AutoSelectAll);
  landmark(name);
  if (ImGui::IsItemDeactivatedAfterEdit() && value != before) return value;
  return std::nullopt;
}

bool fold(std::string_view label) {
  const ImGuiID id = ImGui::GetID(label.data(), label.data() + label.size());
  const bool open = ImGui::GetStateStorage()->GetBool(id);
  if (row_button(label, label, Emphasis::Quiet, !open)) ImGui::GetStateStorage()->SetBool(id, !open);
  return open;
}

}  // namespace orrery::ui
