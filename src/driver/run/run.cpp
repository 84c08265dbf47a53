#include "driver/run/run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "core/arithmetic.hpp"
#include "driver/run/provenance.hpp"
#include "driver/run/resume.hpp"
#include "driver/run/run_writer.hpp"
#include "driver/run/schedule.hpp"
#include "io/atomic_file.hpp"
#include "sim/state/checkpoint.hpp"

namespace orrery {
namespace {

namespace fs = std::filesystem;
using WallClock = std::chrono::steady_clock;

constexpr int64_t kMostSnapshots = 1'000'000;
// Batches grow until they take this long, so that what happens between them costs nothing.
constexpr double kBatchSeconds = 0.1;
// A spare copy on the host takes some tens of nanoseconds a body, so this keeps it near 1% of the run.
constexpr double kSpareSecondsPerBody = 4e-6;
constexpr double kLeastSpareSeconds = 1;

double seconds_since(WallClock::time_point start) {
  return std::chrono::duration<double>(WallClock::now() - start).count();
}

// Where a run picks up.
struct Start {
  Source source;
  std::optional<int64_t>
      steps_of_source;  // set if `source` is a later checkpoint than the one the user named
  bool owns_out = false;

  bool is_resumed() const { return steps_of_source.has_value(); }
};

Start choose_start(Source source, const RunRequest& request, RunListener& listener) {
  if (!request.resume) return {std::move(source)};
  std::optional<ResumePoint> point = find_resume_point(source, request, listener);
  if (!point || point->checkpoint.snapshot.time < source.snapshot.time) {
    listener.note("There is nothing to resume from, so the run starts at its beginning.");
    return {std::move(source)};
  }
  const Snapshot& state = point->checkpoint.snapshot;
  listener.note(fmt::format("Resuming from {}, at time {}.", point->checkpoint.name,
                            format_quantity(state.time, Dimension::Time, state.units)));
  return {std::move(point->checkpoint), rewind_to_whole_step(source.snapshot).steps, point->owns_out};
}

class Run {
 public:
  Run(Start start, const RunRequest& request, WorkControl& control, RunListener& listener)
      : request_(request),
        listener_(listener),
        files_(request.out),
        provenance_(Provenance::of(start.source.snapshot)),
        earlier_device_(stored_device_model(start.source.snapshot.restart)),
        start_time_(start.source.snapshot.time),
        simulation_(std::move(start.source.snapshot), start.source.settings.simulation),
        start_steps_(simulation_.steps()),
        steps_of_source_(start.steps_of_source.value_or(start_steps_)),
        until_(request.until.value_or(Simulation::kNever)),
        writer_(files_, writer_rules(start)) {
    simulation_.set_control(&control);
    require_end_ahead();
    prepare_outputs(start);
    listener_.started(simulation_, start_time_);
    note_change_of_device();
    provenance_.every = request.every.value_or(0);
  }

  RunResult finish() {
    bool has_begun = false;
    try {
      simulation_.health();
      has_begun = true;
      return step_and_write();
    } catch (const Cancelled&) {
      throw Error(fmt::format("interrupted. {}", save_last_good_state()));
    } catch (const std::exception& error) {
      const bool has_moved = simulation_.steps() > start_steps_;
      if (!has_moved && (!has_begun || request_.out.empty())) throw;
      throw Error(fmt::format("{}. {}", error.what(), save_last_good_state()));
    }
  }

 private:
  std::string time_text(double time) const {
    return format_quantity(time, Dimension::Time, simulation_.labels().units);
  }

  // Times that differ by less than this are the same but for rounding.
  double slack(double time) const {
    const double scale = std::min(simulation_.plan().dt, request_.every.value_or(Simulation::kNever));
    return 1e-8 * scale + 1e-15 * std::abs(time);
  }

  int64_t steps_left() const {
    return request_.steps ? *request_.steps - (simulation_.steps() - steps_of_source_)
                          : Simulation::kAnySteps;
  }

