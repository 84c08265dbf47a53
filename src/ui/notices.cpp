#include "ui/notices.hpp"

#include <fmt/format.h>
#include <imgui_internal.h>

#include "ui/widgets.hpp"

namespace orrery::ui {
namespace {

constexpr size_t kMostShown = 3;
constexpr float kLettersReadInASecond = 18;

}  // namespace

void Notices::add(std::string text, bool is_error) {
  std::erase_if(shown_, [&](const Notice& old) { return old.text == text; });
  if (shown_.size() == kMostShown) shown_.erase(shown_.begin());
  const float seconds = (is_error ? 10 : 2) + static_cast<float>(text.size()) / kLettersReadInASecond;
  shown_.push_back({std::move(text), is_error, seconds});
}

void Notices::draw(float top) {
  const float screen_width = ImGui::GetIO().DisplaySize.x;
  for (size_t i = 0; i < shown_.size(); ++i) {
    Notice& notice = shown_[i];
    ImGui::PushStyleVar(ImGuiStyleVar_Alpha, ImSaturate(notice.seconds_left / 0.4F));
    ImGui::PushStyleVarY(ImGuiStyleVar_WindowPadding, dp(9));
    ImGui::PushStyleColor(ImGuiCol_Border, notice.is_error ? color::kBad : color::kPressed);
    if (begin_card(fmt::format("notice {}", i), {screen_width / 2, top}, {0.5F, 0})) {
      if (ImGui::GetTopMostPopupModal() == nullptr)
        ImGui::BringWindowToDisplayFront(ImGui::GetCurrentWindow());
      ImGui::PushTextWrapPos(std::min(dp(520), screen_width - dp(60)));
      text(notice.text);
      ImGui::PopTextWrapPos();
      landmark("Notice");
      top += ImGui::GetWindowHeight() + dp(6);
      if (!ImGui::IsWindowHovered()) {
        notice.seconds_left -= std::min(ImGui::GetIO().DeltaTime, 0.25F);
      } else if (ImGui::IsMouseClicked(ImGuiMouseButton_Left)) {
        notice.seconds_left = 0;
      }
    }
    ImGui::End();
    ImGui::PopStyleColor();
    ImGui::PopStyleVar(2);
  }
  std::erase_if(shown_, [](const Notice& notice) { return notice.seconds_left <= 0; });
}

}  // namespace orrery::ui
