#include <fmt/format.h>
#include <imgui_internal.h>

#include <cmath>
#include <utility>

#include "ui/app.hpp"
#include "ui/panel.hpp"

namespace orrery::ui {
namespace {

constexpr double kSnapshotsPerSecond = 10;

// A line with a knob on it, that fills the transport bar's free stretch.
class Track {
 public:
  explicit Track(bool enabled) {
    ImGui::BeginDisabled(!enabled);
    ImGui::InvisibleButton("timeline", ImMax(ImGui::GetContentRegionAvail(), ImVec2(1, 1)));
    ImGui::EndDisabled();
    landmark("Timeline");
    box_ = {ImGui::GetItemRectMin() + ImVec2(dp(7), 0), ImGui::GetItemRectMax() - ImVec2(dp(7), 0)};
    is_held_ = ImGui::IsItemActive() && ImGui::IsMousePosValid();
    is_lit_ = is_held_ || ImGui::IsItemHovered();
    line(0, 1, color::kPressed);
  }

  bool is_held() const { return is_held_; }
  double under_mouse() const {
    return ImSaturate((ImGui::GetMousePos().x - box_.Min.x) / std::max(box_.GetWidth(), 1.0F));
  }

  void knob(double fraction) const {
    line(0, fraction, color::with_alpha(color::kAccent, 170));
    list().AddCircleFilled(at(fraction), dp(is_lit_ ? 6 : 4.5F), color::kAccent);
  }

  void mark(double fraction, bool is_edit) const {
    const ImVec2 half{dp(1), dp(is_edit ? 6 : 4)};
    list().AddRectFilled(at(fraction) - half, at(fraction) + half,
                         is_edit ? color::kGood : color::kSeries[1]);
  }

  void captions(std::string_view left, std::string_view right) const {
    draw_text(list(), box_.Min, {0, 0}, left, color::kDim, kSmallText);
    if (text_size(left, kSmallText).x + text_size(right, kSmallText).x + dp(12) > box_.GetWidth()) return;
    draw_text(list(), box_.GetTR(), {1, 0}, right, color::kFaint, kSmallText);
  }

 private:
  static ImDrawList& list() { return *ImGui::GetWindowDrawList(); }

  ImVec2 at(double fraction) const {
    return {ImLerp(box_.Min.x, box_.Max.x, ImSaturate(static_cast<float>(fraction))), box_.Max.y - dp(8)};
  }

  void line(double from, double to, ImU32 color) const {
    const ImVec2 half{dp(1.5F), dp(1.5F)};
    list().AddRectFilled(at(from) - half, at(to) + half, color, half.y);
  }

  ImRect box_;
  bool is_held_;
  bool is_lit_;
};

// Scrubs through the run so far, or through a folder of snapshots. There, a "step" is a snapshot.
class TimelinePanel final : public Panel {
 public:
  explicit TimelinePanel(App& app) {
    const auto add = [&](const char* name, ImGuiKeyChord key, int64_t steps) {
      app.commands.add(
          {.name = name, .key = key, .run = [this, &app, steps] { move_by(app, steps); }, .repeats = true});
    };
    constexpr int64_t kAllTheWay = int64_t{1} << 60;
    add("Rewind one step", ImGuiKey_LeftArrow, -1);
    add("Replay one step", ImGuiKey_RightArrow, 1);
    add("Rewind to the start", ImGuiMod_Shift | ImGuiKey_LeftArrow, -kAllTheWay);
    add("Replay to the end", ImGuiMod_Shift | ImGuiKey_RightArrow, kAllTheWay);
    app.commands.add({"Undo", ImGuiMod_Ctrl | ImGuiKey_Z, [this, &app] { undo(app); }});
  }

  void update(App& app) override {
    if (app.is_opening()) wanted_.reset();
    app.rewind.folder().set_rate(kSnapshotsPerSecond * app.speed);
    if (!std::exchange(is_held_, false)) {
      scrubbed_.reset();
      if (!is_moving() && std::exchange(plays_afterwards_, false)) app.worker.play();
    }
    if (wanted_ && request_.expired()) set_out(app);
  }

  void draw(App& app) override {
    const FolderPlayer::Position folder = app.rewind.folder().position();
    folder.count > 0 ? draw_folder(app, folder) : draw_run(app, app.rewind.timeline());
  }

 private:
  bool is_moving() const { return wanted_ || !request_.expired(); }

