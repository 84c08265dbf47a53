#include "render/orbit_trail.hpp"

#include <numbers>

#include "core/arithmetic.hpp"

namespace orrery {
namespace {

// The heavier body with the strongest tide: for the Moon, the Earth and not the Sun.
const FrameMarker* primary_of(const Frame& frame, const FrameMarker& marker) {
  const FrameMarker* primary = nullptr;
  double strongest = 0;
  for (const FrameMarker& other : frame.markers) {
    const double distance = norm(other.position - marker.position);
    const double tide = other.mass / distance / square(distance);
    if (other.mass <= marker.mass || distance == 0 || tide <= strongest) continue;
    strongest = tide;
    primary = &other;
  }
  return primary;
}

}  // namespace

std::vector<PathPoint> orbit_behind(const Frame& frame, const FrameMarker& marker) {
  constexpr int kPieces = 300;
  if (marker.kind != Kind::Planet && marker.kind != Kind::Asteroid) return {};
  const FrameMarker* primary = primary_of(frame, marker);
  if (primary == nullptr) return {};
  const double mu = frame.units.gravitational_constant() * (primary->mass + marker.mass);
  const Vec3d r = marker.position - primary->position;
  const Vec3d v = marker.velocity - primary->velocity;
  const double axis = 1 / (2 / norm(r) - norm2(v) / mu);
  if (!(axis > 0 && std::isfinite(axis))) return {};

  // Gauss's f and g, by the change in eccentric anomaly. Points crowd near the body, for close views.
  std::vector<PathPoint> points;
  for (int k = 0; k <= kPieces; ++k) {
    const double turn = square(static_cast<double>(k) / kPieces);
    const double angle = -2 * std::numbers::pi * turn;
    const double versine = 1 - std::cos(angle);
    const double g = axis * dot(r, v) / mu * versine + norm(r) * std::sqrt(axis / mu) * std::sin(angle);
    points.push_back(
        {marker.position - r * (axis / norm(r) * versine) + v * g, 0.1 + 0.9 * square(1 - turn)});
  }
  return points;
}

}  // namespace orrery
