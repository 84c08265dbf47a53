#include "render/captions.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace orrery {
namespace {

constexpr glm::vec4 kInk{0.82, 0.86, 0.94, 0.8};
constexpr int kMostGalaxiesInLegend = 8;

// The largest of 1, 2 and 5 times a power of ten that is at most `value`.
double round_down(double value) {
  const double power = std::pow(10, std::floor(std::log10(value)));
  return power * (value >= 5 * power ? 5 : value >= 2 * power ? 2 : 1);
}

// The same, in the unit that the length is shown in.
double round_length(double most, const Units& units) {
  const std::string text = format_quantity(most, Dimension::Length, units);
  const auto unit =
      units.is_physical() ? parse_unit(text.substr(text.find(' ') + 1), Dimension::Length) : std::nullopt;
  const double size = unit ? *unit / units.length_in_m : 1;
  return size * round_down(most / size);
}

// It is true at the depth of the camera's target.
void draw_scale_bar(const Shot& shot, glm::vec2 corner, Overlay& overlay) {
  const float em = overlay.text_height();
  const double pixels_per_length = shot.camera.focal_length(shot.viewport) / shot.camera.distance;
  const double length = round_length(9 * em / pixels_per_length, shot.frame.units);
  const glm::vec2 end = corner + glm::vec2(std::round(length * pixels_per_length), 0);
  const float width = std::max(1.0F, em / 16);
  overlay.stroke(corner, end, width, kInk);
  for (const glm::vec2 tip : {corner, end}) overlay.stroke(tip, tip - glm::vec2(0, em / 4), width, kInk);
  overlay.text(glm::round((corner + end) / 2.0F - glm::vec2(0, em / 3)), 0.5F,
               format_quantity(length, Dimension::Length, shot.frame.units), kInk);
}

void draw_color_map(const Shot& shot, glm::vec2 corner, Overlay& overlay) {
  const float em = overlay.text_height();
  const auto label = [&](double value) {
    if (shot.coloring() == Coloring::Density) return fmt::format("{:g}", value);
    const double step = std::pow(10, std::floor(std::log10(value)) - 1);
    return format_quantity(step * std::round(value / step),
                           shot.coloring() == Coloring::Speed ? Dimension::Velocity : Dimension::Mass,
                           shot.frame.units);
  };
  const glm::vec2 half(5.5F * em, em / 5);
  overlay.box(Overlay::Shape::ColorMap, corner - glm::vec2(half.x, 1.1F * em), half, kInk);
  overlay.text(corner - glm::vec2(2 * half.x, 0), 0, label(shot.color_range()[0]), kInk);
  overlay.text(corner, 1, label(shot.color_range()[1]), kInk);
  overlay.text(glm::round(corner - glm::vec2(0, 1.7F * em)), 1,
               shot.coloring() == Coloring::Density ? "projected density / typical" : shot.view.color, kInk);
}

void draw_swatches(const Shot& shot, glm::vec2 corner, Overlay& overlay) {
  const float em = overlay.text_height();
  const bool by_kind = shot.coloring() == Coloring::Kind;
  for (int k = by_kind ? kKindCount : std::min(shot.frame.components, kMostGalaxiesInLegend); k-- > 0;) {
    const auto kind = static_cast<Kind>(k);
    if (by_kind && (shot.frame.count_of(kind) == 0 || (kind == Kind::Dark && !shot.shows_dark_matter())))
      continue;
    overlay.box(Overlay::Shape::Swatch, corner - glm::vec2(em / 4), glm::vec2(em / 4), kInk, {k, 0, 0});
    overlay.text(glm::round(corner - glm::vec2(0.9F * em, 0)), 1,
                 by_kind ? std::string(kind_name(kind)) : fmt::format("part {}", k + 1), kInk);
    corner.y -= em;
  }
}

}  // namespace

void draw_captions(const Shot& shot, Overlay& overlay) {
  const float em = overlay.text_height();
  const float bottom = static_cast<float>(shot.viewport.height - shot.margins.bottom) - em;
  const float left = static_cast<float>(shot.margins.left) + em;
  const glm::vec2 right_corner(static_cast<float>(shot.viewport.width - shot.margins.right) - em, bottom);
  draw_scale_bar(shot, {left + 0.5F, bottom + 0.5F}, overlay);
  const std::string time = format_quantity(shot.frame.time, Dimension::Time, shot.frame.units);
  overlay.text(glm::round(glm::vec2(left, bottom - 1.6F * em)), 0, "t = " + time, kInk);
  if (shot.coloring() == Coloring::Kind || shot.coloring() == Coloring::Galaxy) {
    draw_swatches(shot, right_corner, overlay);
  } else if (shot.coloring() != Coloring::Natural) {
    draw_color_map(shot, right_corner, overlay);
  }
}

}  // namespace orrery
