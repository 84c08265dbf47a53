#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <vector>

namespace orrery {

// The names of a run's files, which all follow from its output's. The examples are for `night.csv`.
class RunFiles {
 public:
  explicit RunFiles(std::filesystem::path out) : out_(std::move(out)) {}

  const std::filesystem::path& out() const { return out_; }
  // Whether the output's format holds a restart state.
  bool out_is_checkpoint() const;

  std::filesystem::path numbered(int64_t number) const;  // night_0003.csv
  std::filesystem::path log() const;                     // night.diagnostics.csv
  std::filesystem::path events() const;                  // night.events.csv
  // Where either log waits while an output in another format has its name: night.csv.events.csv.
  std::filesystem::path set_aside(const std::filesystem::path& log) const;
  // night.checkpoint.hdf5, or night.checkpoint-2.hdf5 and so on if that is taken.
  std::filesystem::path new_checkpoint() const;

  // Whether the path, in the folder as the output spells it, is one of those above.
  bool has_name(const std::filesystem::path& path) const;
  // The one of those names under which this file lies, however its path is spelt.
  std::optional<std::filesystem::path> own_name_of(const std::filesystem::path& file) const;
  std::optional<int64_t> number_of(const std::filesystem::path& path) const;
  std::map<int64_t, std::filesystem::path> existing_numbered() const;
  std::vector<std::filesystem::path> existing_checkpoints() const;

  // Removes the hidden files of writes that were killed.
  void remove_partial_files() const;

 private:
  std::string stem() const;
  std::filesystem::path beside(const std::string& suffix) const;
  bool names_a_checkpoint(const std::filesystem::path& path) const;
  std::vector<std::filesystem::path> existing_files() const;

  std::filesystem::path out_;
};

}  // namespace orrery
