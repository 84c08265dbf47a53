#include <fmt/format.h>

#include <cmath>

#include "core/memory.hpp"
#include "ui/app.hpp"
#include "ui/panel.hpp"

namespace orrery::ui {
namespace {

// The budget is a power of two.
constexpr int kSmallestBudget = 24;

// The Undo button, and the memory that it and rewinding may use.
class UndoPanel final : public Panel {
 public:
  void draw(App& app) override {
    const Timeline timeline = app.rewind.timeline();
    heading("History");
    if (app.rewind.folder().position().count > 0) {
      if (button("Simulate from this snapshot", shared_width(1)))
        app.when_ready(app.rewind.leave_folder(), [] {});
      return;
    }
    ImGui::BeginDisabled(timeline.undo.empty());
    app.commands.button("Undo", "Undo", dp(96));
    ImGui::EndDisabled();
    ImGui::SameLine();
    ImGui::AlignTextToFramePadding();
    text(timeline.undo, color::kDim);

    row_label("Memory", "The most that rewinding may use. With less, it replays further to reach a step.");
    const auto notches = static_cast<float>(largest_budget_ - kSmallestBudget);
    const auto budget_at = [&](float fraction) {
      return size_t{1} << (kSmallestBudget + std::lround(fraction * notches));
    };
    float fraction =
        dragged_.value_or((std::log2(static_cast<float>(timeline.budget)) - kSmallestBudget) / notches);
    const size_t shown = dragged_ ? budget_at(*dragged_) : timeline.budget;
    if (slider("Memory", fraction, format_bytes(static_cast<double>(shown)))) dragged_ = fraction;
    // Only on release: passing through a small budget would throw the past away.
    if (dragged_ && !ImGui::IsItemActive()) {
      app.when_ready(app.rewind.set_budget(budget_at(*dragged_)), [] {});
      dragged_.reset();
    }
    reading("In use",
            fmt::format("{}, {} {}", format_bytes(static_cast<double>(timeline.bytes)), timeline.checkpoints,
                        timeline.checkpoints == 1 ? "checkpoint" : "checkpoints"));
  }

 private:
  int largest_budget_ = std::max(std::ilogb(host_memory().total / 2), kSmallestBudget + 1);
  std::optional<float> dragged_;
};

}  // namespace

std::unique_ptr<Panel> make_undo_panel(App& /*app*/) { return std::make_unique<UndoPanel>(); }

}  // namespace orrery::ui
