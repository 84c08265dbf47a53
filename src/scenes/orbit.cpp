#include "scenes/orbit.hpp"

#include "core/arithmetic.hpp"

namespace orrery {

Rotation::Rotation(double inclination, double node, double argument) {
  const Vec3d to_node{std::cos(node), std::sin(node), 0};
  z_ = {std::sin(inclination) * to_node.y, -std::sin(inclination) * to_node.x, std::cos(inclination)};
  x_ = std::cos(argument) * to_node + std::sin(argument) * cross(z_, to_node);
  y_ = cross(z_, x_);
}

double Orbit::period(double gm) const {
  return 2 * std::numbers::pi * std::sqrt(std::pow(semi_major_axis(), 3) / gm);
}

Motion Orbit::motion(double gm) const {
  const double semi_latus_rectum = pericentre * (1 + eccentricity);
  const Vec3d outward{std::cos(anomaly), std::sin(anomaly), 0};
  const Motion in_plane{semi_latus_rectum / (1 + eccentricity * outward.x) * outward,
                        std::sqrt(gm / semi_latus_rectum) * Vec3d{-outward.y, eccentricity + outward.x, 0}};
  return Rotation(inclination, node, argument)(in_plane);
}

Orbit osculating_orbit(const Motion& motion, double gm) {
  const Vec3d spin = cross(motion.position, motion.velocity);
  const Vec3d to_pericentre = cross(motion.velocity, spin) / gm - motion.position / norm(motion.position);
  Orbit orbit;
  orbit.eccentricity = norm(to_pericentre);
  orbit.pericentre = norm2(spin) / gm / (1 + orbit.eccentricity);
  orbit.inclination = std::atan2(std::hypot(spin.x, spin.y), spin.z);
  if (spin.x != 0 || spin.y != 0) orbit.node = std::atan2(spin.x, -spin.y);
  const Rotation plane(orbit.inclination, orbit.node, 0);
  const auto angle_from_node = [&](Vec3d v) {
    return std::atan2(dot(v, plane(Vec3d{0, 1, 0})), dot(v, plane(Vec3d{1, 0, 0})));
  };
  orbit.argument = angle_from_node(to_pericentre);
  orbit.anomaly = std::remainder(angle_from_node(motion.position) - orbit.argument, 2 * std::numbers::pi);
  return orbit;
}

double true_anomaly(double mean_anomaly, double eccentricity) {
  const double mean = std::remainder(mean_anomaly, 2 * std::numbers::pi);
  // Newton's method from Danby's start, which converges for every ellipse.
  double eccentric = mean + std::copysign(0.85 * eccentricity, mean);
  for (int turn = 0; turn < 50; ++turn) {
    const double step =
        (eccentric - eccentricity * std::sin(eccentric) - mean) / (1 - eccentricity * std::cos(eccentric));
    eccentric -= step;
    if (std::abs(step) < 1e-9) break;
  }
  return std::atan2(std::sqrt(1 - square(eccentricity)) * std::sin(eccentric),
                    std::cos(eccentric) - eccentricity);
}

}  // namespace orrery
