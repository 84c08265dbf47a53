#include "render/camera.hpp"

#include <algorithm>
#include <glm/gtc/matrix_transform.hpp>

namespace orrery {

Camera Camera::from(const ViewSettings& view, const Frame& frame) {
  double reach = (frame.markers.size() == frame.count ? 2.2 : 2.8) * frame.visible_radius;
  if (frame.markers.size() == frame.count) {
    for (const FrameMarker& marker : frame.markers)
      reach = std::max(reach, 1.2 * norm(marker.position - frame.center));
  }
  return {.target = {view.camera_x.value_or(frame.center.x), view.camera_y.value_or(frame.center.y),
                     view.camera_z.value_or(frame.center.z)},
          .distance = view.camera_distance.value_or(reach / std::tan(glm::radians(view.field_of_view) / 2)),
          .azimuth = view.camera_azimuth,
          .elevation = view.camera_elevation,
          .field_of_view = view.field_of_view};
}

void Camera::store(ViewSettings& view) const {
  view.camera_x = target.x;
  view.camera_y = target.y;
  view.camera_z = target.z;
  view.camera_distance = distance;
  view.camera_azimuth = azimuth;
  view.camera_elevation = elevation;
  view.field_of_view = field_of_view;
}

void Camera::orbit(double round, double up) {
  azimuth = std::remainder(azimuth + round, 360);
  elevation = std::clamp(elevation + up, -90.0, 90.0);
}

void Camera::look(double round, double up) {
  const Vec3d before = eye();
  orbit(round, up);
  target += before - eye();
}

void Camera::pan(double right, double down, Viewport viewport) {
  const double focal = focal_length(viewport);
  fly(-right / focal, down / focal, 0);
}

void Camera::zoom(double factor) { distance = std::clamp(distance * factor, 1e-100, 1e100); }

void Camera::fly(double right, double up, double forward) {
  const auto [x, y, z] = axes();
  target += distance * (right * x + up * y + forward * z);
}

void Camera::track(const Frame& frame) {
  if (frame.follow != "none") target = frame.origin;
}

std::array<Vec3d, 3> Camera::axes() const {
  // At zero azimuth and elevation, the camera looks along y with x to its right.
  const glm::dmat4 turned = glm::rotate(glm::dmat4(1), glm::radians(azimuth), {0, 0, 1});
  const glm::dmat4 tilted = glm::rotate(turned, glm::radians(-elevation), {1, 0, 0});
  const auto column = [&](int k) { return Vec3d{tilted[k].x, tilted[k].y, tilted[k].z}; };
  return {column(0), column(2), column(1)};
}

Vec3d Camera::eye() const { return target - distance * axes()[2]; }

double Camera::focal_length(Viewport viewport) const {
  return std::max(viewport.height, 1) / (2 * std::tan(glm::radians(field_of_view) / 2));
}

std::optional<ScreenPoint> Camera::project(Vec3d point, Viewport viewport) const {
  const auto [right, up, forward] = axes();
  const Vec3d offset = point - target;
  const double depth = distance + dot(offset, forward);
  if (!(depth > 1e-4 * distance)) return std::nullopt;
  const double scale = focal_length(viewport) / depth;
  return ScreenPoint{viewport.width / 2.0 + scale * dot(offset, right),
                     viewport.height / 2.0 - scale * dot(offset, up), depth};
}

Vec3d Camera::unproject(double x, double y, double depth, Viewport viewport) const {
  const auto [right, up, forward] = axes();
  const double scale = depth / focal_length(viewport);
  return target + (depth - distance) * forward +
         scale * ((x - viewport.width / 2.0) * right + (viewport.height / 2.0 - y) * up);
}

}  // namespace orrery
