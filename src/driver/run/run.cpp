#include "driver/run/run.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "driver/driver.hpp"
#include "driver/run/checkpoint_pace.hpp"
#include "driver/run/earlier_run.hpp"
#include "driver/run/resume.hpp"
#include "driver/run/run_writer.hpp"
#include "driver/run/schedule.hpp"
#include "io/output_lock.hpp"
#include "sim/state/checkpoint.hpp"

namespace orrery {
namespace {

namespace fs = std::filesystem;
using Stage = Provenance::Stage;

constexpr int64_t kMostSnapshots = 1'000'000;
// A spare copy on the host takes some tens of nanoseconds a body, so this keeps it near 1% of the run.
constexpr double kSpareSecondsPerBody = 4e-6;
constexpr double kLeastSpareSeconds = 1;

class Run {
 public:
  Run(Start start, const RunRequest& request, WorkControl& control, RunListener& listener)
      : request_(request),
        listener_(listener),
        files_(request.out),
        provenance_(start.provenance),
        earlier_device_(stored_device_model(start.source.snapshot.restart)),
        start_time_(start.source.snapshot.time),
        driver_(std::move(start.source.snapshot), start.source.settings.simulation),
        start_steps_(driver_.steps()),
        steps_of_source_(start.steps_of_source.value_or(start_steps_)),
        until_(request.until.value_or(Simulation::kNever)),
        resumed_from_(start.is_resumed() ? start.source.name : ""),
        writer_(files_, writer_rules(start)),
        pace_(request.clock()) {
    if (start.is_resumed()) saved_steps_ = start_steps_;
    driver_.set_control(&control);
    require_end_ahead();
    prepare_outputs(start);
    for (const std::string& note : driver_.simulation().notes()) listener_.note(note);
    listener_.started(driver_.simulation(), start_time_);
    note_change_of_device();
  }

  RunResult finish() {
    try {
      for (;;) {
        try {
          return step_and_write();
        } catch (const Cancelled&) {
          if (!listener_.goes_on_after_stop()) throw;
        }
        checkpoint_as_asked();
      }
    } catch (const Cancelled&) {
      throw with_checkpoint({ErrorCode::Interrupted, "interrupted"});
    } catch (const std::exception& error) {
      if (!has_moved() && (!has_begun_ || request_.out.empty())) throw;
      const auto* ours = dynamic_cast<const Error*>(&error);
      throw with_checkpoint(ours != nullptr ? *ours : Error(error.what()));
    }
  }

 private:
  bool has_moved() const { return driver_.steps() > start_steps_; }

  std::string time_text(double time) const {
    return format_quantity(time, Dimension::Time, driver_.simulation().units());
  }

  // Times that differ by less than this are the same but for rounding.
  double slack(double time) const {
    return std::min(driver_.slack(time),
                    1e-8 * request_.every.value_or(Simulation::kNever) + 1e-15 * std::abs(time));
  }

  int64_t steps_left() const {
    return request_.steps ? *request_.steps - (driver_.steps() - steps_of_source_) : Simulation::kAnySteps;
  }

  void require_end_ahead() const {
    driver_.require_ahead(until_);
    if (steps_left() < 0) {
      throw UsageError(ErrorCode::TimeOutOfReach,
                       fmt::format("step {} is already past: the run has taken {}", *request_.steps,
                                   start_steps_ - steps_of_source_));
    }
  }

  RunWriter::Rules writer_rules(const Start& start) const {
    const bool keeps_series = start.is_resumed() || continues_series(files_, provenance_, start.source.name);
    return {.series = request_.every.has_value(),
            .replace_series = request_.force || start.is_resumed(),
            .replace_out = request_.force || start.owns_out,
            .keep_log_before = keeps_series ? start_time_ - slack(start_time_) : -Simulation::kNever,
            .own_checkpoint = start.own_checkpoint,
            .resumed_from = resumed_from_};
  }

  void prepare_outputs(const Start& start) {
    int64_t last = Simulation::kAnySteps;
    if (request_.every) {
      schedule_.emplace(provenance_.start.time, *request_.every);
      next_ = schedule_->first_at_or_after(start_time_ - slack(start_time_));
      if (request_.until) last = schedule_->first_at_or_after(until_ + slack(until_)) - 1;
      if (!request_.steps && last - next_ >= kMostSnapshots) {
        throw UsageError(ErrorCode::BadValue,
                         fmt::format("every: that would write {} snapshots; the limit is {}",
                                     last - next_ + 1, kMostSnapshots));
      }
      if (is_same_file(files_.numbered(next_), start.source.name) &&
          schedule_->time_of(next_) <= start_time_ + slack(start_time_)) {
        written_ = next_;
      }
    }
    writer_.require_writable(written_ ? next_ + 1 : next_, last);
    if (request_.out.empty()) return;
    if (request_.resume || request_.force) files_.remove_partial_files();
    if (request_.force && !start.is_resumed())
      remove_earlier_run(files_, provenance_, start.source.name, start_time_);
  }

