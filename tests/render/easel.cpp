#include "easel.hpp"

#include <numeric>

#include "scenes/scene_table.hpp"

namespace orrery::test {
namespace {

Settings settings_for(const Snapshot& snapshot, const std::string& device) {
  Settings settings;
  settings.set(snapshot.settings, snapshot.units);
  settings.simulation.device = device;
  settings.view.captions = settings.view.sky = false;
  return settings;
}

// Compiling the shaders takes longer than a test. They are left to the end of the process, since the drivers
// may be gone before static objects are.
Renderer& shared_renderer() {
  struct Shared {
    HeadlessContext context;
    Renderer renderer;
  };
  static auto* const shared = new Shared;
  shared->renderer.forget();
  return shared->renderer;
}

}  // namespace

Easel::Easel(Snapshot snapshot, const std::string& device)
    : settings(settings_for(snapshot, device)),
      simulation(std::move(snapshot), settings.simulation),
      renderer(shared_renderer()) {}

Image Easel::draw(Viewport size) {
  frame.follow = settings.view.follow;
  simulation.pack(frame);
  camera = Camera::from(settings.view, frame);
  camera.track(frame);
  renderer.show(frame, settings.view);
  renderer.draw(camera, settings.view, size);
  return renderer.read();
}

Snapshot scene(const std::string& name, int64_t count) { return make_scene(name, {.n = count}, {}); }

std::array<double, 3> color_near(const Image& image, ScreenPoint point, int reach) {
  std::array<double, 3> mean{};
  for (int down = -reach; down <= reach; ++down) {
    for (int right = -reach; right <= reach; ++right) {
      const size_t pixel =
          (static_cast<int>(point.y) + down) * image.width + static_cast<int>(point.x) + right;
      for (size_t k = 0; k < 3; ++k) mean[k] += image.pixels.at(3 * pixel + k) / std::pow(2 * reach + 1, 2);
    }
  }
  return mean;
}

double brightness_near(const Image& image, ScreenPoint point, int reach) {
  const auto [red, green, blue] = color_near(image, point, reach);
  return (red + green + blue) / 3;
}

double mean_brightness(const Image& image) {
  return std::accumulate(image.pixels.begin(), image.pixels.end(), 0.0) /
         static_cast<double>(image.pixels.size());
}

double mean_difference(const Image& a, const Image& b) {
  double sum = 0;
  for (size_t i = 0; i < a.pixels.size(); ++i) sum += std::abs(a.pixels[i] - b.pixels.at(i));
  return sum / static_cast<double>(a.pixels.size());
}

}  // namespace orrery::test
