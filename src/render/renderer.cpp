#include "render/renderer.hpp"

#include <chrono>

#include "core/error.hpp"
#include "render/captions.hpp"
#include "render/light.hpp"
#include "render/markers.hpp"

namespace orrery {

struct Renderer::Parts {
  Frame frame;  // without its bodies
  BodyBuffer bodies;
  Light light;
  Markers markers;
  Overlay overlay;
  std::optional<GlTexture> picture;
  GlFramebuffer framebuffer;
  GlTimer draw_timer;
  double hand_over_milliseconds = 0;

  void bind_picture(Viewport viewport) {
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    if (!picture || picture->size() != viewport) {
      picture.emplace(viewport, GL_RGBA8);
      glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, picture->name(), 0);
    }
    glViewport(0, 0, viewport.width, viewport.height);
    glDisable(GL_SCISSOR_TEST);
  }
};

Renderer::Renderer() : parts_(std::make_unique<Parts>()) { check_gl("starting the renderer"); }
Renderer::~Renderer() = default;

void Renderer::show(const Frame& frame, const ViewSettings& view) {
  const auto start = std::chrono::steady_clock::now();
  parts_->frame.count = 0;
  parts_->bodies.receive(frame, view.hand_over == "auto");
  check_gl("taking a frame");
  parts_->hand_over_milliseconds =
      std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  parts_->frame = frame;
  parts_->frame.bodies.reset();
  parts_->markers.observe(frame);
}

void Renderer::forget() { parts_->markers.forget(); }

void Renderer::draw(const Camera& camera, const ViewSettings& view, Viewport viewport, Margins margins,
                    int supersample) {
  constexpr double kTextHeight = 24;
  Parts& parts = *parts_;
  if (parts.frame.count == 0 || viewport.width < 1 || viewport.height < 1) return;
  const Shot shot{parts.frame, camera, view, viewport, margins, supersample};
  parts.bind_picture(viewport);
  parts.draw_timer.start();
  parts.light.draw(shot, parts.bodies.name(), *parts.picture);
  parts.overlay.begin(static_cast<float>(std::round(kTextHeight * shot.pixel_scale())));
  parts.markers.draw(shot, parts.overlay);
  if (view.captions) draw_captions(shot, parts.overlay);
  parts.overlay.end();
  parts.draw_timer.stop();
  check_gl("drawing");
}

void Renderer::present(unsigned framebuffer) const {
  if (!parts_->picture) return;
  const auto [width, height] = parts_->picture->size();
  glDisable(GL_SCISSOR_TEST);
  glBindFramebuffer(GL_READ_FRAMEBUFFER, parts_->framebuffer);
  glBindFramebuffer(GL_DRAW_FRAMEBUFFER, framebuffer);
  glBlitFramebuffer(0, 0, width, height, 0, 0, width, height, GL_COLOR_BUFFER_BIT, GL_NEAREST);
  check_gl("showing the picture");
}

Image Renderer::read() const {
  if (!parts_->picture) throw Error("nothing has been drawn yet");
  return read_framebuffer(parts_->framebuffer, parts_->picture->size());
}

HandOverPath Renderer::path() const { return parts_->bodies.path(); }

RenderTimings Renderer::timings() {
  return {parts_->hand_over_milliseconds, parts_->draw_timer.milliseconds()};
}

}  // namespace orrery
