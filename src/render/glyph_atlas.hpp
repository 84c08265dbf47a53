#pragma once

#include <glm/glm.hpp>
#include <map>
#include <optional>
#include <vector>

#include "render/gl.hpp"

namespace orrery {

// In pixels.
struct Glyph {
  glm::vec2 corner{};  // in the texture
  glm::vec2 size{};
  glm::vec2 offset{};  // from the pen
  float advance = 0;
};

// The letters of the font at one size, each put in a texture when it is first wanted.
class GlyphAtlas {
 public:
  void set_height(float pixels);
  float height() const { return height_; }
  // The text is UTF-8. Once the texture is full, new letters are blank.
  std::vector<Glyph> of(std::string_view text);
  const GlTexture& texture() const { return *texture_; }

 private:
  Glyph add(char32_t letter);

  float height_ = 0;
  int cell_ = 0;
  std::optional<GlTexture> texture_;
  std::map<char32_t, Glyph> glyphs_;
};

}  // namespace orrery
