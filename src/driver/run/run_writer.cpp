#include "driver/run/run_writer.hpp"

#include <fmt/format.h>

#include "core/wall_clock.hpp"
#include "io/atomic_file.hpp"
#include "io/formats.hpp"

namespace orrery {

RunWriter::RunWriter(RunFiles files, Rules rules)
    : files_(std::move(files)), rules_(std::move(rules)), newest_checkpoint_(rules_.resumed_from) {}

void RunWriter::require_writable(int64_t first, int64_t last) const {
  if (files_.out().empty()) return;
  output_format(files_.out());
  orrery::require_writable(files_.out(), rules_.replace_out);
  if (!rules_.series) return;
  orrery::require_writable(files_.log(), rules_.replace_series);
  for (const auto& [number, path] : files_.existing_numbered()) {
    if (number >= first && number <= last) orrery::require_writable(path, rules_.replace_series);
  }
}

void RunWriter::start_numbered(std::optional<int64_t> number, Output output) {
  wait();
  writing_ = std::async(std::launch::async, [this, number, output = std::move(output)] {
    unwritten_ = output.snapshot;
    if (number) {
      if (!files_.out_is_checkpoint()) write_own_checkpoint(*output.snapshot);
      write_snapshot(files_.numbered(*number), *output.snapshot, rules_.replace_series);
      if (files_.out_is_checkpoint()) newest_checkpoint_ = files_.numbered(*number);
    }
    log(output);
    unwritten_.reset();
  });
}

void RunWriter::start_checkpoint(std::shared_ptr<const Snapshot> snapshot) {
  wait();
  writing_ = std::async(std::launch::async, [this, snapshot = std::move(snapshot)] {
    const double began = wall_seconds();
    std::string failure;
    try {
      write_own_checkpoint(*snapshot);
    } catch (const Error& error) {
      failure = error.cause();
    }
    saved_ = {wall_seconds() - began, std::move(failure)};
  });
}

std::shared_ptr<Snapshot> RunWriter::unwritten() {
  if (writing_.valid()) writing_.wait();
  return unwritten_;
}

bool RunWriter::is_idle() {
  if (writing_.valid() && writing_.wait_for(std::chrono::seconds(0)) == std::future_status::ready) wait();
  return !writing_.valid();
}

void RunWriter::wait() {
  if (writing_.valid()) writing_.get();
}

Notes RunWriter::write_last(const Output& output, bool is_logged) {
  wait();
  if (files_.out().empty()) return {};
  Notes notes;
  if (!files_.out_is_checkpoint()) {
    start_checkpoint(output.snapshot);
    wait();
    if (const std::string failure = take_saved().value_or(Saved()).failure; !failure.empty())
      notes.push_back(
          fmt::format("Warning: there is no checkpoint of the end to lengthen the run from: {}.", failure));
  }
  std::ranges::move(write_out(*output.snapshot), std::back_inserter(notes));
  if (rules_.series && !is_logged) log(output);
  return notes;
}

std::filesystem::path RunWriter::write_stopped(const Snapshot& snapshot) {
  if (writing_.valid()) writing_.wait();
  if (files_.out_is_checkpoint()) {
    try {
      write_out(snapshot);
      return files_.out();
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): its name may have been taken meanwhile
    }
  }
  write_own_checkpoint(snapshot);
  return rules_.own_checkpoint;
}

Notes RunWriter::write_out(const Snapshot& snapshot) {
  Notes notes = write_snapshot(files_.out(), snapshot, rules_.replace_out);
  rules_.replace_out = true;
  if (std::error_code absent; files_.out_is_checkpoint())
    std::filesystem::remove(std::exchange(rules_.own_checkpoint, {}), absent);
  return notes;
}

void RunWriter::write_own_checkpoint(const Snapshot& snapshot) {
  const bool is_new = rules_.own_checkpoint.empty();
  const std::filesystem::path path = is_new ? files_.new_checkpoint() : rules_.own_checkpoint;
  write_snapshot(path, snapshot, !is_new);
  newest_checkpoint_ = rules_.own_checkpoint = path;
}

void RunWriter::log(const Output& output) {
  if (!log_) log_.emplace(files_.log(), rules_.keep_log_before, rules_.replace_series);
  log_->add(output.health, output.steps, output.snapshot->size());
}

}  // namespace orrery
