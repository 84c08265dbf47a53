#include "driver/run/run_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "io/atomic_file.hpp"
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

fs::path RunFiles::events() const { return beside(".events.csv"); }

fs::path RunFiles::set_aside(const fs::path& log) const {
  return beside(out_.extension().string() + log.filename().string().substr(stem().size()));
}

fs::path RunFiles::new_checkpoint() const {
  fs::path path = beside(".checkpoint.hdf5");
  for (int attempt = 2; fs::exists(path); ++attempt)
    path = beside(fmt::format(".checkpoint-{}.hdf5", attempt));
  return path;
}

std::optional<int64_t> RunFiles::number_of(const fs::path& path) const {
  const std::string name = path.stem().string();
  int64_t number = -1;
  std::from_chars(name.data() + (name.rfind('_') + 1), name.data() + name.size(), number);
  return number >= 0 && path == numbered(number) ? std::optional(number) : std::nullopt;
}

bool RunFiles::names_a_checkpoint(const fs::path& path) const {
  const std::string name = path.stem().string(), first = stem() + ".checkpoint";
  const bool is_later = name.starts_with(first + "-") &&
                        name.find_first_not_of("0123456789", first.size() + 1) == std::string::npos;
  return path.extension() == ".hdf5" && (name == first || is_later);
}

std::vector<fs::path> RunFiles::existing_files() const {
  std::vector<fs::path> files;
  std::error_code unreadable;
  for (const auto& entry :
       fs::directory_iterator(out_.has_parent_path() ? out_.parent_path() : ".", unreadable))
    files.push_back(out_.parent_path() / entry.path().filename());
  std::ranges::sort(files);
  return files;
}

std::map<int64_t, fs::path> RunFiles::existing_numbered() const {
  std::map<int64_t, fs::path> files;
  for (const fs::path& path : existing_files()) {
    if (const auto number = number_of(path)) files.emplace(*number, path);
  }
  return files;
}

std::vector<fs::path> RunFiles::existing_checkpoints() const {
  std::vector<fs::path> files = existing_files();
  std::erase_if(files, [&](const fs::path& path) { return !names_a_checkpoint(path); });
  return files;
}

bool RunFiles::has_name(const fs::path& path) const {
  return path.filename() == out_.filename() || path == log() || path == events() || number_of(path) ||
         names_a_checkpoint(path);
}

std::optional<fs::path> RunFiles::own_name_of(const fs::path& file) const {
  for (const fs::path& spelling : {file, target_of(file)}) {
    fs::path path = out_.parent_path() / spelling.filename();
    if (std::error_code missing; has_name(path) && fs::equivalent(path, file, missing)) return path;
  }
  return {};
}

void RunFiles::remove_partial_files() const {
  orrery::remove_partial_files(out_.parent_path(), [&](const fs::path& path) { return has_name(path); });
}

}  // namespace orrery
