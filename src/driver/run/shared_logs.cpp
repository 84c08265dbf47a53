#include "driver/run/shared_logs.hpp"

#include <fmt/format.h>

#include "driver/run/earlier_run.hpp"

namespace orrery {
namespace {

namespace fs = std::filesystem;

bool has_logged_events(const RunFiles& files) {
  std::vector<fs::path> paths;
  for (const EarlierCheckpoint& found : earlier_checkpoints(files)) paths.push_back(found.path);
  if (files.out_is_checkpoint()) {
    paths.push_back(files.out());
    if (const auto named = files.existing_numbered(); !named.empty()) paths.push_back(named.rbegin()->second);
  }
  return std::ranges::any_of(paths, [](const fs::path& path) {
    const std::optional<RunOutline> found = RunOutline::of(path);
    return found && found->provenance.has_lost_bodies();
  });
}

enum class Claim { None, Possible, Shown };

// A run that wrote such a log has it under the shared name, unless it was set aside.
Claim claim_to(const RunFiles& files, const fs::path& log) {
  if (fs::exists(files.set_aside(log))) return Claim::None;
  if (log == files.log() ? !earlier_series(files).empty() : has_logged_events(files)) return Claim::Shown;
  // Without its checkpoint, a run in CSV or Tipsy cannot show what it logged.
  return earlier_checkpoints(files).empty() && has_plain_files(files) ? Claim::Possible : Claim::None;
}

std::optional<RunFiles> other_holder(const RunFiles& files, const fs::path& log) {
  if (!fs::exists(log) || claim_to(files, log) == Claim::Shown) return {};
  std::optional<RunFiles> holder;
  for (const RunFiles& other : in_other_formats(files)) {
    const Claim claim = claim_to(other, log);
    if (claim == Claim::Shown) return other;
    if (claim == Claim::Possible && !holder) holder = other;
  }
  return holder;
}

void move_log(const fs::path& from, const fs::path& to) {
  std::error_code error;
  fs::rename(from, to, error);
  if (error)
    throw Error(ErrorCode::CannotWrite, fmt::format("cannot rename {}: {}", from.string(), error.message()));
}

void take_over(const RunFiles& files, const fs::path& log, Notes& notes) {
  if (const std::optional<RunFiles> other = other_holder(files, log)) {
    move_log(log, other->set_aside(log));
    notes.push_back(fmt::format("{} belongs to {}, and is kept as {}.", log.string(), other->out().string(),
                                other->set_aside(log).string()));
  }
  if (fs::exists(files.set_aside(log))) move_log(files.set_aside(log), log);
}

}  // namespace

bool take_over_logs(const RunFiles& files, bool has_series, Notes& notes) {
  take_over(files, files.events(), notes);
  if (!has_series && !fs::exists(files.set_aside(files.log()))) return !other_holder(files, files.log());
  take_over(files, files.log(), notes);
  return true;
}

}  // namespace orrery
