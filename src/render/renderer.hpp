#pragma once

#include "render/body_buffer.hpp"
#include "render/camera.hpp"
#include "render/image.hpp"

namespace orrery {

struct RenderTimings {
  double hand_over_milliseconds = 0;
  double draw_milliseconds = 0;
};

// Draws frames. Make and use it with one OpenGL context current. The picture depends on the frame, the camera
// and the settings alone, except for the trails.
class Renderer {
 public:
  Renderer();
  ~Renderer();

  // Takes the frame's bodies into OpenGL, and extends the trails. The frame is free again on return.
  void show(const Frame& frame, const ViewSettings& view);
  // For a new scene: drops the trails.
  void forget();

  // Draws the last frame shown into the renderer's own picture. One that will be shrunk by
  // `supersample` gets stars and text that much larger.
  void draw(const Camera& camera, const ViewSettings& view, Viewport viewport, Margins margins = {},
            int supersample = 1);
  // Copies that picture to the bottom left of a framebuffer, or to the host.
  void present(unsigned framebuffer) const;
  Image read() const;

  HandOverPath path() const;
  RenderTimings timings();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace orrery
