#include "driver/history/folder_player.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <regex>
#include <thread>

#include "driver/source.hpp"
#include "sim/state/checkpoint.hpp"

namespace orrery {

std::vector<std::filesystem::path> snapshot_series(const std::filesystem::path& folder) {
  // A stem, a number, perhaps the number of a part, and perhaps an extension.
  static const std::regex kNumbered(R"(([^.].*?|)(\d{1,18})(\.(?:0|[1-9]\d*))?(\.[A-Za-z]\w*)?)");
  std::map<std::string, std::multimap<int64_t, std::filesystem::path>> series;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    const std::string name = entry.path().filename().string();
    std::smatch parts;
    if (!entry.is_regular_file() || !std::regex_match(name, parts, kNumbered)) continue;
    // The digit in "final.hdf5" is no number, and the pictures of a run are not its snapshots.
    const bool is_in_extension =
        !parts[4].matched && std::regex_search(parts.str(1), std::regex(R"(\.[A-Za-z]+$)"));
    if (is_in_extension || parts[4] == ".png" || (parts[3].matched && parts[3] != ".0")) continue;
    series[parts.str(1) + "/" + parts.str(4)].emplace(std::stoll(parts[2]), entry.path());
  }
  if (error) throw Error(fmt::format("cannot open {}: {}", folder.string(), error.message()));
  if (series.empty()) {
    throw Error(fmt::format("{} holds no numbered snapshots, such as run_0001.hdf5", folder.string()));
  }
  const auto longest =
      std::ranges::max_element(series, {}, [](const auto& one) { return one.second.size(); });
  std::vector<std::filesystem::path> files;
  for (const auto& [number, path] : longest->second) files.push_back(path);
  return files;
}

void FolderPlayer::open(Driver& driver, std::vector<std::filesystem::path> files, SettingsText overrides) {
  files_ = std::move(files);
  overrides_ = std::move(overrides);
  show(driver, 0);
  count_ = files_.size();
}

void FolderPlayer::show(Driver& driver, size_t index) {
  if (index >= files_.size()) return;
  shown_at_ = std::chrono::steady_clock::now();
  // Set first, so that Play moves on past a file that cannot be read.
  index_ = index;
  Source source = load_source(files_[index].string(), overrides_);
  if (source.snapshot.units != driver.simulation().units()) {
    throw Error(fmt::format("{} has other units than the snapshots before it", source.name));
  }
  // The bodies are shown at the file's own time, not at the whole step before it that a checkpoint holds.
  if (stored_clock(source.snapshot).time != source.snapshot.time) source.snapshot.restart.clear();
  driver.replace(Simulation(std::move(source.snapshot), source.settings.simulation));
  settings_ = driver.plan().settings;
  history_->forget(driver);
}

void FolderPlayer::leave(Driver& driver) {
  if (count_ == 0) return;
  loaded(driver);
  history_->loaded(driver);
}

void FolderPlayer::loaded(Driver& /*driver*/) {
  files_.clear();
  count_ = 0;
}

int64_t FolderPlayer::before_steps(Driver& driver) {
  if (count_ == 0) return Simulation::kAnySteps;
  while (std::chrono::steady_clock::now() - shown_at_ < std::chrono::duration<double>(1 / rate_)) {
    driver.control()->report(0);
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  show(driver, (index_ + 1) % count_);
  return 0;
}

void FolderPlayer::changed(Driver& driver) {
  if (driver.plan().settings != settings_) leave(driver);
}

}  // namespace orrery