  void require_end_ahead() const {
    if (until_ < start_time_ - slack(start_time_)) {
      throw UsageError(
          fmt::format("--until is an absolute time, and {} is already past: the bodies are at {}",
                      time_text(until_), time_text(start_time_)));
    }
    if (steps_left() < 0) {
      throw UsageError(fmt::format("--steps {} is already past: the run has taken {}", *request_.steps,
                                   start_steps_ - steps_of_source_));
    }
  }

  RunWriter::Rules writer_rules(const Start& start) const {
    const bool resumed = start.is_resumed();
    return {.series = request_.every.has_value(),
            .replace_series = request_.force || resumed,
            .replace_out = request_.force || start.owns_out,
            .keep_log_before = resumed ? start_time_ - slack(start_time_) : -Simulation::kNever,
            .own_checkpoint = resumed && !files_.out_is_checkpoint() ? start.source.name : ""};
  }

  void prepare_outputs(const Start& start) {
    int64_t last = Simulation::kAnySteps;
    if (request_.every) {
      schedule_.emplace(provenance_.start_time, *request_.every);
      next_ = schedule_->first_at_or_after(start_time_ - slack(start_time_));
      if (request_.until) last = schedule_->first_at_or_after(until_ + slack(until_)) - 1;
      if (!request_.steps && last - next_ >= kMostSnapshots) {
        throw UsageError(fmt::format("--every would write {} snapshots; the limit is {}", last - next_ + 1,
                                     kMostSnapshots));
      }
      std::error_code missing;
      if (fs::equivalent(files_.numbered(next_), start.source.name, missing) &&
          schedule_->time_of(next_) <= start_time_ + slack(start_time_)) {
        written_ = next_;
      }
    }
    writer_.require_writable(written_ ? next_ + 1 : next_, last);
    if (request_.resume) remove_what_kills_left();
  }

  void remove_what_kills_left() const {
    const fs::path folder = files_.out().parent_path();
    remove_partial_files(folder, files_.out().stem().string() + ".");
    for (const int64_t number : {next_, next_ + 1}) {
      remove_partial_files(folder, files_.numbered(number).stem().string() + ".");
    }
  }

  void note_change_of_device() const {
    const std::string device = device_model(simulation_.plan().device);
    if (earlier_device_.empty() || earlier_device_ == device) return;
    listener_.note(
        fmt::format("This run was on {} and goes on with {}, so the bits may differ from an unbroken one's.",
                    earlier_device_, device));
  }

  RunResult step_and_write() {
    while (schedule_) {
      const double due = schedule_->time_of(next_);
      const double time = std::abs(due - until_) <= slack(due) ? until_ : due;
      if (time > until_ || !step_towards(time)) break;
      write_numbered(time);
    }
    const bool reached = step_towards(until_);
    const double end = reached ? until_ : std::max(simulation_.time(), start_time_);
    const bool is_numbered = latest_.snapshot && std::abs(latest_.snapshot->time - end) <= slack(end);
    if (!is_numbered) latest_ = output_at(end);
    for (const std::string& note : writer_.write_last(latest_, is_numbered)) listener_.note(note);
    return {.time = latest_.health.now.time,
            .steps = simulation_.steps() - steps_of_source_,
            .total_steps = simulation_.steps(),
            .steps_taken = simulation_.steps() - start_steps_,
            .stepping_seconds = stepping_seconds_,
            .bodies = simulation_.size(),
            .snapshots = snapshots_,
            .plan = simulation_.plan(),
            .health = latest_.health};
  }

  void write_numbered(double time) {
    writer_.wait();
    latest_ = output_at(time);
    const bool is_new = written_ != next_;
    writer_.start_numbered(is_new ? std::optional(next_) : std::nullopt, latest_);
    snapshots_ += is_new ? 1 : 0;
    ++next_;
  }

