#include "driver/run/earlier_run.hpp"

#include <fmt/format.h>

#include <ranges>

#include "driver/run/diagnostics_log.hpp"
#include "driver/run/schedule.hpp"
#include "io/atomic_file.hpp"
#include "io/tipsy/files_beside.hpp"

namespace orrery {
namespace {

namespace fs = std::filesystem;
using Series = std::map<int64_t, fs::path>;

// The first snapshot that is after `time`, by more than rounding.
int64_t number_after(const Provenance& run, double time) {
  return Schedule(run.start.time, run.every)
      .first_at_or_after(time + 1e-7 * run.every + 1e-14 * std::abs(time));
}

// CSV and Tipsy files do not say which run they are from. The checkpoint says how far the series went, or
// else the log that is about to be replaced. What follows with no gap is left from a longer series before it.
int64_t end_of_plain_series(const RunFiles& files, const Series& named, const Provenance& run) {
  const std::vector<EarlierCheckpoint> checkpoints = earlier_checkpoints(files);
  int64_t end = checkpoints.empty() && run.every > 0 ? DiagnosticsLog::count_rows(files.log()) - 1 : -1;
  for (const EarlierCheckpoint& found : checkpoints) {
    if (found.provenance.every > 0) end = std::max(end, number_after(found.provenance, found.time));
  }
  if (run.every > 0) end = std::max<int64_t>(end, 0);
  while (named.contains(end)) ++end;
  return end;
}

Series earlier_series(const RunFiles& files, const Provenance& run) {
  Series series = files.existing_numbered();
  if (files.out_is_checkpoint()) {
    std::erase_if(series, [](const auto& file) { return !is_snapshot_of_a_series(file.first, file.second); });
  } else {
    series.erase(series.lower_bound(end_of_plain_series(files, series, run)), series.end());
  }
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

bool is_snapshot_of_a_series(int64_t number, const fs::path& path) {
  const std::optional<RunOutline> found = RunOutline::of(path);
  if (!found || !(found->provenance.every > 0)) return false;
  const Provenance& run = found->provenance;
  return std::abs(Schedule(run.start.time, run.every).time_of(number) - found->time) <=
         1e-7 * run.every + 1e-14 * std::abs(found->time);
}

bool is_same_file(const fs::path& a, const fs::path& b) {
  std::error_code missing;
  return fs::equivalent(a, b, missing);
}

bool continues_series(const RunFiles& files, const Provenance& run, const fs::path& source) {
  const fs::path path = files.out().parent_path() / source.filename();
  if (run.every == 0 || !is_same_file(path, source) || !files.has_name(path)) return false;
  const std::optional<RunOutline> found = RunOutline::of(source);
  return found && found->provenance.every == run.every;
}

void remove_earlier_run(const RunFiles& files, const Provenance& run, const fs::path& source, double time) {
  // The result goes first and the checkpoints last, so that a kill between two leaves a run that can be told.
  const Series series = earlier_series(files, run);
  std::vector<fs::path> paths{files.out()};
  for (const fs::path& path : series | std::views::values | std::views::reverse) paths.push_back(path);
  if (!series.empty()) paths.push_back(files.log());
  paths.push_back(files.events());
  for (const EarlierCheckpoint& found : earlier_checkpoints(files)) paths.push_back(found.path);

  const bool continues = continues_series(files, run, source);
  const int64_t first_new = continues ? number_after(run, time) : 0;
  for (const fs::path& path : paths) {
    const std::optional<int64_t> number = files.number_of(path);
    const bool leads_to_source =
        number ? *number < first_new : continues && (path == files.log() || path == files.events());
    if (!leads_to_source && !is_same_file(path, source)) remove_output(path);
  }
}

}  // namespace orrery
