#include "ui/opening.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "driver/history/folder_player.hpp"

namespace orrery::ui {
namespace {

// An H100 takes 50 steps a second of this many bodies. Other cards are scaled from it by their arithmetic.
constexpr double kReferenceCount = 0x1p22;
constexpr double kReferenceLanesTimesMhz = 16896 * 1980.0;
// Generous, so that a second scene fits while the first is still on show.
constexpr double kDeviceBytesPerBody = 1500;

constexpr double kCpuPairsPerThreadAndStep = 3.5e7;

double smooth_count(const GpuProperties* gpu, int cpu_threads) {
  if (gpu == nullptr) return std::sqrt(kCpuPairsPerThreadAndStep * cpu_threads);
  const double lanes = gpu->cores.value_or(64 * gpu->multiprocessors);
  // A slightly slower card of the same class is not rounded down to half.
  const double by_speed = 1.25 * kReferenceCount * lanes * gpu->clock_mhz / kReferenceLanesTimesMhz;
  return std::min(by_speed, static_cast<double>(gpu->memory_bytes) / kDeviceBytesPerBody);
}

void size_to_device(const SceneInfo& scene, int64_t most, SettingsText& overrides) {
  if (scene.default_n == 0 || overrides.contains("n")) return;
  Settings asked;
  for (const char* key : {"device", "threads"}) {
    if (overrides.contains(key)) asked.set(key, overrides[key]);
  }
  const SimulationSettings& simulation = asked.simulation;
  const GpuProperties* gpu = nullptr;
  if (simulation.device != "auto") {
    if (const auto index = parse_device(simulation.device).gpu) gpu = &gpu_survey().gpus[*index];
  } else if (!gpu_survey().gpus.empty()) {
    gpu = gpu_survey().gpus.data();
  }
  const int threads =
      simulation.threads > 0 ? static_cast<int>(simulation.threads) : cpu_properties().threads;
  overrides["n"] = fmt::to_string(fitting_count(scene, gpu, threads, most));
}

}  // namespace

int64_t fitting_count(const SceneInfo& scene, const GpuProperties* gpu, int cpu_threads, int64_t most) {
  const uint64_t smooth = std::bit_floor(static_cast<uint64_t>(smooth_count(gpu, cpu_threads)));
  const int64_t fitting = std::min(most, static_cast<int64_t>(smooth));
  // Galaxies gain from every body. Other scenes grow only on the largest cards.
  if (scene.group == scene_table().front().group) return fitting;
  return std::min(fitting, scene.default_n * std::max<int64_t>(fitting >> 18, 1));
}

Driver open_source(SourceRequest request, int64_t most, WorkControl& control, OpenSource& opened) {
  const std::string& name = request.names.front();
  const auto scene = std::ranges::find(scene_table(), name, &SceneInfo::name);
  if (scene != scene_table().end()) {
    opened.scene = &*scene;
    size_to_device(*scene, most, request.overrides);
  }
  if (std::error_code unreadable; opened.scene == nullptr && request.names.size() == 1 &&
                                  std::filesystem::is_directory(name, unreadable)) {
    opened.snapshots = snapshot_series(name);
  }
  Source source = opened.snapshots.empty()
                      ? load_sources(request.names, request.overrides, &control)
                      : load_source(opened.snapshots.front().string(), request.overrides);
  require_runnable(source);
  opened.title = opened.scene != nullptr ? opened.scene->title : name.substr(name.find_last_of("/\\") + 1);
  if (opened.title.empty()) opened.title = name;
  if (request.names.size() > 1) opened.title += fmt::format(" and {} more", request.names.size() - 1);
  opened.request = std::move(request);
  opened.origin = source.origin;
  opened.format = source.format;
  opened.settings = source.settings;
  opened.notes = source.notes;
  Driver driver(std::move(source.snapshot), source.settings.simulation);
  std::ranges::copy(driver.simulation().notes(), std::back_inserter(opened.notes));
  return driver;
}

}  // namespace orrery::ui
