#include "driver/run/resume.hpp"

#include <fmt/format.h>

#include <ranges>

#include "driver/run/provenance.hpp"
#include "driver/run/run_files.hpp"

namespace orrery {
namespace {

namespace fs = std::filesystem;

// The first setting that `wanted` fixes and `found` has otherwise.
std::string first_difference(SimulationSettings found, SimulationSettings wanted, const SettingsText& fixed) {
  const std::vector<Parameter> theirs = found.parameters();
  const std::vector<Parameter> ours = wanted.parameters();
  for (size_t i = 0; i < ours.size(); ++i) {
    if (fixed.contains(ours[i].name) && theirs[i].text() != ours[i].text()) {
      return fmt::format("its {} is {}, not {}", ours[i].name, theirs[i].text(), ours[i].text());
    }
  }
  return {};
}

class ResumeSearch {
 public:
  ResumeSearch(const Source& source, const RunRequest& request, RunListener& listener)
      : request_(request),
        listener_(listener),
        provenance_(Provenance::of(source.snapshot)),
        wanted_(source.settings.simulation),
        fixed_(changed_settings(wanted_)) {}

  std::optional<ResumePoint> search() {
    const RunFiles files(request_.out);
    bool owns_out = true;
    if (!files.out_is_checkpoint()) {
      for (const fs::path& path : files.existing_checkpoints()) consider(path);
    } else {
      if (request_.every) search_series(files.existing_numbered());
      if (fs::exists(files.out())) owns_out = consider(files.out());
    }
    if (!best_ && !refusal_.empty())
      throw Error(ErrorCode::OtherRun, refusal_, {{"Repeat that run's command, or choose another", "out"}});
    if (!best_) return {};
    return ResumePoint{std::move(*best_), owns_out};
  }

 private:
  void search_series(const std::map<int64_t, fs::path>& series) {
    // After --force, the series may end with files of an earlier run. The first tells which are this one's.
    if (series.size() > 1 && consider(series.begin()->second)) {
      wanted_ = best_->settings.simulation;
      for (const Parameter& parameter : wanted_.parameters()) fixed_.emplace(parameter.name, "");
    }
    for (const fs::path& path : series | std::views::values | std::views::reverse) {
      if (consider(path)) return;
    }
  }

  // True if it is a whole checkpoint of this run.
  bool consider(const fs::path& path) {
    Source found;
    try {
      found = load_source(path.string());
    } catch (const Error& error) {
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
      return false;
    }
    if (!best_ || found.snapshot.time > best_->snapshot.time) best_ = std::move(found);
    return true;
  }

  std::string difference_of(const Source& found) const {
    const Provenance provenance = Provenance::of(found.snapshot);
    if (!provenance.has_start_of(provenance_)) return "it began with other bodies";
    if (request_.every && provenance.every && provenance.every != request_.every) {
      return fmt::format("its interval between snapshots was {}",
                         provenance.every > 0 ? fmt::to_string(*provenance.every) : "not given");
    }
    return first_difference(found.settings.simulation, wanted_, fixed_);
  }

  const RunRequest& request_;
  RunListener& listener_;
  Provenance provenance_;
  SimulationSettings wanted_;
  SettingsText fixed_;
  std::optional<Source> best_;
  std::string refusal_;
};

}  // namespace

std::optional<ResumePoint> find_resume_point(const Source& source, const RunRequest& request,
                                             RunListener& listener) {
  return ResumeSearch(source, request, listener).search();
}

}  // namespace orrery
