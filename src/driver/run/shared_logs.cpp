#include "driver/run/shared_logs.hpp"

#include <fmt/format.h>

#include "core/text.hpp"
#include "driver/run/earlier_run.hpp"
#include "io/formats.hpp"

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

// A run that wrote such a log has it under the shared name, unless it was set aside.
bool holds(const RunFiles& files, const fs::path& log) {
  if (fs::exists(files.set_aside(log))) return false;
  return log == files.log() ? !earlier_series(files).empty() : has_logged_events(files);
}

std::optional<RunFiles> other_holder(const RunFiles& files, const fs::path& log) {
  if (!fs::exists(log)) return {};
  for (const Format& format : format_table()) {
    for (std::string_view rest = format.extensions; !rest.empty();) {
      RunFiles other(fs::path(files.out()).replace_extension(take_until(rest, " ")));
      if (other.out() != files.out() && holds(other, log) && !holds(files, log)) return other;
    }
  }
  return {};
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