  void note_change_of_device() const {
    const std::string device = device_model(driver_.plan().device);
    if (earlier_device_.empty() || earlier_device_ == device) return;
    listener_.note(
        fmt::format("This run was on {} and goes on with {}, so the bits may differ from an unbroken one's.",
                    earlier_device_, device));
  }

  // After a cancellation, calling it again goes on from the last whole step.
  RunResult step_and_write() {
    if (!has_begun_) driver_.simulation().health();
    has_begun_ = true;
    while (schedule_) {
      const double due = schedule_->time_of(next_);
      const double time = std::abs(due - until_) <= slack(due) ? until_ : due;
      if (time > until_ || !step_towards(time)) break;
      write_numbered();
    }
    step_towards(until_);
    const double end = driver_.time();
    const bool is_numbered = numbered_time_ && std::abs(*numbered_time_ - end) <= slack(end);
    writer_.wait();
    if (!is_numbered || !latest_.snapshot) latest_ = take_output();
    if (latest_.snapshot) mark(*latest_.snapshot, Stage::Finished);
    for (const std::string& note : writer_.write_last(latest_, is_numbered)) listener_.note(note);
    return {.time = latest_.health.now.time,
            .steps = driver_.steps() - steps_of_source_,
            .total_steps = driver_.steps(),
            .steps_taken = driver_.steps() - start_steps_,
            .stepping_seconds = driver_.stepping_seconds(),
            .bodies = driver_.simulation().size(),
            .snapshots = snapshots_,
            .plan = driver_.plan(),
            .health = latest_.health};
  }

  void write_numbered() {
    writer_.wait();
    latest_ = take_output();
    const bool is_new = written_ != next_;
    writer_.start_numbered(is_new ? std::optional(next_) : std::nullopt, latest_);
    snapshots_ += is_new ? 1 : 0;
    numbered_time_ = driver_.time();
    if (is_new) note_saved();
    ++next_;
  }

  // Takes every whole step up to `time`. False if the steps that were asked for end before it.
  bool step_towards(double time) {
    checkpoint_if_due();
    return driver_.advance_to(time, steps_left(), [&] {
      listener_.advanced(driver_.simulation(), fraction_done());
      checkpoint_if_due();
      refresh_spare();
    });
  }

  double fraction_done() const {
    const auto taken = static_cast<double>(driver_.steps() - start_steps_);
    const double of_steps = taken / std::max(1.0, taken + static_cast<double>(steps_left()));
    const double of_time =
        until_ > start_time_ ? (driver_.simulation().time() - start_time_) / (until_ - start_time_) : 1;
    return std::clamp(std::max(of_steps, of_time), 0.0, 1.0);
  }

  Output take_output() {
    Output output{.health = driver_.health(), .steps = driver_.steps()};
    if (!request_.out.empty()) output.snapshot = take_snapshot(driver_.moment(), Stage::Numbered);
    return output;
  }

  void mark(Snapshot& snapshot, Stage stage) {
    provenance_.stage = stage;
    provenance_.store(snapshot.restart);
  }

  // Only one is kept, so the last is let go first: unless the device may fail before the next is whole.
  std::shared_ptr<Snapshot> take_snapshot(Simulation::Moment moment = {}, Stage stage = Stage::Unfinished) {
    latest_.snapshot.reset();
    if (!driver_.plan().device.gpu) spare_.reset();
    spare_ = std::make_shared<Snapshot>(driver_.simulation().snapshot(moment));
    mark(*spare_, stage);
    spare_taken_ = wall_seconds();
    return spare_;
  }

  void note_saved() {
    saved_steps_ = driver_.steps();
    pace_.saved(request_.clock());
  }

  void start_checkpoint() {
    const double began = wall_seconds();
    writer_.start_checkpoint(take_snapshot());
    copying_seconds_ = wall_seconds() - began;
    note_saved();
  }

