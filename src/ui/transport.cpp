#include "ui/transport.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace orrery::ui {
namespace {

// Speeds are powers of two. One past the fastest stands for no limit.
constexpr int kSlowest = -6;
constexpr int kFastest = 6;
constexpr double kNoticeableSeconds = 0.4;

int speed_notch(double speed) {
  return static_cast<int>(std::lround(std::clamp<double>(std::log2(speed), kSlowest, kFastest + 1)));
}

double speed_at(int notch) {
  return notch > kFastest ? Simulation::kNever : std::ldexp(1, std::max(notch, kSlowest));
}

std::string speed_text(double speed) {
  if (std::isinf(speed)) return "Full speed";
  return speed < 1 ? fmt::format("1/{:.3g}×", 1 / speed) : fmt::format("{:.3g}×", speed);
}

void speed_slider(App& app, float width) {
  constexpr float kNotches = kFastest + 1 - kSlowest;
  float fraction = static_cast<float>(speed_notch(app.speed) - kSlowest) / kNotches;
  if (slider("Speed", fraction, speed_text(app.speed), width)) {
    app.speed = speed_at(kSlowest + static_cast<int>(std::lround(fraction * kNotches)));
  }
  const auto per_second = [&](double pace) { return format_quantity(pace, Dimension::Time, app.units()); };
  tooltip("Playback speed. It never changes the result.",
          fmt::format("1× is {} a second. Now {} a second.", per_second(app.natural_pace()),
                      per_second(app.status().pace)));
}

// `warned` is the opening in which the user has heard that the edits would be lost.
void start_again(App& app, std::optional<uint64_t>& warned) {
  const Timeline timeline = app.rewind.timeline();
  if (timeline.has_edits() && !app.is_opening()) {
    app.when_ready(app.rewind.start_again(), [&app, has_later = timeline.has_edits_after_start()] {
      if (has_later) app.notices.tell("Your edits come again as the run plays on.");
    });
  } else if (timeline.is_edited && std::exchange(warned, app.openings()) != app.openings()) {
    app.notices.tell(
        "There was no memory to keep your edits. Save the bodies first, or start again once more to drop "
        "them.");
  } else {
    app.restart();
  }
}

}  // namespace

void add_transport_commands(App& app) {
  const auto change_speed = [&app](int by) { app.speed = speed_at(speed_notch(app.speed) + by); };
  app.commands.add({"Play or pause", ImGuiKey_Space,
                    [&app] { app.worker.status().playing ? app.worker.pause() : app.worker.play(); }});
  app.commands.add(
      {.name = "One step", .key = ImGuiKey_N, .run = [&app] { app.worker.step(); }, .repeats = true});
  app.commands.add({"Start again", ImGuiKey_R,
                    [&app, warned = std::optional<uint64_t>()]() mutable { start_again(app, warned); }});
  app.commands.add({"Slower", ImGuiKey_LeftBracket, [=] { change_speed(-1); }});
  app.commands.add({"Faster", ImGuiKey_RightBracket, [=] { change_speed(1); }});
}

float draw_transport(App& app, float gap, const std::function<void()>& draw_middle) {
  const ImVec2 screen = ImGui::GetIO().DisplaySize;
  const float side = dp(34);
  const float padding = dp(7);
  const ImVec2 size{std::min(dp(860), screen.x - 2 * gap), side + 2 * padding};
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {padding + dp(3), padding});
  ImGui::PushStyleVar(ImGuiStyleVar_WindowRounding, dp(14));
  begin_card("transport", {screen.x / 2, screen.y - gap}, {0.5F, 1}, size,
             ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse);
  ImGui::PopStyleVar(2);

  const Commands& commands = app.commands;
  const auto next = [&](float space, float height) {
    ImGui::SameLine(0, space);
    ImGui::SetCursorPosY(padding + std::floor((side - height) / 2));
  };
  commands.icon_button("Start again", Icon::Reset, side);
  next(dp(4), side);
  commands.icon_button("Play or pause", app.status().playing ? Icon::Pause : Icon::Play, side,
                       Emphasis::Primary);
  next(dp(4), side);
  commands.icon_button("One step", Icon::Step, side);

  const float speed_width = dp(112);
  next(dp(10), side);
  const float free_width = ImGui::GetContentRegionAvail().x - speed_width - 4 * side - dp(24);
  if (ImGui::BeginChild("middle", {std::max(free_width, 1.0F), side}, 0, ImGuiWindowFlags_NoScrollbar)) {
    draw_middle();
  }
  ImGui::EndChild();

  next(dp(14), ImGui::GetFrameHeight());
  speed_slider(app, speed_width);
  next(dp(10), side);
  commands.icon_button("Save a picture", Icon::Camera, side);
  next(0, side);
  const bool recording = app.frame_interval.has_value();
  commands.icon_button("Record a video, or stop", recording ? Icon::Stop : Icon::Record, side,
                       Emphasis::Quiet, recording ? std::optional(color::kBad) : std::nullopt);
  next(0, side);
  commands.icon_button("Full screen", Icon::Expand, side);
  next(0, side);
  commands.icon_button("Help", Icon::Help, side);
  ImGui::End();
  return screen.y - gap - size.y;
}

void draw_activity(App& app, float bottom) {
  const WorkerStatus& status = app.status();
  if (status.busy_seconds < kNoticeableSeconds) return;
  const bool is_step = status.activity.empty();
  // Steps that are all alike and take under a few seconds would only make it blink.
  if (is_step && status.busy_seconds < 1 + 1.5e-3 * std::min(status.step_milliseconds, 2e3)) return;
  std::string words = is_step ? "Summing the forces" : status.activity;
  if (is_step && status.fraction_done > 0) {
    const double seconds_left = status.busy_seconds * (1 / status.fraction_done - 1);
    words += seconds_left < 120 ? fmt::format(": {:.0f} s to go", seconds_left)
                                : fmt::format(": {:.0f} min to go", seconds_left / 60);
  }
  if (begin_card("activity", {ImGui::GetIO().DisplaySize.x / 2, bottom}, {0.5F, 1}, {dp(300), 0},
                 ImGuiWindowFlags_NoInputs)) {
    paragraph(words, color::kText, kBodyText);
    if (status.fraction_done > 0) progress_bar(status.fraction_done, ImGui::GetContentRegionAvail().x);
  }
  ImGui::End();
}

std::string describe_run(const WorkerStatus& status) {
  const Plan& plan = status.setup->plan;
  const std::string device = plan.device.gpu ? gpu_survey().gpus[*plan.device.gpu].name : "CPU";
  return fmt::format("{} {}  ·  {}  ·  {}", with_commas(static_cast<int64_t>(status.count)),
                     status.count == 1 ? "body" : "bodies", device, plan.solver_name());
}

}  // namespace orrery::ui
