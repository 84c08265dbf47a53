#include "driver/run/run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "core/wall_clock.hpp"
#include "driver/driver.hpp"
#include "driver/run/provenance.hpp"
#include "driver/run/resume.hpp"
#include "driver/run/run_writer.hpp"
#include "driver/run/schedule.hpp"
#include "io/atomic_file.hpp"
#include "sim/state/checkpoint.hpp"

namespace orrery {
namespace {

namespace fs = std::filesystem;

constexpr int64_t kMostSnapshots = 1'000'000;
// A spare copy on the host takes some tens of nanoseconds a body, so this keeps it near 1% of the run.
constexpr double kSpareSecondsPerBody = 4e-6;
constexpr double kLeastSpareSeconds = 1;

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
  return {std::move(point->checkpoint), stored_clock(source.snapshot).steps, point->owns_out};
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
        driver_(std::move(start.source.snapshot), start.source.settings.simulation),
        start_steps_(driver_.steps()),
        steps_of_source_(start.steps_of_source.value_or(start_steps_)),
        until_(request.until.value_or(Simulation::kNever)),
        writer_(files_, writer_rules(start)) {
    driver_.set_control(&control);
    require_end_ahead();
    prepare_outputs(start);
    for (const std::string& note : driver_.simulation().notes()) listener_.note(note);
    listener_.started(driver_.simulation(), start_time_);
    note_change_of_device();
    provenance_.every = request.every.value_or(0);
  }

  RunResult finish() {
    bool has_begun = false;
    try {
      driver_.simulation().health();
      has_begun = true;
      return step_and_write();
    } catch (const Cancelled&) {
      throw with_checkpoint({ErrorCode::Interrupted, "interrupted"});
    } catch (const std::exception& error) {
      const bool has_moved = driver_.steps() > start_steps_;
      if (!has_moved && (!has_begun || request_.out.empty())) throw;
      const auto* ours = dynamic_cast<const Error*>(&error);
      throw with_checkpoint(ours != nullptr ? *ours : Error(error.what()));
    }
  }

 private:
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
        throw UsageError(ErrorCode::BadValue,
                         fmt::format("every: that would write {} snapshots; the limit is {}",
                                     last - next_ + 1, kMostSnapshots));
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
    const std::string device = device_model(driver_.plan().device);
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
      write_numbered();
    }
    step_towards(until_);
    const double end = driver_.time();
    const bool is_numbered = latest_.snapshot && std::abs(latest_.snapshot->time - end) <= slack(end);
    if (!is_numbered) latest_ = take_output();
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
    ++next_;
  }

  // Takes every whole step up to `time`. False if the steps that were asked for end before it.
  bool step_towards(double time) {
    return driver_.advance_to(time, steps_left(), [&] {
      listener_.advanced(driver_.simulation(), fraction_done());
      writer_.throw_if_failed();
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
    if (!request_.out.empty()) output.snapshot = take_snapshot(driver_.moment());
    return output;
  }

  // Only one is kept, so the last is let go first: unless the device may fail before the next is whole.
  std::shared_ptr<const Snapshot> take_snapshot(Simulation::Moment moment) {
    latest_.snapshot.reset();
    if (!driver_.plan().device.gpu) spare_.reset();
    Snapshot snapshot = driver_.simulation().snapshot(moment);
    provenance_.store(snapshot.restart);
    spare_ = std::make_shared<const Snapshot>(std::move(snapshot));
    spare_taken_ = wall_seconds();
    return spare_;
  }

  // After a CUDA error nothing on the GPU can be read, so the host keeps a recent state.
  void refresh_spare() {
    if (!driver_.plan().device.gpu) return;
    const double interval = kSpareSecondsPerBody * static_cast<double>(driver_.simulation().size());
    if (wall_seconds() - spare_taken_ > std::max(interval, kLeastSpareSeconds)) take_snapshot({});
  }

  // Saves the last good state, and adds to the error where that is.
  Error with_checkpoint(const Error& error) {
    const auto told = [&](const std::string& news, std::string how_to_resume = {}) {
      std::vector<Suggestion> suggestions = error.suggestions();
      if (!how_to_resume.empty())
        suggestions.insert(suggestions.begin(), {std::move(how_to_resume), "resume", "true"});
      return Error(error.code(), error.cause() + ". " + news, std::move(suggestions));
    };
    driver_.set_control(nullptr);
    try {
      take_snapshot({});
    } catch (const std::exception&) {
      if (!spare_) return told("The run had only just begun, and wrote no checkpoint.");
    }
    try {
      const fs::path path = writer_.write_checkpoint(*spare_);
      const std::string saved =
          fmt::format("The state at time {} is saved in {}", time_text(spare_->time), path.string());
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
  RunWriter writer_;

  std::optional<Schedule> schedule_;
  int64_t next_ = 0;
  std::optional<int64_t> written_;  // the number of the snapshot that the run starts from
  int64_t snapshots_ = 0;
  Output latest_;
  std::shared_ptr<const Snapshot> spare_;
  double spare_taken_ = wall_seconds();
};

}  // namespace

RunResult run_to_end(Source source, const RunRequest& request, WorkControl& control, RunListener& listener) {
  require_runnable(source);
  return Run(choose_start(std::move(source), request, listener), request, control, listener).finish();
}

}  // namespace orrery
