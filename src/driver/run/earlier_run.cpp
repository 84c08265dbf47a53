#include "driver/run/earlier_run.hpp"

#include <fmt/format.h>

#include <ranges>

#include "driver/run/diagnostics_log.hpp"
#include "driver/run/events_file.hpp"
#include "io/atomic_file.hpp"
#include "io/input_file.hpp"
#include "io/text/text_format.hpp"
#include "io/tipsy/files_beside.hpp"
#include "io/tipsy/tipsy_format.hpp"

namespace orrery {
namespace {

namespace fs = std::filesystem;

// More than the rounding of a time.
double slack(double time) { return 1e-13 * std::abs(time); }

bool is_on_schedule(const Provenance& run, int64_t number, double time) {
  return run.every > 0 && number >= run.first_number &&
         std::abs(run.schedule().time_of(number) - time) <= 1e-7 * run.every + slack(time);
}

// Empty unless Orrery wrote this CSV or Tipsy file.
std::optional<double> time_of_own_file(const fs::path& path) {
  try {
    InputFile file(path);
    return is_tipsy(file) ? time_of_own_tipsy(file) : time_of_own_table(file);
  } catch (const Error&) {
    return {};
  }
}

// CSV and Tipsy files say that Orrery wrote them, but not for which run. Their times have to fit a checkpoint
// or the log, or rise from the first number on with no gap.
std::map<int64_t, double> earlier_plain_series(const RunFiles& files) {
  const std::vector<EarlierCheckpoint> checkpoints = earlier_checkpoints(files);
  const std::vector<double> logged = DiagnosticsLog::times_in(files.log());
  std::map<int64_t, double> series;
  for (const auto& [number, path] : files.existing_numbered()) {
    const std::optional<double> time = time_of_own_file(path);
    if (!time) continue;
    const auto fits = [&](const EarlierCheckpoint& found) {
      return is_on_schedule(found.provenance, number, *time);
    };
    const bool follows = number == 0 || (series.contains(number - 1) && series[number - 1] < *time);
    if (follows || std::ranges::any_of(checkpoints, fits) ||
        (number < std::ssize(logged) && std::ranges::binary_search(logged, *time)))
      series[number] = *time;
  }
  // With nothing else to show that there was a series, one file is none.
  const auto had_series = [](const EarlierCheckpoint& found) { return found.provenance.every > 0; };
  if (series.size() == 1 && logged.empty() && std::ranges::none_of(checkpoints, had_series)) series.clear();
  return series;
}

// A link stays, so that the new file goes where the old one was.
void remove_output(const fs::path& path) {
  for (const fs::path& file : {target_of(path), tipsy::forces_path(path)}) {
    std::error_code error;
    if (fs::is_regular_file(file, error) && !fs::remove(file, error) && error)
      throw Error(ErrorCode::CannotWrite,
                  fmt::format("cannot replace {}: {}", path.string(), error.message()));
  }
}

}  // namespace

bool is_for_output(const Provenance& checkpoint, const RunFiles& files) {
  // Orrery 1.0 did not say, and wrote none beside an output that was a checkpoint itself.
  if (checkpoint.stage == Provenance::Stage::Unknown) return !files.out_is_checkpoint();
  return checkpoint.out_extension == files.out().extension().string();
}

std::vector<EarlierCheckpoint> earlier_checkpoints(const RunFiles& files) {
  std::vector<EarlierCheckpoint> checkpoints;
  for (const fs::path& path : files.existing_checkpoints()) {
    const std::optional<RunOutline> found = RunOutline::of(path);
    if (found && is_for_output(found->provenance, files)) checkpoints.push_back({*found, path});
  }
  return checkpoints;
}

std::optional<double> time_in_series(int64_t number, const fs::path& path) {
  const std::optional<RunOutline> found = RunOutline::of(path);
  if (!found || !is_on_schedule(found->provenance, number, found->time)) return {};
  return found->time;
}

std::map<int64_t, double> earlier_series(const RunFiles& files) {
  if (!files.out_is_checkpoint()) return earlier_plain_series(files);
  std::map<int64_t, double> series;
  for (const auto& [number, path] : files.existing_numbered()) {
    if (const std::optional<double> time = time_in_series(number, path)) series[number] = *time;
  }
  return series;
}

bool is_same_file(const fs::path& a, const fs::path& b) {
  std::error_code missing;
  return fs::equivalent(a, b, missing);
}

std::optional<Continuation> find_continuation(const RunFiles& files, const fs::path& source, double time) {
  const std::optional<fs::path> path = files.own_name_of(source);
  if (!path) return {};
  const std::map<int64_t, double> series = earlier_series(files);
  if (const std::optional<int64_t> number = files.number_of(*path)) {
    // An edit may have taken away what shows that Orrery wrote it.
    if (!series.contains(*number) && !series.contains(*number - 1)) return {};
    return Continuation{time, *number, time};
  }
  const std::optional<RunOutline> outline = RunOutline::of(source);
  if (outline ? *path != files.out() && !is_for_output(outline->provenance, files)
              : !time_of_own_file(source))
    return {};
  if (!series.empty() && time <= series.begin()->second) return {};
  Continuation kept{time};
  for (const auto& [number, then] : series) {
    if (then <= time + slack(time)) kept = {time, number, then};
  }
  return kept;
}

std::vector<std::string> remove_earlier_run(const RunFiles& files, const fs::path& source,
                                            const std::optional<Continuation>& kept, bool owns_log) {
  // The result goes first and the checkpoints last, so that a kill between two leaves a run that can be told.
  const std::map<int64_t, double> series = earlier_series(files);
  const std::map<int64_t, fs::path> named = files.existing_numbered();
  std::vector<fs::path> paths{files.out()};
  std::vector<std::string> unknown;
  for (const auto& [number, path] : named | std::views::reverse) {
    if (is_same_file(path, source) || (kept && number <= kept->last_number)) continue;
    series.contains(number) ? paths.push_back(path) : unknown.push_back(path.filename().string());
  }
  std::ranges::reverse(unknown);
  const bool has_log = owns_log && !DiagnosticsLog::times_in(files.log()).empty();
  if (has_log && !kept) paths.push_back(files.log());
  if (!kept && EventsFile::is_one(files.events())) paths.push_back(files.events());
  for (const EarlierCheckpoint& found : earlier_checkpoints(files)) paths.push_back(found.path);

  for (const fs::path& path : paths) {
    if (!is_same_file(path, source)) remove_output(path);
  }
  if (has_log && kept) DiagnosticsLog::cut_after(files.log(), kept->time + slack(kept->time));
  return unknown;
}

}  // namespace orrery
