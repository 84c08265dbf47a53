#include "render/glyph_atlas.hpp"

#include <bit>

#include "render/font.hpp"

#define STBTT_STATIC
#define STB_TRUETYPE_IMPLEMENTATION
#include <imstb_truetype.h>

namespace orrery {
namespace {

constexpr int kCellsAcross = 16;

const stbtt_fontinfo& font() {
  static const stbtt_fontinfo info = [] {
    stbtt_fontinfo made{};
    stbtt_InitFont(&made, reinterpret_cast<const unsigned char*>(font_file().data()), 0);
    return made;
  }();
  return info;
}

}  // namespace

void GlyphAtlas::set_height(float pixels) {
  if (std::exchange(height_, pixels) == pixels) return;
  cell_ = static_cast<int>(pixels) + 4;
  glyphs_.clear();
  texture_.emplace(Viewport{kCellsAcross * cell_, kCellsAcross * cell_}, GL_R8);
}

std::vector<Glyph> GlyphAtlas::of(std::string_view text) {
  std::vector<Glyph> line;
  for (size_t i = 0; i < text.size();) {
    const auto lead = static_cast<unsigned char>(text[i++]);
    const int ones = std::countl_one(lead);
    char32_t letter = lead & (0xFFU >> ones);
    for (int k = 1; k < ones && i < text.size(); ++k) letter = letter << 6 | (text[i++] & 0x3F);
    const auto known = glyphs_.find(letter);
    line.push_back(known != glyphs_.end() ? known->second : add(letter));
  }
  return line;
}

Glyph GlyphAtlas::add(char32_t letter) {
  const auto index = static_cast<int>(glyphs_.size());
  if (index == kCellsAcross * kCellsAcross) return {.advance = height_ / 2};
  const float scale = stbtt_ScaleForPixelHeight(&font(), height_);
  const int shape = stbtt_FindGlyphIndex(&font(), static_cast<int>(letter));
  int advance = 0;
  glm::ivec2 low{};
  glm::ivec2 high{};
  stbtt_GetGlyphHMetrics(&font(), shape, &advance, nullptr);
  stbtt_GetGlyphBitmapBox(&font(), shape, scale, scale, &low.x, &low.y, &high.x, &high.y);

  // With a blank border, for filtering.
  const glm::ivec2 size = glm::min(high - low, glm::ivec2(cell_ - 3));
  std::vector<unsigned char> cell(static_cast<size_t>(cell_) * cell_);
  stbtt_MakeGlyphBitmap(&font(), &cell[cell_ + 1], size.x, size.y, cell_, scale, scale, shape);
  const glm::ivec2 corner = glm::ivec2(index % kCellsAcross, index / kCellsAcross) * cell_;
  texture_->bind_for_sampling(0);
  glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
  glPixelStorei(GL_UNPACK_ROW_LENGTH, 0);
  glTexSubImage2D(GL_TEXTURE_2D, 0, corner.x, corner.y, cell_, cell_, GL_RED, GL_UNSIGNED_BYTE, cell.data());
  return glyphs_[letter] = {corner, size + 2, low - 1, static_cast<float>(advance) * scale};
}

}  // namespace orrery
