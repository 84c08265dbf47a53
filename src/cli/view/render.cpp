#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/narration.hpp"
#include "cli/process.hpp"
#include "cli/report.hpp"
#include "cli/view/offscreen_view.hpp"
#include "core/names.hpp"
#include "core/text.hpp"
#include "driver/pace.hpp"
#include "driver/picture.hpp"
#include "media/keyframes.hpp"
#include "media/video_writer.hpp"
#include "render/gl.hpp"
#include "sim/diagnostics/centers.hpp"

namespace orrery::cli {
namespace {

namespace fs = std::filesystem;

constexpr double kDefaultSeconds = 10;
constexpr int64_t kDefaultFramesPerSecond = 30;
constexpr int64_t kMostFramesPerSecond = 240;
constexpr double kMostFrames = 1e7;
// On the way to a still: enough for the progress bar, and more where the renderer has trails to gather.
constexpr int kStops = 200;
constexpr int kStopsForTrails = 2000;

// The simulation on its way from one time to another, and what the user is told of it.
class Journey {
 public:
  Journey(Source source, WorkControl& control)
      : start_(source.snapshot.time), simulation_(std::move(source.snapshot), source.settings.simulation) {
    simulation_.set_control(&control);
  }

  void end_at(double until) {
    if (until < start_) {
      throw UsageError(
          fmt::format("--until is an absolute time, and {} is already past: the bodies are at {}",
                      text(until), text(start_)));
    }
    end_ = until;
    if (moves()) tell_plan(simulation_.plan());
    bar_.emplace("render");
  }

  // Returns the time there.
  double go_to(double fraction) {
    const double time = std::lerp(start_, end_, fraction);
    if (moves()) simulation_.advance(Simulation::kAnySteps, time);
    bar_->set(fraction, "time " + text(time));
    return time;
  }

  bool moves() const { return end_ > start_; }
  double start() const { return start_; }
  double end() const { return end_; }
  Simulation& simulation() { return simulation_; }

 private:
  std::string text(double time) const {
    return format_quantity(time, Dimension::Time, simulation_.labels().units);
  }

