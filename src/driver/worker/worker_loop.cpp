#include "driver/worker/worker_loop.hpp"

#include "core/wall_clock.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace orrery {
namespace {

using Work = WorkerMailbox::Work;
using Lock = std::unique_lock<std::mutex>;

// Steps are taken in runs of about this long, between which jobs and frames get their turn.
constexpr double kSliceSeconds = 0.006;
// A frame between two steps costs about a step, so it needs time to spare and steps this quick.
constexpr double kSmoothStepSeconds = 0.025;
constexpr size_t kSurelySmoothCount = 4096;  // until a step has been timed
// At full speed, steps matter more than frames, each of which takes the GPU away from them.
constexpr double kRacingFrameSeconds = 0.04;
constexpr double kMeasuringShare = 0.04;
constexpr double kMeasuringInterval = 0.1;
constexpr double kTimedStepInterval = 0.1;
constexpr double kRateWindow = 0.5;

Work work_of(const WorkerTask& task) {
  if (task.kind == WorkerTask::Kind::Question)
    return task.activity.empty() ? Work::QuietQuestion : Work::Question;
  return task.kind == WorkerTask::Kind::Load ? Work::Load : Work::Change;
}

class Loop {
 public:
  explicit Loop(WorkerMailbox& mailbox) : mailbox_(mailbox) {}

  void run() {
    for (Lock lock(mailbox_.mutex); !mailbox_.quit;) {
      read_mailbox();
      if (!mailbox_.changes.empty() && !frame_comes_first()) {
        run_task(lock, mailbox_.changes);
      } else if (driver_ && frame_is_due()) {
        attempt(lock, [&] { publish_frame(); });
      } else if (!mailbox_.questions.empty() && !steps_come_first()) {
        run_task(lock, mailbox_.questions);
      } else if (driver_ && measurement_is_due()) {
        attempt(lock, [&] { measure(); });
      } else if (driver_ && mailbox_.single_steps > 0) {
        if (attempt(lock, [&] { single_step(); }) && mailbox_.single_steps > 0) --mailbox_.single_steps;
      } else if (driver_ && steps_are_due()) {
        attempt(lock, [&] { play_on(); });
      } else if (playing_ || !measured_) {
        mailbox_.wake.wait_for(lock, std::chrono::duration<double>(kSliceSeconds));
      } else {
        mailbox_.wake.wait(lock);
      }
    }
  }

 private:
  Simulation& simulation() { return driver_->simulation(); }
  double shown_time() { return driver_->time(); }

  void read_mailbox() {
    for (auto& observer : std::exchange(mailbox_.new_observers, {}))
      observers_.push_back(std::move(observer));
    if (playback_.origin != mailbox_.playback.origin || playback_.follow != mailbox_.playback.follow) {
      frame_is_stale_ = true;
    }
    if (playback_.frame_interval.has_value() != mailbox_.playback.frame_interval.has_value())
      restart_clocks();
    playback_ = mailbox_.playback;
    if (std::exchange(playing_, mailbox_.status.playing) != playing_) restart_clocks();
    frame_is_wanted_ = !mailbox_.frame;
  }

  void write_status() {
    WorkerStatus& status = mailbox_.status;
    status.activity.clear();
    if (!driver_) return;
    status.setup = setup_;
    status.loads = loads_;
    status.time = shown_time();
    status.steps = simulation().steps();
    status.count = simulation().size();
    status.step_milliseconds = 1e3 * step_seconds_;
    status.phases = phases_;
    status.health = health_;
    status.steps_per_second = status.playing ? steps_per_second_ : 0;
    status.pace = status.playing ? achieved_pace_ : 0;
    if (finished_frame_) mailbox_.frame = std::exchange(finished_frame_, nullptr);
  }

  // Does `work` with the lock released, and returns what it threw.
  template <class Function>
  std::exception_ptr unlocked(Lock& lock, Work kind, const Function& work) {
    mailbox_.work = kind;
    mailbox_.work_began = wall_seconds();
    mailbox_.control.stop_requested = false;
    mailbox_.control.fraction_done = 0;
    lock.unlock();
    std::exception_ptr error;
    try {
      work();
    } catch (...) {
      error = std::current_exception();
    }
    lock.lock();
    mailbox_.work = Work::None;
    write_status();
    return error;
  }

  // The loop's own work, which anything may interrupt. A failure pauses the run.
  template <class Function>
  bool attempt(Lock& lock, const Function& work) {
    const std::exception_ptr error = unlocked(lock, Work::Stepping, work);
    if (!error) return true;
    try {
      std::rethrow_exception(error);
    } catch (const Cancelled&) {
      // A frame between steps may be what was cancelled, and must not hold up the change.
      frame_before_change_ = false;
    } catch (const std::exception& failure) {
      mailbox_.error = failure.what();
      mailbox_.status.playing = false;
      mailbox_.single_steps = 0;
      // The last whole step gets one try at being shown.
      frame_is_stale_ = driver_->is_between_steps();
      driver_->show_whole_step();
      measured_ = true;
    }
    return false;
  }

