#include <imgui.h>
#include <imgui_stdlib.h>

#include <algorithm>

#include "ui/app.hpp"
#include "ui/panel.hpp"

namespace orrery::ui {
namespace {

// Asks what a file's numbers mean, when the guess is absurd.
class UnitsQuestion final : public Panel {
 public:
  void update(App& app) override {
    if (app.refusal && app.source() != nullptr) take_question(app);
    if (!begin_dialog("Which units?", open_, 560)) return;
    paragraph(message_, color::kText, kBodyText);
    std::optional<std::string> answer;
    for (const std::string& units : choices_) {
      if (button(describe_units(parse_units(units)), shared_width(1),
                 &units == choices_.data() ? Emphasis::Selected : Emphasis::Plain))
        answer = units;
      landmark("Units/" + units);
    }
    ImGui::SetNextItemWidth(-FLT_MIN);
    if (ImGui::InputTextWithHint("##units", "Or a length, a mass and a velocity, such as pc, Msun, km/s",
                                 &typed_, ImGuiInputTextFlags_EnterReturnsTrue)) {
      try {
        parse_units(typed_);
        answer = typed_;
      } catch (const UsageError& error) {
        problem_ = error.what();
      }
    }
    landmark("Other units");
    if (!problem_.empty()) paragraph(problem_, color::kBad);
    end_dialog(open_ = open_ && !answer);
    if (!answer) return;
    request_.overrides["units"] = *answer;
    app.open(request_);
  }

 private:
  void take_question(App& app) {
    App::Refusal refusal = *std::exchange(app.refusal, std::nullopt);
    if (!refusal.units_needed) return;
    request_ = std::move(refusal.request);
    message_ = refusal.units_needed->cause() + ".";
    problem_.clear();
    choices_.clear();
    for (const Suggestion& suggestion : refusal.units_needed->suggestions()) {
      if (!suggestion.value.empty()) choices_.push_back(suggestion.value);
    }
    for (const char* preset : {"galactic", "cluster", "solar", "si", "nbody"}) {
      const auto same = [&](const std::string& units) { return parse_units(units) == parse_units(preset); };
      if (std::ranges::none_of(choices_, same)) choices_.emplace_back(preset);
    }
    open_ = true;
  }

  bool open_ = false;
  SourceRequest request_;
  std::string message_;
  std::vector<std::string> choices_;
  std::string typed_;
  std::string problem_;
};

}  // namespace

std::unique_ptr<Panel> make_units_question(App& /*app*/) { return std::make_unique<UnitsQuestion>(); }

}  // namespace orrery::ui