  // Takes every whole step up to `time`. False if the steps that were asked for end before it.
  bool step_towards(double time) {
    while (steps_left() > 0) {
      const int64_t asked = std::min(batch_, steps_left());
      const auto start = WallClock::now();
      const int64_t taken = simulation_.advance(asked, time);
      const double seconds = seconds_since(start);
      stepping_seconds_ += seconds;
      listener_.advanced(simulation_, fraction_done());
      writer_.throw_if_failed();
      if (taken < asked) return true;
      if (seconds < kBatchSeconds) batch_ = 2 * asked;
      if (seconds > 4 * kBatchSeconds) batch_ = divide_up(asked, 2);
      refresh_spare();
    }
    return std::isfinite(time) && std::max(simulation_.time(), start_time_) >= time - slack(time);
  }

  double fraction_done() const {
    const auto taken = static_cast<double>(simulation_.steps() - start_steps_);
    const double of_steps = taken / std::max(1.0, taken + static_cast<double>(steps_left()));
    const double of_time =
        until_ > start_time_ ? (simulation_.time() - start_time_) / (until_ - start_time_) : 1;
    return std::clamp(std::max(of_steps, of_time), 0.0, 1.0);
  }

  Output output_at(double time) {
    Output output{.health = simulation_.health(time), .steps = simulation_.steps()};
    if (!request_.out.empty()) output.snapshot = take_snapshot(time);
    return output;
  }

  // Only one is kept, so the last is let go first: unless the device may fail before the next is whole.
  std::shared_ptr<const Snapshot> take_snapshot(Simulation::Moment moment) {
    latest_.snapshot.reset();
    if (!simulation_.plan().device.gpu) spare_.reset();
    Snapshot snapshot = simulation_.snapshot(moment);
    provenance_.store(snapshot.restart);
    spare_ = std::make_shared<const Snapshot>(std::move(snapshot));
    spare_taken_ = WallClock::now();
    return spare_;
  }

  // After a CUDA error nothing on the GPU can be read, so the host keeps a recent state.
  void refresh_spare() {
    if (!simulation_.plan().device.gpu) return;
    const double interval = kSpareSecondsPerBody * static_cast<double>(simulation_.size());
    if (seconds_since(spare_taken_) > std::max(interval, kLeastSpareSeconds)) take_snapshot({});
  }

  // Returns what to tell the user.
  std::string save_last_good_state() {
    simulation_.set_control(nullptr);
    try {
      take_snapshot({});
    } catch (const std::exception&) {
      if (!spare_) return "The run had only just begun, and wrote no checkpoint.";
    }
    try {
      const fs::path path = writer_.write_checkpoint(*spare_);
      const std::string how =
          request_.out.empty() ? "give that file as the source" : "repeat the command with --resume";
      return fmt::format("The state at time {} is saved in {}; to go on, {}.", time_text(spare_->time),
                         path.string(), how);
    } catch (const std::exception& error) {
      return fmt::format("No checkpoint was saved ({}). The files written before are whole{}.", error.what(),
                         snapshots_ > 1 ? ", and --resume goes on from them" : "");
    }
  }

  const RunRequest& request_;
  RunListener& listener_;
  RunFiles files_;
  Provenance provenance_;
  std::string earlier_device_;
  double start_time_;
  Simulation simulation_;
  int64_t start_steps_;
  int64_t steps_of_source_;
  double until_;
  RunWriter writer_;

  std::optional<Schedule> schedule_;
  int64_t next_ = 0;
  std::optional<int64_t> written_;  // the number of the snapshot that the run starts from
  int64_t snapshots_ = 0;
  Output latest_;
  std::shared_ptr<const Snapshot> spare_;
  WallClock::time_point spare_taken_ = WallClock::now();
  int64_t batch_ = 1;
  double stepping_seconds_ = 0;
};

}  // namespace

RunResult run_to_end(Source source, const RunRequest& request, WorkControl& control, RunListener& listener) {
  require_runnable(source);
  return Run(choose_start(std::move(source), request, listener), request, control, listener).finish();
}

}  // namespace orrery
