#include <fstream>

#include "core/arithmetic.hpp"
#include "ui/user.hpp"

namespace orrery::test {
namespace {

double resident_mebibytes() {
  std::ifstream status("/proc/self/status");
  for (std::string key; status >> key;) {
    if (double kibibytes = 0; key == "VmRSS:" && status >> kibibytes) return kibibytes / 1024;
  }
  SKIP("this system does not tell a process's size");
  return 0;
}

// It takes minutes, so it runs only when it is named.
TEST_CASE("memory does not grow over 100,000 frames with scene changes", "[.memory]") {
  constexpr int kRounds = 10;
  const int frames_each = static_cast<int>(divide_up<size_t>(100'000, kRounds * scene_table().size()));
  User user("plummer", {{"n", "200"}}, {.width = 700, .height = 400});
  user.app().most_bodies = 200;
  std::vector<double> sizes;
  for (int round = 0; round < kRounds; ++round) {
    for (const SceneInfo& scene : scene_table()) {
      user.app().open({{scene.name}});
      user.settle();
      for (int frame = 0; frame < frames_each; ++frame) {
        user.paints = frame % 100 == 0;
        user.frames();
      }
    }
    sizes.push_back(resident_mebibytes());
  }
  CAPTURE(sizes);
  // The first rounds fill the caches of glyphs and shaders.
  CHECK(sizes.back() < sizes[2] + 1);
}

}  // namespace
}  // namespace orrery::test
