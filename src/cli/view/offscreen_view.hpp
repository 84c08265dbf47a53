#pragma once

#include "cli/command.hpp"
#include "render/headless_context.hpp"
#include "render/renderer.hpp"
#include "sim/simulation.hpp"

namespace orrery::cli {

// Takes pictures of a Simulation, with no display.
class OffscreenView {
 public:
  // Reads --size and --supersample. Throws an Error if there is no OpenGL.
  explicit OffscreenView(const Invocation& invocation);

  // Hands the bodies at `moment` to the renderer, and fills in what the view leaves open of the camera.
  void show(Simulation& simulation, Simulation::Moment moment, ViewSettings& view);
  // These two are of the bodies last shown.
  void draw(const ViewSettings& view);
  Image shoot(const ViewSettings& view);

  Viewport size() const { return size_; }
  const Frame& frame() const { return frame_; }
  Renderer& renderer() { return renderer_; }

 private:
  Viewport size_;
  int supersample_;
  HeadlessContext context_;
  Renderer renderer_;
  Frame frame_;
};

}  // namespace orrery::cli
