#include "driver/run/resume.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ranges>

#include "sim/state/checkpoint.hpp"

namespace orrery {
namespace {

namespace fs = std::filesystem;
using Stage = Provenance::Stage;

struct SettingsMatch {
  std::string difference;            // the first; empty if there is none
  std::vector<std::string> unknown;  // those that may have been given then, and are not now
};

// A setting that is left on auto agrees with whatever was chosen automatically.
SettingsMatch match_settings(const Source& found, SimulationSettings wanted) {
  SimulationSettings stored = found.settings.simulation;
  const auto automatic = found.snapshot.restart.get<AutomaticChoices>(AutomaticChoices::kSection);
  const std::vector<Parameter> theirs = stored.parameters(), ours = wanted.parameters();
  SettingsMatch match;
  for (size_t i = 0; i < ours.size() && match.difference.empty(); ++i) {
    const std::string_view name = ours[i].name;
    const std::string then = theirs[i].text(), now = ours[i].text();
    if (then == now || (now == "auto" && automatic && automatic->values.contains(name))) continue;
    // Orrery 1.0 stored its choices, but for the solver, as if they had been given.
    if (now == "auto" && !automatic && name != "solver") {
      match.unknown.push_back(fmt::format("{} {}", name, then));
    } else {
      match.difference = fmt::format("its {} is {}, not {}", name, then, now);
    }
  }
  return match;
}

class ResumeSearch {
 public:
  ResumeSearch(const Start& fresh, const RunRequest& request, RunListener& listener)
      : fresh_(fresh),
        listener_(listener),
        files_(request.out),
        wanted_(fresh.source.settings.simulation),
        may_replace_(request.force) {}

  std::optional<Start> search() {
    Start start{.given_name = fresh_.given_name,
                .provenance = fresh_.provenance,
                .steps_of_source = stored_clock(fresh_.source.snapshot).steps,
                .owns_out = true};
    if (files_.out_is_checkpoint()) {
      search_series();
      if (fs::exists(files_.out())) start.owns_out = consider(files_.out());
    }
    for (const fs::path& path : files_.existing_checkpoints()) {
      const std::optional<RunOutline> outline = RunOutline::of(path);
      if (outline && !is_for_output(outline->provenance, files_)) continue;
      const std::string earlier_refusal = refusal_;
      if (!consider(path)) {
        if (!outline || outline->provenance.stage != Stage::Finished) continue;
        // The output is that run's. If it was taken away, so that no file is left, that run is not in the
        // way.
        start.owns_out = start.owns_out && !fs::exists(files_.out());
        if (!fs::exists(files_.out()) && outline->provenance.every == 0) refusal_ = earlier_refusal;
      } else if (!is_source(path) && (start.own_checkpoint.empty() || best_->name == path.string())) {
        start.own_checkpoint = path;
      }
    }
    if (!best_ && !refusal_.empty())
      throw Error(ErrorCode::OtherRun, refusal_, {{"Repeat that run's command, or choose another", "out"}});
    if (!best_ || best_->snapshot.time < fresh_.source.snapshot.time) return {};
    if (!may_replace_ && later_of_other_run_ && later_of_other_run_->time > best_->snapshot.time) {
      throw Error(ErrorCode::OtherRun,
                  fmt::format("the series goes on with another run's snapshots, up to {}",
                              later_of_other_run_->path.string()),
                  {{"To replace them, give", "force", "true"}});
    }
    if (const std::optional<Provenance> stored = Provenance::stored_in(best_->snapshot.restart)) {
      start.provenance.first_number = stored->first_number;
      start.provenance.first_time = stored->first_time;
    }
    start.source = std::move(*best_);
    return start;
  }

 private:
  bool is_source(const fs::path& path) const { return is_same_file(path, fresh_.source.name); }

  void search_series() {
    const std::map<int64_t, fs::path> series = files_.existing_numbered();
    if (fresh_.provenance.every == 0) {
      // A series with this name is another run's, whatever else agrees.
      for (const auto& [number, path] : series) {
        if (!time_in_series(number, path)) continue;
        consider(path);
        return;
      }
      return;
    }
    // A series of Orrery 1.0 may end with files of an earlier run. The first tells which are this one's.
    if (series.size() > 1 && consider(series.begin()->second)) wanted_ = best_->settings.simulation;
    for (const auto& [number, path] : series | std::views::reverse) {
      if (consider(path)) return;
      if (later_of_other_run_ || !time_in_series(number, path)) continue;
      const std::optional<RunOutline> outline = RunOutline::of(path);
      if (outline && outline->provenance.stage != Stage::Unknown && refused_ == path)
        later_of_other_run_ = {*outline, path};
    }
  }

