#include "driver/run/run.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "driver/driver.hpp"
#include "driver/run/events_file.hpp"
#include "driver/run/resume.hpp"
#include "driver/run/run_writer.hpp"
#include "driver/run/schedule.hpp"
#include "driver/run/shared_logs.hpp"
#include "driver/run/state_saver.hpp"
#include "io/atomic_file.hpp"
#include "io/other_columns.hpp"
#include "io/output_lock.hpp"
#include "sim/state/checkpoint.hpp"

namespace orrery {
namespace {

constexpr int64_t kMostSnapshots = 1'000'000;

class Run {
 public:
  Run(Start start, const RunRequest& request, WorkControl& control, RunListener& listener)
      : request_(request),
        listener_(listener),
        files_(request.out),
        earlier_device_(stored_device_model(start.source.snapshot.restart)),
        start_time_(start.source.snapshot.time),
        given_ids_(EventsFile::given_ids_of(start.source.snapshot)),
        driver_(std::move(start.source.snapshot), start.source.settings.simulation),
        start_steps_(driver_.steps()),
        steps_of_source_(start.steps_of_source.value_or(start_steps_)),
        until_(request.until.value_or(Simulation::kNever)),
        writer_(files_, writer_rules(start)),
        saver_(start, request, driver_, writer_, listener) {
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
          log_events();
          if (!listener_.goes_on_after_stop()) throw;
        } catch (const Error& error) {
          if (error.code() != ErrorCode::CannotWrite) log_events();
          throw;
        }
        saver_.save_now();
      }
    } catch (const Cancelled&) {
      throw saver_.save_after({ErrorCode::Interrupted, "interrupted"}, snapshots_ > 1);
    } catch (const std::exception& error) {
      if (driver_.steps() == start_steps_ && (!has_begun_ || request_.out.empty())) throw;
      const auto* ours = dynamic_cast<const Error*>(&error);
      throw saver_.save_after(ours != nullptr ? *ours : Error(error.what()), snapshots_ > 1);
    }
  }

 private:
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

  static bool continues_run(const Start& start) { return start.is_resumed() || start.continuation; }

  RunWriter::Rules writer_rules(const Start& start) const {
    return {.series = request_.every.has_value(),
            .replace_series = request_.force || start.is_resumed(),
            .replace_out = request_.force || start.owns_out,
            .keep_log_before = continues_run(start) ? start_time_ - slack(start_time_) : -Simulation::kNever,
            .own_checkpoint = start.own_checkpoint,
            .resumed_from = start.is_resumed() ? start.source.name : ""};
  }

  void prepare_outputs(const Start& start) {
    int64_t last = Simulation::kAnySteps;
    if (request_.every) {
      schedule_ = start.provenance.schedule();
      next_ = schedule_->first_at_or_after(start_time_ - slack(start_time_));
      if (request_.until) last = schedule_->first_at_or_after(until_ + slack(until_)) - 1;
      if (!request_.steps && last - next_ >= kMostSnapshots) {
        throw UsageError(ErrorCode::BadValue,
                         fmt::format("every: that would write {} snapshots; the limit is {}",
                                     last - next_ + 1, kMostSnapshots));
      }
      const bool is_there = is_same_file(files_.numbered(next_), start.source.name) ||
                            is_same_file(files_.numbered(next_), start.given_name) ||
                            (start.continuation && start.continuation->last_number == next_);
      if (is_there && schedule_->time_of(next_) <= start_time_ + slack(start_time_)) written_ = next_;
    }
    const int64_t first = written_ ? next_ + 1 : next_;
    if (request_.every) require_source_outside(start.given_name, first, last);
    writer_.require_writable(first, last);
    if (request_.out.empty()) return;
    const bool replaces_events = request_.force || (request_.resume && EventsFile::is_one(files_.events()));
    require_writable(files_.events(), replaces_events);
    make_way(start);
    events_.emplace(files_.events(), driver_.simulation().size(), std::move(given_ids_), continues_run(start),
                    replaces_events);
  }

  void require_source_outside(const std::string& source, int64_t first, int64_t last) const {
    const std::optional<int64_t> number = files_.number_of(files_.own_name_of(source).value_or(""));
    if (!number || *number < first || *number > last) return;
    throw Error(
        ErrorCode::FileExists,
        fmt::format("snapshot {} of {} would replace the source, {}", *number, request_.out.string(), source),
        {{"Choose another", "out"}});
  }

  void make_way(const Start& start) {
    if (!request_.resume && !request_.force) return;
    files_.remove_partial_files();
    Notes notes;
    const bool owns_log = take_over_logs(files_, request_.every.has_value(), notes);
    if (request_.force) {
      // What lies beyond the checkpoint of a resumed run is another run's, or is written again.
      const auto kept = start.is_resumed() ? earlier_run_up_to(files_, start_time_) : start.continuation;
      const auto unknown = remove_earlier_run(files_, {start.source.name, start.given_name}, kept, owns_log);
      if (!unknown.empty()) {
        notes.push_back(fmt::format(
            "Files that are not known to be the earlier run's stay, unless this run writes them: {}.",
            listed(unknown)));
      }
    }
    for (const std::string& note : notes) listener_.note(note);
  }

  // Before any state is saved, so that a resumed run's file misses nothing.
  void log_events() {
    if (events_) events_->catch_up(driver_.simulation().log());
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
    Output last{latest_.lock(), health_, driver_.steps()};
    if (!is_numbered || !last.snapshot) {
      last.snapshot.reset();
      last = take_output();
    }
    if (last.snapshot) saver_.mark(*last.snapshot, Provenance::Stage::Finished);
    for (const std::string& note : writer_.write_last(last, is_numbered)) listener_.note(note);
    const std::vector<Event>& events = driver_.simulation().log().events();
    const auto mergers = static_cast<size_t>(std::ranges::count_if(events, &Event::is_merger));
    return {.time = last.health.now.time,
            .steps = driver_.steps() - steps_of_source_,
            .total_steps = driver_.steps(),
            .steps_taken = driver_.steps() - start_steps_,
            .stepping_seconds = driver_.stepping_seconds(),
            .bodies = driver_.simulation().size(),
            .snapshots = snapshots_,
            .mergers = mergers,
            .removals = events.size() - mergers,
            .plan = driver_.plan(),
            .health = last.health};
  }

  void write_numbered() {
    writer_.wait();
    const Output output = take_output();
    latest_ = output.snapshot;
    health_ = output.health;
    const bool is_new = written_ != next_;
    writer_.start_numbered(is_new ? std::optional(next_) : std::nullopt, output);
    snapshots_ += is_new ? 1 : 0;
    numbered_time_ = driver_.time();
    if (is_new) saver_.count_as_saved();
    ++next_;
  }

  // Takes every whole step up to `time`. False if the steps that were asked for end before it.
  bool step_towards(double time) {
    saver_.save_if_due();
    return driver_.advance_to(time, steps_left(), [&] {
      listener_.advanced(driver_.simulation(), fraction_done());
      log_events();
      saver_.save_if_due();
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
    log_events();
    if (!request_.out.empty()) output.snapshot = saver_.take(driver_.moment(), Provenance::Stage::Numbered);
    return output;
  }

  const RunRequest& request_;
  RunListener& listener_;
  RunFiles files_;
  std::string earlier_device_;
  double start_time_;
  EventsFile::GivenIds given_ids_;  // until events_ takes them
  Driver driver_;
  int64_t start_steps_;
  int64_t steps_of_source_;
  double until_;
  RunWriter writer_;
  StateSaver saver_;
  std::optional<EventsFile> events_;
  bool has_begun_ = false;

  std::optional<Schedule> schedule_;
  int64_t next_ = 0;
  std::optional<int64_t> written_;  // the number of the snapshot that the run starts from
  int64_t snapshots_ = 0;

  // The last numbered snapshot, which may serve as the end too.
  std::optional<double> numbered_time_;
  std::weak_ptr<Snapshot> latest_;
  Health health_;
};

}  // namespace

RunResult run_to_end(Source source, const RunRequest& request, WorkControl& control, RunListener& listener) {
  require_runnable(source);
  std::optional<OutputLock> lock;
  if (!request.out.empty()) lock.emplace(request.out);
  return Run(choose_start(std::move(source), request, listener), request, control, listener).finish();
}

}  // namespace orrery
