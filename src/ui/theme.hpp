#pragma once

#include <imgui.h>

#include <array>

namespace orrery::ui {

namespace color {
inline constexpr ImU32 kText = IM_COL32(230, 234, 242, 255);
inline constexpr ImU32 kDim = IM_COL32(146, 156, 176, 255);
inline constexpr ImU32 kFaint = IM_COL32(98, 107, 126, 255);
inline constexpr ImU32 kCard = IM_COL32(15, 18, 27, 232);
inline constexpr ImU32 kField = IM_COL32(150, 170, 220, 24);
inline constexpr ImU32 kHovered = IM_COL32(150, 170, 220, 46);
inline constexpr ImU32 kPressed = IM_COL32(150, 170, 220, 68);
inline constexpr ImU32 kAccent = IM_COL32(255, 190, 115, 255);
inline constexpr ImU32 kOnAccent = IM_COL32(30, 20, 8, 255);
inline constexpr ImU32 kGood = IM_COL32(116, 214, 160, 255);
inline constexpr ImU32 kWarning = IM_COL32(250, 210, 100, 255);
inline constexpr ImU32 kBad = IM_COL32(255, 122, 112, 255);
// For the lines of a plot, or the bars of a chart.
inline constexpr std::array kSeries = {kAccent,
                                       IM_COL32(112, 178, 255, 255),
                                       kGood,
                                       IM_COL32(196, 152, 255, 255),
                                       IM_COL32(255, 138, 170, 255),
                                       IM_COL32(104, 216, 226, 255),
                                       IM_COL32(214, 222, 120, 255),
                                       kDim};

constexpr ImU32 with_alpha(ImU32 color, unsigned alpha) {
  return (color & ~IM_COL32_A_MASK) | alpha << IM_COL32_A_SHIFT;
}
}  // namespace color

// For ImGui::PushFont, which applies the display scale itself.
inline constexpr float kSmallText = 15;
inline constexpr float kBodyText = 17;
inline constexpr float kLargeText = 23;

// A length that was chosen at a display scale of 1, in ImGui's coordinates.
float dp(float length);

void apply_theme(float display_scale);

}  // namespace orrery::ui
