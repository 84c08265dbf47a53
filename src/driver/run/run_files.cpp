#include "driver/run/run_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "io/formats.hpp"

namespace orrery {

namespace fs = std::filesystem;

bool RunFiles::out_is_checkpoint() const { return !out_.empty() && output_format(out_).is_checkpoint; }

std::string RunFiles::stem() const { return out_.empty() ? "orrery" : out_.stem().string(); }

fs::path RunFiles::beside(const std::string& suffix) const { return out_.parent_path() / (stem() + suffix); }

fs::path RunFiles::numbered(int64_t number) const {
  return beside(fmt::format("_{:04}{}", number, out_.extension().string()));
}

fs::path RunFiles::log() const { return beside(".diagnostics.csv"); }

fs::path RunFiles::new_checkpoint() const {
  fs::path path = beside(".checkpoint.hdf5");
  for (int attempt = 2; fs::exists(path); ++attempt)
    path = beside(fmt::format(".checkpoint-{}.hdf5", attempt));
  return path;
}

// What follows the stem, in the name of each file that starts with it.
std::vector<std::string> RunFiles::existing_suffixes() const {
  const std::string start = stem();
  std::vector<std::string> suffixes;
  std::error_code unreadable;
  for (const auto& entry :
       fs::directory_iterator(out_.has_parent_path() ? out_.parent_path() : ".", unreadable)) {
    const std::string name = entry.path().filename().string();
    if (name.starts_with(start) && name != start) suffixes.push_back(name.substr(start.size()));
  }
  std::ranges::sort(suffixes);
  return suffixes;
}

std::map<int64_t, fs::path> RunFiles::existing_numbered() const {
  std::map<int64_t, fs::path> files;
  for (const std::string& suffix : existing_suffixes()) {
    int64_t number = 0;
    std::from_chars(suffix.data() + 1, suffix.data() + suffix.size(), number);
    if (beside(suffix) == numbered(number)) files.emplace(number, beside(suffix));
  }
  return files;
}

std::vector<fs::path> RunFiles::existing_checkpoints() const {
  std::vector<fs::path> files;
  for (const std::string& suffix : existing_suffixes()) {
    if (suffix.starts_with(".checkpoint") && suffix.ends_with(".hdf5")) files.push_back(beside(suffix));
  }
  return files;
}

}  // namespace orrery
