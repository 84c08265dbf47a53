#include "render/shot.hpp"

#include <algorithm>

namespace orrery {

Coloring Shot::coloring() const {
  constexpr std::array<std::string_view, 6> kNames{"natural", "kind", "galaxy", "speed", "mass", "density"};
  return static_cast<Coloring>(std::ranges::find(kNames, view.color) - kNames.begin());
}

bool Shot::shows_dark_matter() const {
  if (view.dark_matter != "auto") return view.dark_matter == "show";
  return frame.count - frame.count_of(Kind::Dark) <= Frame::kMostMarkers;
}

bool Shot::shows_galaxies() const {
  return frame.count_of(Kind::Gas) + frame.count_of(Kind::Dark) + frame.count_of(Kind::Disc) +
             frame.count_of(Kind::Bulge) >
         Frame::kMostMarkers;
}

std::array<double, 2> Shot::color_range() const {
  if (coloring() == Coloring::Speed) return {frame.speed_scale / 3, frame.speed_scale * 2.5};
  if (coloring() == Coloring::Density) return {0.01, 30};
  const double widest = std::exp2(FrameBody::kMassOctaves / 2);
  const double spread = std::clamp(frame.mass_range[1] / frame.mass_scale, 1.5, widest);
  return {frame.mass_scale / spread, frame.mass_scale * spread};
}

double Shot::pixel_scale() const {
  return std::max(std::min(viewport.height / 1080.0, viewport.width / 1080.0), 0.7 * supersample);
}

}  // namespace orrery
