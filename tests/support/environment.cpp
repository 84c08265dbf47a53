#include "support/environment.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <cstdlib>
#include <fstream>
#include <random>

#include "exec/devices.hpp"

namespace orrery::test {

std::string each_device() {
  const char* only = std::getenv("ORRERY_TEST_DEVICE");
  std::string device = only != nullptr ? only : GENERATE("cpu", "gpu");
  if (device == "gpu") require_gpu();
  return device;
}

void require_gpu() {
  if (gpu_survey().gpus.empty()) SKIP("no GPU: " << gpu_survey().why_none);
}

std::filesystem::path outside_file(const std::filesystem::path& relative) {
  const char* folder = std::getenv("ORRERY_TEST_DATA");
  if (folder == nullptr || !std::filesystem::exists(folder / relative)) {
    SKIP("ORRERY_TEST_DATA does not name a folder with " << relative);
  }
  return folder / relative;
}

ScratchFolder::ScratchFolder() {
  do {
    path_ =
        std::filesystem::temp_directory_path() / ("orrery-test-" + std::to_string(std::random_device()()));
  } while (!std::filesystem::create_directory(path_));
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path ScratchFolder::write(const std::filesystem::path& name,
                                           std::string_view contents) const {
  std::ofstream(path_ / name, std::ios::binary) << contents;
  return path_ / name;
}

std::string read_text(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

}  // namespace orrery::test
