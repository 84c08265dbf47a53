#include "render/markers.hpp"

#include <algorithm>
#include <numbers>

#include "core/arithmetic.hpp"
#include "render/orbit_trail.hpp"

namespace orrery {
namespace {

constexpr double kTrailTurn = 1.6 * std::numbers::pi;
constexpr double kTurnPerPoint = 0.04;
constexpr size_t kMostTrailPoints = 600;

struct Disc {
  const FrameMarker* marker;
  glm::vec2 center;
  double depth;
  float radius;
};

double angle_between(Vec3d a, Vec3d b) { return std::atan2(norm(cross(a, b)), dot(a, b)); }

glm::vec3 color_of(const FrameMarker& marker) {
  static const std::map<std::string_view, glm::vec3> kKnown{
      {"Sun", {1, 0.85, 0.55}},      {"Mercury", {0.72, 0.68, 0.64}}, {"Venus", {0.96, 0.87, 0.66}},
      {"Earth", {0.36, 0.62, 1}},    {"Mars", {0.94, 0.5, 0.32}},     {"Jupiter", {0.92, 0.76, 0.58}},
      {"Saturn", {0.94, 0.86, 0.6}}, {"Uranus", {0.6, 0.9, 0.93}},    {"Neptune", {0.36, 0.5, 1}}};
  static const std::array<glm::vec3, 6> kOthers{{{1, 0.72, 0.38},
                                                 {0.45, 0.68, 1},
                                                 {1, 0.48, 0.52},
                                                 {0.55, 0.92, 0.75},
                                                 {0.8, 0.62, 1},
                                                 {1, 0.92, 0.62}}};
  const auto known = kKnown.find(marker.name);
  return known != kKnown.end() ? known->second : kOthers[marker.index % kOthers.size()];
}

// Farthest first. A body too small to see gets a few pixels, more for more mass.
std::vector<Disc> discs_of(const Shot& shot) {
  double heaviest = std::numeric_limits<double>::min();
  for (const FrameMarker& marker : shot.frame.markers) heaviest = std::max(heaviest, marker.mass);
  std::vector<Disc> discs;
  for (const FrameMarker& marker : shot.frame.markers) {
    const auto point = shot.camera.project(marker.position, shot.viewport);
    if (!point || point->depth < marker.radius || std::hypot(point->x, point->y) > 1e6) continue;
    const double least =
        (2.6 + 6.4 * std::pow(marker.mass / heaviest, 1.0 / 7)) * shot.pixel_scale() * shot.view.point_size;
    const double real = marker.radius * shot.camera.focal_length(shot.viewport) / point->depth;
    discs.push_back({&marker, {point->x, point->y}, point->depth, static_cast<float>(std::max(least, real))});
  }
  std::ranges::sort(discs, std::greater(), &Disc::depth);
  return discs;
}

// Towards the star that shines on it most, in the overlay's axes with z out of the screen.
glm::vec3 light_on(const Shot& shot, const FrameMarker& lit) {
  const auto [right, up, forward] = shot.camera.axes();
  Vec3d towards = up - right - forward;
  double brightest = 0;
  for (const FrameMarker& star : shot.frame.markers) {
    const double flux = star.mass / norm2(star.position - lit.position);
    if (star.kind != Kind::Star || !(flux > brightest) || std::isinf(flux)) continue;
    brightest = flux;
    towards = star.position - lit.position;
  }
  towards = towards / norm(towards);
  return {dot(towards, right), -dot(towards, up), -dot(towards, forward)};
}

void draw_body(const Shot& shot, const Disc& disc, Overlay& overlay) {
  using Shape = Overlay::Shape;
  const FrameMarker& marker = *disc.marker;
  const glm::vec4 color(color_of(marker), 1);
  if (marker.kind == Kind::BlackHole)
    return overlay.box(Shape::Hole, disc.center, glm::vec2(2 * disc.radius), color);
  if (marker.kind == Kind::Planet || marker.kind == Kind::Asteroid) {
    return overlay.box(Shape::Sphere, disc.center, glm::vec2(disc.radius + 1), color, light_on(shot, marker));
  }
  overlay.box(Shape::Glow, disc.center, glm::vec2(8 * disc.radius), color);
}

// The heaviest choose first, and a name that would cover another is left out.
void draw_labels(std::vector<Disc> discs, Overlay& overlay) {
  std::ranges::stable_sort(discs, std::greater(), [](const Disc& disc) { return disc.marker->mass; });
  const float height = overlay.text_height();
  std::vector<std::pair<glm::vec2, float>> taken;
  for (const Disc& disc : discs) {
    if (disc.marker->name.empty()) continue;
    const glm::vec2 start = disc.center + (0.72F * disc.radius + 0.25F * height) * glm::vec2(1, -1);
    const float width = overlay.text_width(disc.marker->name);
    const auto overlaps = [&](const auto& other) {
      return std::abs(other.first.y - start.y) < 0.8F * height && start.x < other.first.x + other.second &&
             other.first.x < start.x + width;
    };
    if (std::ranges::any_of(taken, overlaps)) continue;
    taken.emplace_back(start, width);
    overlay.text(start, 0, disc.marker->name, {glm::mix(color_of(*disc.marker), glm::vec3(1), 0.5F), 0.9F});
  }
}

}  // namespace

// Between two frames the path is taken as the cubic with the right velocity at both ends.
void Markers::Trail::extend(const FrameMarker& marker, double elapsed) {
  const Vec3d chord = marker.position - position;
  const Vec3d leaving = velocity * elapsed;
  const Vec3d arriving = marker.velocity * elapsed;
  // Frames too far apart to show the way that the body took would give a scribble.
  if (points.empty() || norm(leaving + arriving - 2.0 * chord) > norm(chord)) {
    points = {{marker.position, 0}};
  } else {
    const double turn = angle_between(leaving, arriving);
    const int pieces = 1 + static_cast<int>(turn / kTurnPerPoint);
    const double turned = points.back().turned;
    // The newest point moves along with the body until the path has bent enough to need another.
    if (points.size() > 1 && turned - points[points.size() - 2].turned < kTurnPerPoint / 2) points.pop_back();
    for (int k = 1; k <= pieces; ++k) {
      const double s = static_cast<double>(k) / pieces;
      const Vec3d bow = s * (1 - s) * ((1 - s) * (leaving - chord) - s * (arriving - chord));
      points.push_back({position + s * chord + bow, turned + s * turn});
    }
    while (points.size() > kMostTrailPoints || points.back().turned - points.front().turned > kTrailTurn)
      points.pop_front();
  }
  position = marker.position;
  velocity = marker.velocity;
}

void Markers::observe(const Frame& frame) {
  const double elapsed = frame.time - std::exchange(time_, frame.time);
  if (std::exchange(count_, frame.count) != frame.count || elapsed < 0) forget();
  for (const FrameMarker& marker : frame.markers) {
    Trail& trail = trails_[marker.index];
    if (elapsed > 0 || trail.points.empty() || trail.position != marker.position)
      trail.extend(marker, elapsed);
  }
}

void Markers::draw_trail(const Shot& shot, const FrameMarker& marker, Overlay& overlay) const {
  std::vector<PathPoint> path = orbit_behind(shot.frame, marker);
  const auto trail = trails_.find(marker.index);
  if (path.empty() && trail != trails_.end()) {
    const std::deque<TrailPoint>& points = trail->second.points;
    for (const TrailPoint& point : points) {
      path.push_back({point.position, square(1 - (points.back().turned - point.turned) / kTrailTurn)});
    }
  }
  const double limit = 20.0 * std::max(shot.viewport.width, shot.viewport.height);
  // Seen from close to its planet, a trail is only a stray line across the picture.
  const double near_by = marker.radius / norm(marker.position - shot.camera.eye());
  const double opacity = 0.75 * (1 - glm::smoothstep(0.004, 0.03, near_by));
  std::optional<glm::vec2> last;
  for (const PathPoint& point : path) {
    const auto seen = shot.camera.project(point.position, shot.viewport);
    const auto here = seen && std::hypot(seen->x, seen->y) < limit
                          ? std::optional(glm::vec2(seen->x, seen->y))
                          : std::nullopt;
    if (last && here) {
      overlay.stroke(*last, *here, static_cast<float>(2 * shot.pixel_scale()),
                     {color_of(marker), opacity * point.strength});
    }
    last = here;
  }
}

void Markers::draw(const Shot& shot, Overlay& overlay) const {
  if (shot.view.trails) {
    for (const FrameMarker& marker : shot.frame.markers) draw_trail(shot, marker, overlay);
  }
  const std::vector<Disc> discs = discs_of(shot);
  for (const Disc& disc : discs) draw_body(shot, disc, overlay);
  if (shot.view.labels) draw_labels(discs, overlay);
}

}  // namespace orrery