  // Jobs.

  void run_task(Lock& lock, std::deque<WorkerTask>& queue) {
    WorkerTask task = std::move(queue.front());
    queue.pop_front();
    const bool is_question = task.kind == WorkerTask::Kind::Question;
    const Work kind = work_of(task);
    mailbox_.status.activity = task.activity;
    mailbox_.drop_question = false;
    std::function<void()> deliver;
    const std::exception_ptr error = unlocked(lock, kind, [&] { deliver = perform(task); });
    if (!error) {
      if (task.make) forget_old_simulation();
      deliver();
    } else if (is_question && mailbox_.control.stop_requested && !mailbox_.drop_question) {
      mailbox_.questions.push_front(std::move(task));
    } else {
      task.fail(error);
    }
    asked_since_steps_ = asked_since_steps_ || kind == Work::QuietQuestion;
  }

  void forget_old_simulation() {
    mailbox_.frame.reset();
    mailbox_.playback = {};
    mailbox_.status.playing = false;
    mailbox_.single_steps = 0;
    for (const WorkerTask& task : std::exchange(mailbox_.questions, {})) {
      task.fail(std::make_exception_ptr(Cancelled()));
    }
  }

  std::function<void()> perform(WorkerTask& task) {
    if (task.make) load(task.make());
    if (!driver_) throw Error("no scene is open");
    if (task.kind != WorkerTask::Kind::Change) return task.run(*driver_);
    try {
      auto deliver = task.run(*driver_);
      adopt_change();
      notify(&WorkerObserver::changed);
      return deliver;
    } catch (...) {
      adopt_change();
      throw;
    }
  }

  void load(Driver loaded) {
    // From here on, the load must not be left half done.
    {
      const std::scoped_lock lock(mailbox_.mutex);
      mailbox_.control.report(0);
      mailbox_.work = Work::Change;
    }
    driver_.emplace(std::move(loaded));
    driver_->set_control(&mailbox_.control);
    ++loads_;
    health_.reset();
    frames_.clear();
    measure_after_ = 0;
    adopt_setup();
    notify(&WorkerObserver::loaded);
  }

  void publish_setup() {
    setup_ = std::make_shared<Setup>(simulation().plan(), simulation().statistics(), simulation().units());
  }

  // The window goes back to the last whole step, rather than wait for the time that was on show.
  void adopt_change() {
    adopt_setup();
    if (!smooth() || !driver_->is_caught_up()) driver_->show_whole_step();
  }

  void adopt_setup() {
    adopted_changes_ = driver_->changes();
    publish_setup();
    step_seconds_ = 0;
    phases_.clear();
    frame_is_stale_ = frame_before_change_ = true;
    measured_ = false;
    // What measuring cost with the old setup says nothing about the new one.
    measure_after_ = std::min(measure_after_, wall_seconds() + 1);
    restart_clocks();
  }

  void notify(void (WorkerObserver::*event)(Driver&)) {
    for (const auto& observer : observers_) ((*observer).*event)(*driver_);
  }

  // A stream of changes, as from a slider, still shows its effect.
  bool frame_comes_first() { return frame_before_change_ && frame_is_due() && !driver_->is_between_steps(); }

  // Questions asked every frame do not starve the run.
  bool steps_come_first() { return driver_ && asked_since_steps_ && steps_are_due(); }

  // Frames.

  bool frame_is_due() const {
    const bool racing =
        playing_ && std::isinf(playback_.pace) && !playback_.frame_interval && !frame_before_change_;
    return frame_is_stale_ && frame_is_wanted_ &&
           !(racing && wall_seconds() < published_at_ + kRacingFrameSeconds);
  }

  void publish_frame() {
    // A frame that nobody else holds is filled again.
    auto spare = std::ranges::find(frames_, 1, &std::shared_ptr<Frame>::use_count);
    if (spare == frames_.end()) spare = frames_.insert(spare, std::make_shared<Frame>());
    std::atomic_thread_fence(std::memory_order_acquire);
    (*spare)->origin = playback_.origin;
    (*spare)->follow = playback_.follow;
    driver_->pack(**spare);
    finished_frame_ = *spare;
    published_at_ = wall_seconds();
    frame_is_stale_ = frame_before_change_ = false;
  }

  // Measuring.

  bool measurement_is_due() const { return !measured_ && wall_seconds() >= measure_after_; }

  void measure() {
    const double began = wall_seconds();
    health_ = std::make_shared<Health>(simulation().health());
    notify(&WorkerObserver::measure);
    measured_ = true;
    measure_after_ =
        wall_seconds() + std::max(kMeasuringInterval, (wall_seconds() - began) / kMeasuringShare);
  }

  // Stepping.

