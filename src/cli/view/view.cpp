#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/narration.hpp"
#include "cli/process.hpp"
#include "cli/report.hpp"
#include "render/viewport.hpp"
#include "ui/window.hpp"

namespace orrery::cli {
namespace {

double playback_speed(const Invocation& invocation) {
  if (invocation.text("speed") == "max") return Simulation::kNever;
  const double speed = invocation.quantity("speed").value_or(1);
  if (speed <= 0) throw UsageError("--speed must be above 0, or max");
  return speed;
}

void tell(const ui::OpenSource& source, const Plan& plan, bool is_new_source) {
  if (!is_new_source) return;
  for (const std::string& note : source.notes) say(note);
  tell_plan(plan);
}

Json json_of(const ui::WindowReport& report) {
  return {{"gl_renderer", report.gl_renderer},
          {"interop", report.interop},
          {"hand_over", report.hand_over},
          {"width", report.width},
          {"height", report.height},
          {"first_frame_seconds", report.first_frame_seconds},
          {"frames", report.frames},
          {"seconds", report.seconds},
          {"frame_ms_median", report.frame_ms_median},
          {"frame_ms_p99", report.frame_ms_p99},
          {"frame_ms_max", report.frame_ms_max},
          {"bodies", report.bodies},
          {"device", report.plan.device.name()},
          {"solver", report.plan.solver != nullptr ? Json(report.plan.solver_name()) : Json()},
          {"time", report.time},
          {"steps", report.steps},
          {"steps_per_second", report.steps_per_second},
          {"energy_error", report.health ? Json(report.health->energy_error) : Json()},
          {"energy_error_at", report.health ? Json(report.health->now.time) : Json()}};
}

}  // namespace

void view_command(const Invocation& invocation) {
  ui::WindowOptions options{.source = {invocation.arguments, invocation.overrides},
                            .fullscreen = invocation.has("fullscreen"),
                            .speed = playback_speed(invocation),
                            .frames = invocation.count("frames", 1),
                            .screenshot = invocation.text("screenshot"),
                            .overwrite = invocation.force,
                            .control = &stop_on_signals(),
                            .tell = tell};
  if (options.source.names.empty()) options.source.names = {scene_table().front().name};
  if (const auto size = invocation.text("size")) {
    const Viewport viewport = parse_size(*size);
    options.size = {viewport.width, viewport.height};
  }
  if (options.screenshot && options.screenshot->extension() != ".png") {
    throw UsageError("--screenshot writes a PNG, so the name must end in .png");
  }
  const ui::WindowReport report = ui::run_window(options);
  if (invocation.json) print_json(json_of(report));
}

}  // namespace orrery::cli
