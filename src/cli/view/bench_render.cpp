#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <numeric>

#include "cli/commands.hpp"
#include "cli/narration.hpp"
#include "cli/report.hpp"
#include "cli/view/offscreen_view.hpp"
#include "render/gl.hpp"

namespace orrery::cli {
namespace {

constexpr size_t kFewestFrames = 5;
constexpr double kMeasuringMilliseconds = 200;

// On the host's clock, with a wait for the card after each.
template <class Work>
double median_milliseconds(const Work& work) {
  std::vector<double> times;
  while (times.size() < kFewestFrames || std::reduce(times.begin(), times.end()) < kMeasuringMilliseconds) {
    const auto start = std::chrono::steady_clock::now();
    work();
    glFinish();
    times.push_back(
        std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

Json time_frames(OffscreenView& offscreen, Source source) {
  ViewSettings view = source.settings.view;
  Simulation simulation(std::move(source.snapshot), source.settings.simulation);
  const auto whole_frame = [&] {
    offscreen.show(simulation, {}, view);
    offscreen.draw(view);
  };
  whole_frame();
  const double frame_milliseconds = median_milliseconds(whole_frame);
  const double draw_milliseconds = median_milliseconds([&] { offscreen.draw(view); });
  return {{"n", simulation.size()},
          {"width", offscreen.size().width},
          {"height", offscreen.size().height},
          {"frame_ms", frame_milliseconds},
          {"draw_ms", draw_milliseconds},
          {"device", simulation.plan().device.name()},
          {"interop", offscreen.renderer().path().interop},
          {"gl_renderer", gl_renderer_name()}};
}

}  // namespace

// A frame is the packing of the bodies, their hand-over and the whole drawing.
void bench_render_command(const Invocation& invocation) {
  const std::vector<std::string> names =
      invocation.arguments.empty() ? std::vector<std::string>{"collision"} : invocation.arguments;
  const std::vector<SettingsText> runs = sweep_over_n(invocation.overrides);
  OffscreenView offscreen(invocation);
  Json rows = Json::array();
  for (const SettingsText& overrides : runs) {
    rows.push_back(time_frames(offscreen, load_and_tell(names, overrides)));
    if (invocation.json) continue;
    if (rows.size() > 1) fmt::print("\n");
    print_members(rows.back());
  }
  if (invocation.json) print_json(rows);
}

}  // namespace orrery::cli
