#include "ui/app.hpp"

#include <utility>

#include "core/names.hpp"
#include "driver/driver.hpp"

namespace orrery::ui {
namespace {

// What a user who chose it for one scene still wants for the next. A GPU is not, since few bodies need none.
SettingsText machine_settings(Settings settings) {
  SettingsText kept;
  Settings defaults;
  for (const char* key : {"device", "threads", "hand_over"}) {
    const std::string value = find_by_name(settings.parameters(), key, "setting").text();
    if (value != find_by_name(defaults.parameters(), key, "setting").text() && value != "gpu:0")
      kept[key] = value;
  }
  return kept;
}

}  // namespace

bool App::guard(const std::function<void()>& work) {
  try {
    work();
    return true;
  } catch (const Cancelled&) {
    return false;
  } catch (const std::bad_alloc&) {
    notices.report_error("Out of memory");
  } catch (const std::exception& error) {
    notices.report_error(error.what());
  }
  return false;
}

void App::open(SourceRequest request, bool play) {
  if (source_) request.overrides.merge(machine_settings(present_settings()));
  begin_opening(std::move(request), false);
  play_when_shown_ = play;
}

void App::restart(const SettingsText& changes) {
  if (!source_ || (is_opening() && !openings_.back().keep_view)) return;
  SourceRequest request = source_->request;
  SimulationSettings opened = source_->settings.simulation;
  SimulationSettings present = status_.setup->plan.settings;
  const std::vector<Parameter> before = opened.parameters();
  const std::vector<Parameter> now = present.parameters();
  // In other units, the present numbers would mean something else.
  const bool same_units = !changes.contains("units");
  for (size_t i = 0; same_units && i < now.size(); ++i) {
    if (now[i].text() != before[i].text()) request.overrides[std::string(now[i].name)] = now[i].text();
  }
  for (const auto& [key, value] : changes) request.overrides[key] = value;
  begin_opening(std::move(request), same_units);
}

void App::begin_opening(SourceRequest request, bool keep_view) {
  refusal.reset();
  if (!is_opening()) play_when_shown_ = play_when_shown_ || status_.playing;
  auto source = std::make_shared<OpenSource>();
  const auto make = [request, source, most = most_bodies, &control = worker.control()] {
    return open_source(request, most, control, *source);
  };
  auto done = worker.load("Opening " + request.names.front(), make);
  openings_.push_back({std::move(request), keep_view, source, std::move(done)});
}

void App::finish_opening(Opening opening) {
  try {
    opening.done.get();
  } catch (const Cancelled&) {
    return;
  } catch (const std::exception& error) {
    play_when_shown_ = play_when_shown_ && (is_opening() || !frame_);
    refusal = {std::move(opening.request), std::current_exception()};
    const auto* ours = dynamic_cast<const Error*>(&error);
    if (ours != nullptr && ours->code() == ErrorCode::UnitsNeeded &&
        dynamic_cast<const UsageError*>(ours) == nullptr) {
      refusal->units_needed = *ours;
      return;  // a dialog asks for them
    }
    throw;
  }
  source_ = std::move(opening.source);
  ++opened_count_;
  frame_.reset();
  playback_ = {};
  if (!source_->snapshots.empty())
    when_ready(rewind.play_folder(source_->snapshots, source_->request.overrides), [] {});
  if (opening.keep_view) return;
  view = source_->settings.view;
  camera_is_placed_ = false;
  for (const std::string& note : source_->notes) notices.tell(note);
  if (source_->format == "picture" && !is_opening() && std::exchange(play_when_shown_, false))
    notices.tell("This is the picture's moment. Space plays on from it.");
}

void App::configure(SettingsText changes) {
  if (!changes.empty()) when_ready(worker.configure(std::move(changes)), [] {});
}

void App::set_view(const SettingsText& changes) {
  const std::vector<Parameter> parameters = view.parameters();
  for (const auto& [key, value] : changes) {
    guard([&] { find_by_name(parameters, key, "setting").set(value, units()); });
  }
}

void App::with_snapshot(std::function<void(Snapshot)> then) {
  auto copy = [playback = playback_](Driver& driver) {
    auto frame = std::make_shared<Frame>(Frame{.origin = playback.origin, .follow = playback.follow});
    driver.pack(*frame);
    return std::pair(driver.snapshot(), frame);
  };
  when_ready(worker.ask("Copying the bodies", copy),
             [this, then = std::move(then), opened = opened_count_](auto moment) {
               auto& [snapshot, frame] = moment;
               if (opened != opened_count_)
                 throw Error("Nothing was saved, since another scene was opened meanwhile");
               // While the run plays, the picture on show is a little older or newer than the copy.
               const std::shared_ptr<const Frame> waiting = frame_interval ? nullptr : worker.take_frame();
               const std::shared_ptr<const Frame> newest = waiting ? waiting : frame_;
               if (!frame_ || frame_->time != frame->time) show(frame);
               record_settings(present_settings().view, snapshot.settings);
               guard([&] { then(std::move(snapshot)); });
               if (newest && newest != frame_ && (frame_interval || newest->time >= frame->time))
                 show(newest);
             });
}

void App::play() {
  if (source_ && !is_opening()) steer_worker();
  worker.play();
}

Settings App::present_settings() const {
  Settings settings{source_->settings.source, status_.setup->plan.settings, view};
  if (camera_is_placed_) camera.store(settings.view);
  return settings;
}

double App::natural_pace() const { return playback_pace(view, status_.setup->plan); }

void App::steer_worker() {
  Playback wanted{.pace = speed * natural_pace(),
                  .frame_interval = frame_interval,
                  .origin = playback_.origin,
                  .follow = view.follow};
  // A new origin costs a new frame, so it moves only before single precision would show.
  const bool drifted = view.follow == "none" && norm(camera.target - playback_.origin) > 10 * camera.distance;
  if (camera_is_placed_ && drifted) wanted.origin = camera.target;
  if (wanted != playback_) worker.set_playback(playback_ = wanted);
}

void App::take_frame() {
  std::shared_ptr<const Frame> frame = worker.take_frame();
  // The worker packs a new source's first frame before it has heard what to follow.
  if (frame && (frame_ || frame->follow == view.follow)) show(std::move(frame));
}

void App::show(std::shared_ptr<const Frame> frame) {
  if (!frame_) renderer.forget();
  frame_ = std::move(frame);
  frame_is_new_ = picture_is_stale = true;
  if (!std::exchange(camera_is_placed_, true)) camera = Camera::from(view, *frame_);
  if (frame_->follow == view.follow) camera.track(*frame_);
  if (std::exchange(play_when_shown_, false)) worker.play();
  renderer.show(*frame_, view);
}

void App::update() {
  frame_is_new_ = false;
  while (is_opening() && is_ready(openings_.front().done)) {
    Opening opening = std::move(openings_.front());
    openings_.pop_front();
    guard([&] { finish_opening(std::move(opening)); });
  }
  if (auto error = worker.take_error()) notices.report_error(std::move(*error));
  status_ = worker.status();
  for (auto& answer : std::exchange(awaited_, {})) {
    bool answered = true;
    guard([&] { answered = answer(); });
    if (!answered) awaited_.push_back(std::move(answer));
  }
  if (!source_ || is_opening()) return;
  steer_worker();
  if (!holds_frame) guard([&] { take_frame(); });
}

}  // namespace orrery::ui
