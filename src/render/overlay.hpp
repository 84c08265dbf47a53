#pragma once

#include <glm/glm.hpp>
#include <vector>

#include "render/gl.hpp"
#include "render/glyph_atlas.hpp"

namespace orrery {

// Shapes and text on top of the picture, in pixels from the top left. They are drawn in the order given.
class Overlay {
 public:
  // The constants of shaders/overlay.frag.
  enum class Shape { Glyph, Stroke, Sphere, Glow, Hole, ColorMap, Swatch };

  void begin(float text_height);
  // `detail` is a sphere's direction of light, or a swatch's index.
  void box(Shape shape, glm::vec2 center, glm::vec2 half_size, glm::vec4 color, glm::vec3 detail = {});
  void stroke(glm::vec2 from, glm::vec2 to, float width, glm::vec4 color);
  // `alignment` is 0 for text that starts at the point and 1 for text that ends there. The point is on the
  // baseline.
  void text(glm::vec2 point, float alignment, std::string_view words, glm::vec4 color);
  float text_width(std::string_view words);
  float text_height() const { return glyphs_.height(); }
  void end();

 private:
  // As shaders/overlay.vert reads it.
  struct Quad {
    glm::vec2 center, across;
    glm::vec2 down, unused;
    glm::vec4 color;
    glm::vec4 texels;
    glm::vec3 detail;
    Shape shape;
  };

  GlProgram program_{"overlay.vert", "overlay.frag"};
  GlBuffer buffer_;
  GlVertexArray no_vertices_;
  GlyphAtlas glyphs_;
  std::vector<Quad> quads_;
};

}  // namespace orrery
