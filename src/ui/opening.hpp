#pragma once

#include "driver/driver.hpp"
#include "driver/source.hpp"
#include "scenes/scene_table.hpp"

namespace orrery::ui {

struct SourceRequest {
  std::vector<std::string> names;  // a scene, or files
  SettingsText overrides;
};

// What is known of the source on show.
struct OpenSource {
  SourceRequest request;  // opens the same bodies again
  Origin origin;
  std::string title;
  std::string format;
  const SceneInfo* scene = nullptr;  // null unless it is built in
  Settings settings;                 // as opened
  std::vector<std::string> notes;
  std::vector<std::filesystem::path> snapshots;  // if it is a folder

  // To begin the names of files that are saved from it.
  std::string file_stem() const { return std::filesystem::path(request.names.front()).stem().string(); }
};

// How many bodies of a built-in scene play smoothly. With no `gpu`, on the CPU.
int64_t fitting_count(const SceneInfo& scene, const GpuProperties* gpu, int cpu_threads, int64_t most);

// Loads a source and describes it in `opened`. A built-in scene is sized to the device unless `n` is given.
Driver open_source(SourceRequest request, int64_t most, WorkControl& control, OpenSource& opened);

}  // namespace orrery::ui
