#pragma once

#include <filesystem>
#include <fstream>

#include "sim/diagnostics/diagnostics.hpp"

namespace orrery {

// A CSV file that grows by a row at a time. Every Error names the file.
class DiagnosticsLog {
 public:
  // Replaces the file, but for its whole rows from before `keep_before`.
  DiagnosticsLog(std::filesystem::path path, double keep_before, bool overwrite);

  void add(const Health& health, int64_t steps, size_t bodies);

  // Empty if the file is no such log.
  static std::vector<double> times_in(const std::filesystem::path& path);
  static void cut_after(const std::filesystem::path& path, double time);

 private:
  std::filesystem::path path_;
  std::ofstream file_;
};

}  // namespace orrery
