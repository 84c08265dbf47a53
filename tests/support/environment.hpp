#pragma once

#include <filesystem>
#include <string>

namespace orrery::test {

// Gives "cpu", then "gpu", running the test case once for each. Without a GPU the second run is a visible
// skip.
// ORRERY_TEST_DEVICE narrows it to one: that is how CTest lists a case tagged [gpu] once for each device.
std::string each_device();

// Skips the test case if there is no GPU.
void require_gpu();

// A file under the folder that ORRERY_TEST_DATA names, such as "samples/input1k". Skips if there is none.
std::filesystem::path outside_file(const std::filesystem::path& relative);

// An empty folder that is removed with this object.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }
  std::filesystem::path write(const std::filesystem::path& name, std::string_view contents) const;

 private:
  std::filesystem::path path_;
};

std::string read_text(const std::filesystem::path& path);

}  // namespace orrery::test
