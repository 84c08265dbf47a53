#include "ui/theme.hpp"

#include <implot.h>

#include <cmath>
#include <initializer_list>

namespace orrery::ui {
namespace {

void set_colors(ImGuiStyle& style) {
  using namespace color;
  const auto paint = [&](ImU32 color, std::initializer_list<ImGuiCol> parts) {
    for (const ImGuiCol part : parts) style.Colors[part] = ImColor(color);
  };
  paint(kText, {ImGuiCol_Text});
  paint(kDim, {ImGuiCol_TextDisabled});
  paint(kCard, {ImGuiCol_WindowBg});
  paint(IM_COL32(21, 25, 36, 255), {ImGuiCol_PopupBg, ImGuiCol_TitleBg, ImGuiCol_TitleBgActive});
  paint(0, {ImGuiCol_ChildBg, ImGuiCol_ScrollbarBg, ImGuiCol_TableHeaderBg, ImGuiCol_NavCursor});
  paint(kField, {ImGuiCol_FrameBg, ImGuiCol_Button, ImGuiCol_Header, ImGuiCol_Border, ImGuiCol_Separator,
                 ImGuiCol_TableBorderLight, ImGuiCol_TableBorderStrong});
  paint(kHovered,
        {ImGuiCol_FrameBgHovered, ImGuiCol_ButtonHovered, ImGuiCol_HeaderHovered, ImGuiCol_ScrollbarGrab});
  paint(kPressed, {ImGuiCol_FrameBgActive, ImGuiCol_ButtonActive, ImGuiCol_HeaderActive,
                   ImGuiCol_ScrollbarGrabHovered, ImGuiCol_ScrollbarGrabActive});
  paint(kAccent, {ImGuiCol_CheckMark, ImGuiCol_SliderGrab, ImGuiCol_SliderGrabActive, ImGuiCol_PlotHistogram,
                  ImGuiCol_InputTextCursor, ImGuiCol_TextLink});
  paint(with_alpha(kAccent, 70), {ImGuiCol_TextSelectedBg});
  paint(IM_COL32(2, 3, 8, 150), {ImGuiCol_ModalWindowDimBg});
}

void style_plots() {
  ImPlotStyle& style = ImPlot::GetStyle();
  style.PlotPadding = {0, dp(6)};
  style.LabelPadding = {dp(5), dp(2)};
  style.PlotMinSize = {dp(40), dp(30)};
  style.PlotBorderSize = 0;
  style.LineWeight = 1.5F * ImGui::GetStyle().FontScaleDpi;
  style.MinorAlpha = 0;
  style.Colors[ImPlotCol_FrameBg] = ImColor(0, 0, 0, 0);
  style.Colors[ImPlotCol_PlotBg] = ImColor(color::with_alpha(color::kField, 12));
  style.Colors[ImPlotCol_AxisGrid] = ImColor(color::kField);
  style.Colors[ImPlotCol_AxisText] = ImColor(color::kDim);
}

}  // namespace

float dp(float length) { return std::round(length * ImGui::GetStyle().FontScaleDpi); }

void apply_theme(float display_scale) {
  ImGuiStyle style;
  style.WindowPadding = {14, 12};
  style.FramePadding = {9, 4};
  style.ItemSpacing = {6, 6};
  style.ItemInnerSpacing = {6, 4};
  style.CellPadding = {5, 3};
  style.WindowMinSize = {8, 8};
  style.WindowRounding = 10;
  style.PopupRounding = 8;
  style.ChildRounding = style.FrameRounding = 6;
  style.GrabRounding = 4;
  style.ScrollbarSize = 9;
  style.HoverDelayNormal = 0.45F;
  style.HoverFlagsForTooltipMouse = ImGuiHoveredFlags_DelayNormal | ImGuiHoveredFlags_AllowWhenDisabled;
  style.DisabledAlpha = 0.4F;
  set_colors(style);
  style.ScaleAllSizes(display_scale);
  style.FontSizeBase = kBodyText;
  style.FontScaleDpi = display_scale;
  ImGui::GetStyle() = style;
  style_plots();
}

}  // namespace orrery::ui