  // True if it is a whole checkpoint of this run.
  bool consider(const fs::path& path) {
    Source found;
    try {
      found = load_source(path.string());
    } catch (const Error& error) {
      // A run that starts again for want of memory would replace what it could not read.
      if (error.code() == ErrorCode::OutOfMemory) throw;
      listener_.note(fmt::format("Passing over a file that is not whole: {}", error.what()));
      return false;
    }
    found.settings.simulation.device = wanted_.device;
    found.settings.simulation.threads = wanted_.threads;
    if (const std::string difference = difference_of(found); !difference.empty()) {
      refusal_ = fmt::format(
          "cannot resume from {}, which is from another run: {}. To go on from it with other settings, give "
          "it as the source",
          found.name, difference);
      refused_ = path;
      return false;
    }
    if (!best_ || found.snapshot.time > best_->snapshot.time) best_ = std::move(found);
    return true;
  }

  std::string difference_of(const Source& found) const {
    const Provenance& ours = fresh_.provenance;
    const Provenance theirs = Provenance::of_run_from(found);
    if (!theirs.start.matches(ours.start)) return "it began with other bodies";
    const std::optional<Provenance> stored = Provenance::stored_in(found.snapshot.restart);
    if (stored && stored->every != ours.every && (ours.every > 0 || !is_source(found.name))) {
      return fmt::format("its interval between snapshots was {}",
                         stored->every > 0 ? fmt::to_string(stored->every) : "not given");
    }
    if (stored && !is_source(found.name) && !stored->labels.sums.empty() &&
        stored->labels.time == ours.labels.time && !stored->labels.matches(ours.labels)) {
      return "its source had other ids, kinds, names or other columns";
    }
    if (SettingsMatch match = match_settings(found, wanted_); !match.difference.empty())
      return match.difference;
    if (theirs.branch.sums.empty() || ours.branch.sums.empty() || theirs.branch.matches(ours.branch))
      return {};
    if (theirs.branch.time == ours.branch.time) return "it began with other bodies";
    return fmt::format("it has had these settings since time {}",
                       format_quantity(theirs.branch.time, Dimension::Time, found.snapshot.units));
  }

  const Start& fresh_;
  RunListener& listener_;
  RunFiles files_;
  SimulationSettings wanted_;
  bool may_replace_;
  std::optional<Source> best_;
  std::string refusal_;
  fs::path refused_;
  std::optional<EarlierCheckpoint> later_of_other_run_;
};

// The checkpoint of a finished run gives up its name once its result has been taken away. No other does.
void look_at_checkpoints(Start& start, const RunFiles& files, RunListener& listener) {
  for (const EarlierCheckpoint& found : earlier_checkpoints(files)) {
    if (is_same_file(found.path, start.source.name)) continue;
    if (found.provenance.stage != Stage::Finished) {
      listener.note(fmt::format("{} holds a run that did not finish. It stays, and this run starts afresh.",
                                found.path.string()));
    } else if (!fs::exists(files.out())) {
      start.own_checkpoint = found.path;
    }
  }
}

}  // namespace

Start choose_start(Source source, const RunRequest& request, RunListener& listener) {
  Start fresh{.given_name = source.name, .provenance = Provenance::of_run_from(source)};
  fresh.source = std::move(source);
  fresh.provenance.every = request.every.value_or(0);
  fresh.provenance.out_extension = request.out.extension().string();
  std::optional<Start> resumed;
  if (request.resume) resumed = ResumeSearch(fresh, request, listener).search();
  if (!resumed) {
    if (request.resume) listener.note("There is nothing to resume from, so the run starts at its beginning.");
    if (request.out.empty()) return fresh;
    const RunFiles files(request.out);
    if (!request.force) look_at_checkpoints(fresh, files, listener);
    fresh.continuation = find_continuation(files, fresh.source.name, fresh.source.snapshot.time);
    if (fresh.continuation && fresh.continuation->last_number >= 0) {
      fresh.provenance.first_number = fresh.continuation->last_number;
      fresh.provenance.first_time = fresh.continuation->last_time;
    }
    return fresh;
  }
  const Snapshot& state = resumed->source.snapshot;
  listener.note(fmt::format("Resuming from {}, at time {}.", resumed->source.name,
                            format_quantity(state.time, Dimension::Time, state.units)));
  const SettingsMatch match = match_settings(resumed->source, fresh.source.settings.simulation);
  if (!match.unknown.empty()) {
    listener.note(fmt::format("That file does not say which of its settings were automatic, so it keeps {}.",
                              fmt::join(match.unknown, ", ")));
  }
  return std::move(*resumed);
}

}  // namespace orrery
