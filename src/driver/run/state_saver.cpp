#include "driver/run/state_saver.hpp"

#include <fmt/format.h>

namespace orrery {
namespace {

// A spare copy on the host takes some tens of nanoseconds a body, so this keeps it near 1% of the run.
constexpr double kSpareSecondsPerBody = 4e-6;
constexpr double kLeastSpareSeconds = 1;

}  // namespace

StateSaver::StateSaver(const Start& start, const RunRequest& request, Driver& driver, RunWriter& writer,
                       RunListener& listener)
    : request_(request),
      driver_(driver),
      writer_(writer),
      listener_(listener),
      provenance_(start.provenance),
      resumed_from_(start.is_resumed() ? start.source.name : ""),
      start_time_(driver.time()),
      start_steps_(driver.steps()),
      pace_(request.clock()) {
  if (start.is_resumed()) saved_steps_ = start_steps_;
}

std::shared_ptr<Snapshot> StateSaver::take(Simulation::Moment moment, Provenance::Stage stage) {
  // To save memory the last goes first, unless the device may fail before the next is whole.
  if (!driver_.plan().device.gpu) spare_.reset();
  spare_ = std::make_shared<Snapshot>(driver_.simulation().snapshot(moment));
  mark(*spare_, stage);
  spare_taken_ = wall_seconds();
  return spare_;
}

void StateSaver::mark(Snapshot& snapshot, Provenance::Stage stage) {
  provenance_.stage = stage;
  provenance_.bodies = static_cast<int64_t>(snapshot.size());
  provenance_.store(snapshot.restart);
}

void StateSaver::count_as_saved() {
  saved_steps_ = driver_.steps();
  pace_.saved(request_.clock());
}

void StateSaver::start_checkpoint() {
  const double began = wall_seconds();
  writer_.start_checkpoint(take());
  copying_seconds_ = wall_seconds() - began;
  count_as_saved();
}

void StateSaver::hear_of_checkpoint() {
  const std::optional<RunWriter::Saved> saved = writer_.take_saved();
  if (!saved) return;
  pace_.cost(copying_seconds_ + saved->seconds);
  const bool was_failing = std::exchange(is_failing_, !saved->failure.empty());
  if (!is_failing_) return;
  saved_steps_.reset();
  if (!was_failing)
    listener_.note(fmt::format("Warning: no checkpoint was saved: {}. The run goes on, and tries again.",
                               saved->failure));
}

// After a CUDA error nothing on the GPU can be read, so the host keeps a recent state.
void StateSaver::refresh_spare() {
  if (!driver_.plan().device.gpu) return;
  const double interval = kSpareSecondsPerBody * static_cast<double>(driver_.simulation().size());
  if (wall_seconds() - spare_taken_ > std::max(interval, kLeastSpareSeconds)) take();
}

void StateSaver::save_if_due() {
  if (!request_.out.empty() && writer_.is_idle()) {
    hear_of_checkpoint();
    if (saved_steps_ != driver_.steps() && pace_.is_due(request_.clock())) start_checkpoint();
  }
  refresh_spare();
}

void StateSaver::save_now() {
  WorkControl* control = driver_.control();
  driver_.set_control(nullptr);
  writer_.wait();
  hear_of_checkpoint();
  is_failing_ = false;
  if (saved_steps_ != driver_.steps()) start_checkpoint();
  writer_.wait();
  hear_of_checkpoint();
  if (!is_failing_)
    listener_.note(saved_text(driver_.time(), writer_.newest_checkpoint()) + ". The run goes on.");
  driver_.set_control(control);
}

std::string StateSaver::saved_text(double time, const std::filesystem::path& path) const {
  return fmt::format("The state at time {} is saved in {}",
                     format_quantity(time, Dimension::Time, driver_.simulation().units()), path.string());
}

Error StateSaver::save_after(const Error& error, bool has_series) {
  const auto told = [&](const std::string& news, std::string how_to_resume = {}) {
    std::vector<Suggestion> suggestions = error.suggestions();
    if (!how_to_resume.empty())
      suggestions.insert(suggestions.begin(), {std::move(how_to_resume), "resume", "true"});
    return Error(error.code(), error.cause() + ". " + news, std::move(suggestions));
  };
  // The last whole step may lie before the time of the file, which may be a finished result.
  if (!resumed_from_.empty() && driver_.steps() == start_steps_)
    return told(saved_text(start_time_, resumed_from_), "To go on, repeat the command with");
  driver_.set_control(nullptr);
  try {
    take();
  } catch (const std::exception&) {
    if (!spare_) return told("The run had only just begun, and wrote no checkpoint.");
  }
  // Going on from any later state would leave a gap in the series.
  if (std::shared_ptr<Snapshot> missing = writer_.unwritten()) spare_ = std::move(missing);
  mark(*spare_, Provenance::Stage::Unfinished);
  try {
    const std::string saved = saved_text(spare_->time, writer_.write_stopped(*spare_));
    if (request_.out.empty()) return told(saved + "; to go on, give that file as the source.");
    return told(saved, "To go on, repeat the command with");
  } catch (const std::exception& failure) {
    return told(
        fmt::format("No checkpoint was saved ({}). The files written before are whole.", failure.what()),
        has_series ? "To go on from them, repeat the command with" : "");
  }
}

}  // namespace orrery
