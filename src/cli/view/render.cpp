#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/narration.hpp"
#include "cli/process.hpp"
#include "cli/report.hpp"
#include "cli/view/offscreen_view.hpp"
#include "core/names.hpp"
#include "core/text.hpp"
#include "driver/driver.hpp"
#include "media/keyframes.hpp"
#include "media/picture.hpp"
#include "media/video_writer.hpp"
#include "render/gl.hpp"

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

// The stretch of a run that is rendered, and what the user is told of it.
class Timespan {
 public:
  Timespan(Driver& driver, double end) : driver_(driver), start_(driver.time()), end_(end) {
    driver.require_ahead(end);
    if (moves()) tell_plan(driver.plan());
    bar_.emplace("render");
  }

  bool moves() const { return end_ > start_; }

  void go_to(double fraction) {
    if (moves()) driver_.advance_to(std::lerp(start_, end_, fraction));
    bar_->set(fraction,
              "time " + format_quantity(driver_.time(), Dimension::Time, driver_.simulation().units()));
  }

 private:
  Driver& driver_;
  double start_;
  double end_;
  std::optional<ProgressBar> bar_;
};

std::optional<double> until_of(const Invocation& invocation, const Driver& driver) {
  return invocation.quantity("until", Dimension::Time, driver.simulation().units());
}

void make_still(const Invocation& invocation, OffscreenView& offscreen, Driver& driver, ViewSettings view,
                const Origin& origin) {
  Timespan span(driver, until_of(invocation, driver).value_or(driver.time()));
  offscreen.show(driver.simulation(), driver.moment(), view);
  const bool has_trails = view.trails && !offscreen.frame().markers.empty();
  const int stops = !span.moves() ? 0 : has_trails ? kStopsForTrails : kStops;
  for (int stop = 1; stop <= stops; ++stop) {
    const int64_t steps = driver.steps();
    span.go_to(static_cast<double>(stop) / stops);
    if (stop == stops) {
      offscreen.show(driver.simulation(), driver.moment(), view);
    } else if (has_trails && driver.steps() > steps) {
      offscreen.show(driver.simulation(), {}, view);
    }
  }
  PictureMoment moment{origin, driver.snapshot()};
  record_settings(view, moment.checkpoint.settings);
  save_picture(*invocation.text("out"), offscreen.shoot(view), moment, invocation.force);
}

void make_video(const Invocation& invocation, OffscreenView& offscreen, Driver& driver, ViewSettings view,
                VideoWriter& video) {
  offscreen.show(driver.simulation(), driver.moment(), view);
  const Keyframes keyframes(invocation.text("keyframes").value_or(""), view, driver.simulation().units());
  const double orbit = invocation.quantity("orbit").value_or(0);
  const double seconds = invocation.quantity("seconds").value_or(
      keyframes.last_second() > 0 ? keyframes.last_second() : kDefaultSeconds);
  const double frames = std::max(1.0, std::round(seconds * video.frames_per_second()));
  if (seconds <= 0 || frames > kMostFrames) {
    throw UsageError(fmt::format("--seconds: must be above 0, and give at most {} frames", kMostFrames));
  }
  Timespan span(
      driver,
      until_of(invocation, driver).value_or(driver.time() + seconds * playback_pace(view, driver.plan())));
  for (int frame = 0; frame < frames; ++frame) {
    driver.control()->report(0);
    const double fraction = frames > 1 ? frame / (frames - 1) : 1;
    span.go_to(fraction);
    ViewSettings now = view;
    keyframes.apply(fraction * seconds, now);
    now.camera_azimuth += orbit * fraction;
    offscreen.show(driver.simulation(), driver.moment(), now);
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
  if (std::ranges::count(known, follow) > 0 || bodies.find(follow)) return;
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
  Driver driver(std::move(source.snapshot), source.settings.simulation);
  driver.set_control(&control);
  if (!video) {
    make_still(invocation, offscreen, driver, view, origin);
  } else {
    try {
      make_video(invocation, offscreen, driver, view, *video);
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
              {"time", driver.time()},
              {"steps", driver.steps()},
              {"bodies", driver.simulation().size()},
              {"gl_renderer", gl_renderer_name()},
              {"interop", offscreen.renderer().path().interop}});
}

}  // namespace orrery::cli
