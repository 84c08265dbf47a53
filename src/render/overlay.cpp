#include "render/overlay.hpp"

namespace orrery {

void Overlay::begin(float text_height) {
  quads_.clear();
  glyphs_.set_height(text_height);
}

void Overlay::box(Shape shape, glm::vec2 center, glm::vec2 half_size, glm::vec4 color, glm::vec3 detail) {
  quads_.push_back({.center = center,
                    .across = {half_size.x, 0},
                    .down = {0, half_size.y},
                    .color = color,
                    .detail = detail,
                    .shape = shape});
}

void Overlay::stroke(glm::vec2 from, glm::vec2 to, float width, glm::vec4 color) {
  if (from == to) return;
  const glm::vec2 along = glm::normalize(to - from);
  // A pixel wider than the line, for its soft edges.
  quads_.push_back({.center = (from + to) / 2.0F,
                    .across = (to - from) / 2.0F,
                    .down = glm::vec2(-along.y, along.x) * (width + 1) / 2.0F,
                    .color = color,
                    .shape = Shape::Stroke});
}

float Overlay::text_width(std::string_view words) {
  float width = 0;
  for (const Glyph& glyph : glyphs_.of(words)) width += glyph.advance;
  return width;
}

void Overlay::text(glm::vec2 point, float alignment, std::string_view words, glm::vec4 color) {
  point.x -= alignment * text_width(words);
  for (const Glyph& glyph : glyphs_.of(words)) {
    box(Shape::Glyph, point + glyph.offset + glyph.size / 2.0F, glyph.size / 2.0F, color);
    quads_.back().texels = {glyph.corner + glyph.size / 2.0F, glyph.size / 2.0F};
    point.x += glyph.advance;
  }
}

void Overlay::end() {
  if (quads_.empty()) return;
  allocate_buffer(buffer_, quads_.size() * sizeof(Quad), quads_.data());
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 3, buffer_);
  glyphs_.texture().bind_for_sampling(0);
  glEnable(GL_BLEND);
  glBlendFuncSeparate(GL_ONE, GL_ONE_MINUS_SRC_ALPHA, GL_ZERO, GL_ONE);
  program_.use();
  glBindVertexArray(no_vertices_);
  glDrawArrays(GL_TRIANGLES, 0, static_cast<GLsizei>(6 * quads_.size()));
}

}  // namespace orrery
