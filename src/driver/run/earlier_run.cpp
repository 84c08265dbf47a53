#include "driver/run/earlier_run.hpp"

#include <fmt/format.h>

#include <ranges>

#include "core/text.hpp"
#include "driver/run/diagnostics_log.hpp"
#include "driver/run/events_file.hpp"
#include "io/atomic_file.hpp"
#include "io/formats.hpp"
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

bool is_logged(const std::vector<double>& logged, int64_t number, double time) {
  return number < std::ssize(logged) && std::ranges::binary_search(logged, time);
}

bool says_it_had_series(const RunFiles& files) {
  const auto had_series = [](const RunOutline& found) { return found.provenance.every > 0; };
  if (std::ranges::any_of(earlier_checkpoints(files), had_series)) return true;
  const std::optional<RunOutline> out =
      files.out_is_checkpoint() ? RunOutline::of(files.out()) : std::nullopt;
  return out && had_series(*out) && is_for_output(out->provenance, files);
}

// The shared log shows nothing if it may be that of another format, whose snapshots were converted.
std::vector<double> own_logged_times(const RunFiles& files) {
  if (fs::exists(files.set_aside(files.log()))) return DiagnosticsLog::times_in(files.set_aside(files.log()));
  std::vector<double> logged = DiagnosticsLog::times_in(files.log());
  if (logged.empty() || says_it_had_series(files)) return logged;
  for (const RunFiles& other : in_other_formats(files)) {
    if (fs::exists(other.set_aside(files.log()))) continue;
    if (says_it_had_series(other)) return {};
    for (const auto& [number, path] : other.existing_numbered()) {
      const auto time = other.out_is_checkpoint() ? time_in_series(number, path) : time_of_own_file(path);
      if (time && is_logged(logged, number, *time)) return {};
    }
  }
  return logged;
}

// CSV and Tipsy files say that Orrery wrote them, but not for which run. Their times have to fit a checkpoint
// or the log.
std::map<int64_t, double> earlier_plain_series(const RunFiles& files) {
  const std::vector<EarlierCheckpoint> checkpoints = earlier_checkpoints(files);
  const std::vector<double> logged = own_logged_times(files);
  std::map<int64_t, double> series;
  for (const auto& [number, path] : files.existing_numbered()) {
    const std::optional<double> time = time_of_own_file(path);
    if (!time) continue;
    const auto fits = [&](const EarlierCheckpoint& found) {
      return *time <= found.time + slack(found.time) && is_on_schedule(found.provenance, number, *time);
    };
    if (std::ranges::any_of(checkpoints, fits) || is_logged(logged, number, *time)) series[number] = *time;
  }
  return series;
}

Continuation part_up_to(const std::map<int64_t, double>& series, double time) {
  Continuation kept{time};
  for (const auto& [number, then] : series) {
    if (then <= time + slack(time)) kept = {time, number, then};
  }
  return kept;
}

// Whether the source shows that it does not stem from this snapshot, and was only copied to its name.
bool is_foreign(const std::optional<RunOutline>& source, const RunFiles& files, int64_t number) {
  const std::optional<RunOutline> before = RunOutline::of(files.numbered(number));
  if (!source || !before) return false;
  const Provenance &ours = source->provenance, &theirs = before->provenance;
  // A run from an edited file of the series has a start of its own.
  const bool was_added =
      ours.first_number == number && ours.first_time == before->time && ours.start.time > theirs.start.time;
  return !ours.start.matches(theirs.start) && !was_added;
}

// A result in CSV or Tipsy has the time of the checkpoint that its run ended with.
bool is_plain_result(const RunFiles& files, const fs::path& source) {
  const std::optional<double> time = time_of_own_file(source);
  const std::vector<EarlierCheckpoint> checkpoints = earlier_checkpoints(files);
  const auto allows = [&](const EarlierCheckpoint& found) {
    return found.provenance.stage != Provenance::Stage::Finished || found.time == *time;
  };
  return time && (checkpoints.empty() || std::ranges::any_of(checkpoints, allows));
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

std::vector<RunFiles> in_other_formats(const RunFiles& files) {
  std::vector<RunFiles> others;
  for (const Format& format : format_table()) {
    for (std::string_view rest = format.extensions; !rest.empty();) {
      fs::path out = fs::path(files.out()).replace_extension(take_until(rest, " "));
      if (out != files.out()) others.emplace_back(std::move(out));
    }
  }
  return others;
}

bool has_plain_files(const RunFiles& files) {
  return !files.out_is_checkpoint() && (time_of_own_file(files.out()) || !earlier_series(files).empty());
}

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
  const std::optional<RunOutline> outline = RunOutline::of(source);
  if (const std::optional<int64_t> number = files.number_of(*path)) {
    // An edit may have taken away what shows that Orrery wrote it.
    if (series.contains(*number - 1) ? is_foreign(outline, files, *number - 1) : !series.contains(*number))
      return {};
    return Continuation{time, *number, time};
  }
  if (outline ? *path != files.out() && !is_for_output(outline->provenance, files)
              : !is_plain_result(files, source))
    return {};
  if (!series.empty() && time <= series.begin()->second) return {};
  const Continuation kept = part_up_to(series, time);
  if (kept.last_number >= 0 && is_foreign(outline, files, kept.last_number)) return {};
  return kept;
}

Continuation earlier_run_up_to(const RunFiles& files, double time) {
  return part_up_to(earlier_series(files), time);
}

std::vector<std::string> remove_earlier_run(const RunFiles& files, const std::vector<fs::path>& sources,
                                            const std::optional<Continuation>& kept, bool owns_log) {
  const auto is_source = [&](const fs::path& path) {
    return std::ranges::any_of(sources, [&](const fs::path& source) { return is_same_file(path, source); });
  };
  // The result goes first and the checkpoints last, so that a kill between two leaves a run that can be told.
  const std::map<int64_t, double> series = earlier_series(files);
  const std::map<int64_t, fs::path> named = files.existing_numbered();
  std::vector<fs::path> paths{files.out()};
  std::vector<std::string> unknown;
  for (const auto& [number, path] : named | std::views::reverse) {
    if (is_source(path) || (kept && number <= kept->last_number)) continue;
    series.contains(number) ? paths.push_back(path) : unknown.push_back(path.filename().string());
  }
  std::ranges::reverse(unknown);
  const bool has_log = owns_log && !DiagnosticsLog::times_in(files.log()).empty();
  if (has_log && !kept) paths.push_back(files.log());
  if (!kept && EventsFile::is_one(files.events())) paths.push_back(files.events());
  for (const EarlierCheckpoint& found : earlier_checkpoints(files)) paths.push_back(found.path);

  for (const fs::path& path : paths) {
    if (!is_source(path)) remove_output(path);
  }
  if (has_log && kept) DiagnosticsLog::cut_after(files.log(), kept->time + slack(kept->time));
  return unknown;
}

}  // namespace orrery