  void restart_clocks() {
    if (!driver_) return;
    played_until_ = wall_seconds();
    target_ = shown_time();
    behind_ = false;
    window_ = {played_until_, target_, simulation().steps()};
  }

  // Returns false once no further step fits before `until`.
  bool take_steps(int64_t most, double until) {
    for (const auto& observer : observers_) most = std::min(most, observer->before_steps(*driver_));
    const double began = wall_seconds();
    const int64_t before = simulation().steps();
    const auto account = [&] {
      const int64_t taken = simulation().steps() - before;
      if (taken == 0) return taken;
      const double each = (wall_seconds() - began) / static_cast<double>(taken);
      step_seconds_ = step_seconds_ > 0 ? std::lerp(step_seconds_, each, 0.3) : each;
      if (simulation().size() != setup_->statistics.count) publish_setup();
      frame_is_stale_ = true;
      measured_ = false;
      return taken;
    };
    const bool times_a_step = phases_.empty() || began >= time_a_step_after_;
    std::vector<PhaseTime> phases;
    try {
      if (most > 0 && driver_->step(most, until, times_a_step ? &phases : nullptr) > 0 && times_a_step) {
        phases_ = std::move(phases);
        time_a_step_after_ = began + kTimedStepInterval;
      }
    } catch (...) {
      account();
      throw;
    }
    const int64_t taken = account();
    if (taken > 0) notify(&WorkerObserver::stepped);
    if (driver_->changes() != adopted_changes_) {
      adopt_change();
      notify(&WorkerObserver::changed);
      return true;
    }
    return taken == most;
  }

  void single_step() { take_steps(1, Simulation::kNever); }

  bool steps_are_due() const {
    if (!playing_) return false;
    if (playback_.frame_interval) return behind_ || !frame_is_stale_;
    return behind_ || (frame_is_wanted_ && !frame_is_stale_ && smooth()) ||
           wall_seconds() - played_until_ >= kSliceSeconds;
  }

  bool smooth() const {
    return step_seconds_ > 0 ? step_seconds_ < kSmoothStepSeconds
                             : driver_->simulation().size() <= kSurelySmoothCount;
  }

  // The simulated time that playback should have reached by now.
  void move_target() {
    const double elapsed = wall_seconds() - played_until_;
    played_until_ += elapsed;
    if (playback_.frame_interval) {
      if (!behind_ || !std::isfinite(target_)) target_ = shown_time() + *playback_.frame_interval;
    } else {
      // Time lost by a device that cannot keep up is not made good later.
      const double from = behind_ ? std::min(target_, shown_time() + 0.1 * playback_.pace) : target_;
      target_ = (std::isfinite(from) ? from : shown_time()) + playback_.pace * std::max(elapsed, 1e-9);
    }
  }

  void play_on() {
    asked_since_steps_ = false;
    move_target();
    const auto most = step_seconds_ > 0 ? static_cast<int64_t>(std::ceil(kSliceSeconds / step_seconds_)) : 1;
    behind_ = true;
    behind_ = take_steps(most, target_);
    if (playback_.frame_interval) frame_is_stale_ = !behind_;
    if (!behind_ && (smooth() || playback_.frame_interval) && target_ > simulation().time()) {
      driver_->show(target_);
      frame_is_stale_ = true;
    }
    const double span = wall_seconds() - window_.began;
    if (span < kRateWindow || (simulation().steps() == window_.steps && shown_time() == window_.time)) return;
    steps_per_second_ = static_cast<double>(simulation().steps() - window_.steps) / span;
    achieved_pace_ = (shown_time() - window_.time) / span;
    window_ = {wall_seconds(), shown_time(), simulation().steps()};
  }

  WorkerMailbox& mailbox_;
  std::optional<Driver> driver_;
  std::vector<std::shared_ptr<WorkerObserver>> observers_;
  std::shared_ptr<const Setup> setup_;
  uint64_t loads_ = 0;
  uint64_t adopted_changes_ = 0;

  Playback playback_;
  bool playing_ = false;
  double played_until_ = 0;  // on the wall clock
  double target_ = 0;
  bool behind_ = false;  // whole steps may remain before the target
  bool asked_since_steps_ = false;

  std::vector<std::shared_ptr<Frame>> frames_;
  std::shared_ptr<const Frame> finished_frame_;
  double published_at_ = 0;
  bool frame_is_stale_ = false;
  bool frame_is_wanted_ = false;
  bool frame_before_change_ = false;

  std::shared_ptr<const Health> health_;
  bool measured_ = true;
  double measure_after_ = 0;

  double step_seconds_ = 0;
  std::vector<PhaseTime> phases_;
  double time_a_step_after_ = 0;
  struct {
    double began = 0;
    double time = 0;
    int64_t steps = 0;
  } window_;
  double steps_per_second_ = 0;
  double achieved_pace_ = 0;
};

}  // namespace

void run_worker_loop(WorkerMailbox& mailbox) { Loop(mailbox).run(); }

}  // namespace orrery