  void move_by(App& app, int64_t steps) {
    if (app.source() == nullptr) return;
    app.worker.pause();
    const FolderPlayer::Position folder = app.rewind.folder().position();
    const int64_t here = folder.count > 0 ? static_cast<int64_t>(folder.index) : app.status().steps;
    const int64_t last =
        folder.count > 0 ? static_cast<int64_t>(folder.count) - 1 : app.rewind.timeline().end.steps;
    const int64_t from =
        is_moving() && last_wanted_.steps != Simulation::kAnySteps ? last_wanted_.steps : here;
    want({Simulation::kNever, std::clamp<int64_t>(from + steps, 0, std::max(last, here))});
  }

  // The way back to the edit is a replay like any other, which a newer request overtakes.
  void undo(App& app) {
    const std::string undone = app.rewind.timeline().undo;
    if (undone.empty()) return;
    plays_afterwards_ = plays_afterwards_ || app.status().playing;
    app.worker.pause();
    const auto request = std::make_shared<Clock>();
    request_ = request;
    wanted_.reset();
    app.when_ready(app.rewind.undo(), [this, &app, undone, request](std::optional<Clock> place) {
      if (!place || app.is_opening()) return;
      app.notices.tell("Undid " + undone);
      want(*place);
      set_out(app);
    });
  }

  void want(Clock target) { wanted_ = last_wanted_ = target; }

  // One request is under way at a time, so that a drag skips whatever it has already passed.
  void set_out(App& app) {
    const auto target = std::make_shared<Clock>(*std::exchange(wanted_, std::nullopt));
    request_ = target;
    const bool is_folder = app.rewind.folder().position().count > 0;
    app.when_ready(is_folder ? app.rewind.show_snapshot(target->steps) : app.rewind.seek(*target),
                   [this, &app, target](bool has_arrived) {
                     if (!has_arrived && !wanted_ && !app.is_opening() && request_.lock() == target)
                       wanted_ = *target;
                   });
  }

  // Where the knob has been dragged to, if that is new.
  std::optional<double> scrub(App& app, const Track& track) {
    if (!track.is_held()) return {};
    is_held_ = true;
    if (app.status().playing) {
      plays_afterwards_ = true;
      app.worker.pause();
    }
    if (scrubbed_ == track.under_mouse()) return {};
    return scrubbed_ = track.under_mouse();
  }

  void draw_run(App& app, const Timeline& timeline) {
    const WorkerStatus& status = app.status();
    const double span = timeline.end.time - timeline.start.time;
    const auto fraction_at = [&](double time) { return span > 0 ? (time - timeline.start.time) / span : 1; };
    const auto time_text = [&](double time) { return format_quantity(time, Dimension::Time, app.units()); };

    const Track track(timeline.can_rewind);
    const auto time_under_mouse = [&] {
      return std::lerp(timeline.start.time, timeline.end.time, track.under_mouse());
    };
    if (!timeline.can_rewind) {
      tooltip("These bodies do not fit the memory for rewinding", "The Edit card sets it");
    } else if (!track.is_held() && ImGui::IsItemHovered()) {
      tooltip("Rewind to " + time_text(time_under_mouse()), "A change made in the past starts a new branch");
    }
    if (scrub(app, track)) want({time_under_mouse(), Simulation::kAnySteps});

    if (timeline.can_rewind) track.knob(scrubbed_.value_or(fraction_at(status.time)));
    for (const Timeline::Mark& mark : timeline.marks) track.mark(fraction_at(mark.time), mark.is_edit);
    const bool is_past = status.steps < timeline.end.steps && status.time < timeline.end.time &&
                         (!status.playing || fraction_at(status.time) < 0.98);
    track.captions(fmt::format("Step {}", with_commas(status.steps)) +
                       (is_past ? " of " + with_commas(timeline.end.steps) : ""),
                   time_text(std::max(timeline.end.time, status.time)));
  }

  void draw_folder(App& app, FolderPlayer::Position folder) {
    const auto last = static_cast<double>(folder.count - 1);
    const Track track(true);
    tooltip("Saved snapshots", "Change anything, and the run goes on from the one on show");
    if (const std::optional<double> fraction = scrub(app, track))
      want({Simulation::kNever, std::llround(*fraction * last)});
    track.knob(scrubbed_.value_or(last > 0 ? static_cast<double>(folder.index) / last : 1));
    track.captions(fmt::format("Snapshot {} of {}", folder.index + 1, folder.count),
                   format_quantity(app.status().time, Dimension::Time, app.units()));
  }

  std::optional<Clock> wanted_;  // and not yet asked for
  Clock last_wanted_;
  std::weak_ptr<Clock> request_;  // lasts until its request is answered, or fails
  std::optional<double> scrubbed_;
  bool is_held_ = false;
  bool plays_afterwards_ = false;
};

}  // namespace

std::unique_ptr<Panel> make_timeline(App& app) { return std::make_unique<TimelinePanel>(app); }

}  // namespace orrery::ui