  double start_;
  double end_ = 0;
  Simulation simulation_;
  std::optional<ProgressBar> bar_;
};

std::optional<double> until_of(const Invocation& invocation, Journey& journey) {
  return invocation.quantity("until", Dimension::Time, journey.simulation().labels().units);
}

void make_still(const Invocation& invocation, OffscreenView& offscreen, Journey& journey, ViewSettings view,
                const Origin& origin) {
  Simulation& simulation = journey.simulation();
  journey.end_at(until_of(invocation, journey).value_or(journey.start()));
  offscreen.show(simulation, journey.start(), view);
  const bool has_trails = view.trails && !offscreen.frame().markers.empty();
  const int stops = !journey.moves() ? 0 : has_trails ? kStopsForTrails : kStops;
  for (int stop = 1; stop <= stops; ++stop) {
    const int64_t steps = simulation.steps();
    const double time = journey.go_to(static_cast<double>(stop) / stops);
    if (stop == stops) {
      offscreen.show(simulation, time, view);
    } else if (has_trails && simulation.steps() > steps) {
      offscreen.show(simulation, {}, view);
    }
  }
  PictureMoment moment{origin, simulation.snapshot(journey.end())};
  record_settings(view, moment.checkpoint.settings);
  save_picture(*invocation.text("out"), offscreen.shoot(view), moment, invocation.force);
}

void make_video(const Invocation& invocation, OffscreenView& offscreen, Journey& journey, ViewSettings view,
                VideoWriter& video, WorkControl& control) {
  Simulation& simulation = journey.simulation();
  offscreen.show(simulation, journey.start(), view);
  const Keyframes keyframes(invocation.text("keyframes").value_or(""), view, simulation.labels().units);
  const double orbit = invocation.quantity("orbit").value_or(0);
  const double seconds = invocation.quantity("seconds").value_or(
      keyframes.last_second() > 0 ? keyframes.last_second() : kDefaultSeconds);
  const double frames = std::max(1.0, std::round(seconds * video.frames_per_second()));
  if (seconds <= 0 || frames > kMostFrames) {
    throw UsageError(fmt::format("--seconds: must be above 0, and give at most {} frames", kMostFrames));
  }
  journey.end_at(until_of(invocation, journey)
                     .value_or(journey.start() + seconds * playback_pace(view, simulation.statistics())));

  for (int frame = 0; frame < frames; ++frame) {
    control.report(0);
    const double fraction = frames > 1 ? frame / (frames - 1) : 1;
    const double time = journey.go_to(fraction);
    ViewSettings now = view;
    keyframes.apply(fraction * seconds, now);
    now.camera_azimuth += orbit * fraction;
    offscreen.show(simulation, time, now);
    video.add(offscreen.shoot(now));
  }
}

void refuse_video_options(const Invocation& invocation) {
  for (const char* option : {"seconds", "fps", "orbit", "keyframes"}) {
    if (invocation.has(option))
      throw UsageError(fmt::format("--{} is for a video, and --out names a picture", option));
  }
}

// The camera would otherwise stand still, which shows only once the video is made.
void require_followable(const Snapshot& bodies, const std::string& follow) {
  std::vector<std::string_view> known{"none", "center", "densest"};
  if (std::ranges::count(known, follow) > 0 || find_body(bodies, follow)) return;
  std::ranges::copy_if(bodies.name, std::back_inserter(known), std::not_fn(&std::string::empty));
  throw UsageError("--follow: " + unknown_name_message("body", follow, known));
}

}  // namespace

void render_command(const Invocation& invocation) {
  const fs::path out = *invocation.text("out");
  std::optional<VideoWriter> video;
  if (VideoWriter::is_video(out)) {
    const int64_t rate = invocation.count("fps", 1).value_or(kDefaultFramesPerSecond);
    if (rate > kMostFramesPerSecond)
      throw UsageError(fmt::format("--fps: must be at most {}", kMostFramesPerSecond));
    video.emplace(out, static_cast<double>(rate), invocation.force);
    if (video->frames_per_second() < static_cast<double>(rate)) {
      say(fmt::format("This GIF gets {} frames a second, since browsers slow a faster one down.",
                      video->frames_per_second()));
    }
  } else if (lower_case(out.extension().string()) == ".png") {
    refuse_video_options(invocation);
    require_writable(out, invocation.force);
  } else {
    throw UsageError(
        fmt::format("{}: the extension chooses the format, and must be one of .png .mp4 .gif", out.string()));
  }
  OffscreenView offscreen(invocation);
  Source source = load_and_tell(invocation.arguments, invocation.overrides);
  if (video || invocation.has("until")) require_runnable(source);
  warn_of_obstacle(source);
  const ViewSettings view = source.settings.view;
  if (invocation.overrides.contains("follow")) require_followable(source.snapshot, view.follow);
  const Origin origin = source.origin;

  WorkControl& control = stop_on_signals();
  Journey journey(std::move(source), control);
  if (!video) {
    make_still(invocation, offscreen, journey, view, origin);
  } else {
    try {
      make_video(invocation, offscreen, journey, view, *video, control);
    } catch (const Cancelled&) {
      if (video->frames() == 0) throw;
      video->finish();
      throw Error(fmt::format("interrupted. {} holds the first {} frames.", out.string(), video->frames()));
    }
    video->finish();
  }

  say(fmt::format("Wrote {}, drawn by {}{}.", out.string(), gl_renderer_name(),
                  video ? fmt::format(" and encoded as {} by {}", video->codec(), video->encoder()) : ""));
  if (!invocation.json) return;
  print_json({{"out", out.string()},
              {"width", offscreen.size().width},
              {"height", offscreen.size().height},
              {"frames", video ? video->frames() : 1},
              {"encoder", video ? video->encoder() : "png"},
              {"time", journey.end()},
              {"steps", journey.simulation().steps()},
              {"bodies", journey.simulation().size()},
              {"gl_renderer", gl_renderer_name()},
              {"interop", offscreen.renderer().path().interop}});
}

}  // namespace orrery::cli
