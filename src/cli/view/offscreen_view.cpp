#include "cli/view/offscreen_view.hpp"

#include <fmt/format.h>

namespace orrery::cli {
namespace {

// Every driver with OpenGL 4.3 has textures this large.
constexpr int kLongestDrawnSide = 16384;

int read_supersample(const Invocation& invocation, Viewport size) {
  const int64_t factor = invocation.count("supersample", 1).value_or(1);
  const int most = std::min(8, kLongestDrawnSide / std::max(size.width, size.height));
  if (factor > most) throw UsageError(fmt::format("--supersample: must be at most {} at this size", most));
  return static_cast<int>(factor);
}

}  // namespace

OffscreenView::OffscreenView(const Invocation& invocation)
    : size_(parse_size(invocation.text("size").value_or("1920x1080"))),
      supersample_(read_supersample(invocation, size_)) {}

void OffscreenView::show(Simulation& simulation, Simulation::Moment moment, ViewSettings& view) {
  const Vec3d center = simulation.plan().scales.center;
  frame_.follow = view.follow;
  frame_.origin = {view.camera_x.value_or(center.x), view.camera_y.value_or(center.y),
                   view.camera_z.value_or(center.z)};
  simulation.pack(frame_, moment);
  renderer_.show(frame_, view);
  Camera camera = Camera::from(view, frame_);
  camera.track(frame_);
  camera.store(view);
}

void OffscreenView::draw(const ViewSettings& view) {
  renderer_.draw(Camera::from(view, frame_), view, {supersample_ * size_.width, supersample_ * size_.height},
                 {}, supersample_);
}

Image OffscreenView::shoot(const ViewSettings& view) {
  draw(view);
  return shrink(renderer_.read(), supersample_);
}

}  // namespace orrery::cli