  // False if the checkpoint that the writer has just ended was not written.
  bool hear_of_checkpoint() {
    const std::optional<RunWriter::Saved> saved = writer_.take_saved();
    if (!saved) return true;
    pace_.cost(copying_seconds_ + saved->seconds);
    const bool had_failed = std::exchange(checkpoints_fail_, !saved->failure.empty());
    if (checkpoints_fail_) saved_steps_.reset();
    if (checkpoints_fail_ && !had_failed)
      listener_.note(fmt::format("Warning: no checkpoint was saved: {}. The run goes on, and tries again.",
                                 saved->failure));
    return !checkpoints_fail_;
  }

  void checkpoint_if_due() {
    if (request_.out.empty() || !writer_.is_idle()) return;
    hear_of_checkpoint();
    if (saved_steps_ != driver_.steps() && pace_.is_due(request_.clock())) start_checkpoint();
  }

  void checkpoint_as_asked() {
    WorkControl* control = driver_.control();
    driver_.set_control(nullptr);
    writer_.wait();
    hear_of_checkpoint();
    checkpoints_fail_ = false;
    if (saved_steps_ != driver_.steps()) start_checkpoint();
    writer_.wait();
    if (hear_of_checkpoint())
      listener_.note(saved_text(driver_.time(), writer_.newest_checkpoint()) + ". The run goes on.");
    driver_.set_control(control);
  }

  std::string saved_text(double time, const fs::path& path) const {
    return fmt::format("The state at time {} is saved in {}", time_text(time), path.string());
  }

  // After a CUDA error nothing on the GPU can be read, so the host keeps a recent state.
  void refresh_spare() {
    if (!driver_.plan().device.gpu) return;
    const double interval = kSpareSecondsPerBody * static_cast<double>(driver_.simulation().size());
    if (wall_seconds() - spare_taken_ > std::max(interval, kLeastSpareSeconds)) take_snapshot();
  }

  // Saves the last good state, and adds to the error where that is.
  Error with_checkpoint(const Error& error) {
    const auto told = [&](const std::string& news, std::string how_to_resume = {}) {
      std::vector<Suggestion> suggestions = error.suggestions();
      if (!how_to_resume.empty())
        suggestions.insert(suggestions.begin(), {std::move(how_to_resume), "resume", "true"});
      return Error(error.code(), error.cause() + ". " + news, std::move(suggestions));
    };
    // The last whole step may lie before the time of the file, which may be a finished result.
    if (!resumed_from_.empty() && !has_moved())
      return told(saved_text(start_time_, resumed_from_), "To go on, repeat the command with");
    driver_.set_control(nullptr);
    try {
      take_snapshot();
    } catch (const std::exception&) {
      if (!spare_) return told("The run had only just begun, and wrote no checkpoint.");
    }
    // Going on from any later state would leave a gap in the series.
    if (const std::shared_ptr<Snapshot> missing = writer_.unwritten()) {
      spare_ = missing;
      mark(*spare_, Stage::Unfinished);
    }
    try {
      const std::string saved = saved_text(spare_->time, writer_.write_stopped(*spare_));
      if (request_.out.empty()) return told(saved + "; to go on, give that file as the source.");
      return told(saved, "To go on, repeat the command with");
    } catch (const std::exception& failure) {
      return told(
          fmt::format("No checkpoint was saved ({}). The files written before are whole.", failure.what()),
          snapshots_ > 1 ? "To go on from them, repeat the command with" : "");
    }
  }

  const RunRequest& request_;
  RunListener& listener_;
  RunFiles files_;
  Provenance provenance_;
  std::string earlier_device_;
  double start_time_;
  Driver driver_;
  int64_t start_steps_;
  int64_t steps_of_source_;
  double until_;
  fs::path resumed_from_;  // empty for a run that starts from its source
  RunWriter writer_;
  CheckpointPace pace_;
  bool has_begun_ = false;

  std::optional<Schedule> schedule_;
  int64_t next_ = 0;
  std::optional<int64_t> written_;  // the number of the snapshot that the run starts from
  int64_t snapshots_ = 0;
  Output latest_;
  std::optional<double> numbered_time_;  // of the last one

  std::optional<int64_t> saved_steps_;  // of the newest state on the disk
  double copying_seconds_ = 0;
  bool checkpoints_fail_ = false;
  std::shared_ptr<Snapshot> spare_;
  double spare_taken_ = wall_seconds();
};

}  // namespace

RunResult run_to_end(Source source, const RunRequest& request, WorkControl& control, RunListener& listener) {
  require_runnable(source);
  std::optional<OutputLock> lock;
  if (!request.out.empty()) lock.emplace(request.out);
  return Run(choose_start(std::move(source), request, listener), request, control, listener).finish();
}

}  // namespace orrery
