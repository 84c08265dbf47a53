#pragma once

#include "sim/forces/terms/term.hpp"

namespace orrery::terms {

// The potential is (speed^2 / 2) ln(radius^2 + x^2 + (y / qy)^2 + (z / qz)^2). With no radius and no
// flattening it is the singular isothermal sphere.
struct Logarithmic {
  static constexpr TermInfo kInfo{
      .name = "logarithmic", .description = "A halo with a flat rotation curve", .vanishes_far_away = false};
  double speed = kRequired;
  double radius = 0;
  double qy = 1;
  double qz = 1;

  std::vector<Parameter> parameters() {
    return {positive("speed", speed, Dimension::Velocity), not_negative("radius", radius, Dimension::Length),
            positive("qy", qy), positive("qz", qz)};
  }
  Symmetry symmetry() const {
    return qy != 1 ? Symmetry::None : qz != 1 ? Symmetry::Axial : Symmetry::Spherical;
  }

  template <class Real>
  ORRERY_HD Force<Real> force(const Probe<Real>& body) const {
    const Vec3<Real> slope{body.position.x, body.position.y / square(qy), body.position.z / square(qz)};
    const Real distance2 = square(radius) + dot(slope, body.position);
    if (distance2 == 0) return {};
    return {slope * (-square(speed) / distance2), square(speed) / 2 * log(distance2)};
  }

  ORRERY_HD double rate2(const Probe<double>& body) const {
    const auto stretched2 = [&](Vec3d a) { return square(a.x) + square(a.y / qy) + square(a.z / qz); };
    const double distance2 = square(radius) + stretched2(body.position);
    if (distance2 == 0) return 0;
    return (square(speed / std::fmin(1.0, std::fmin(qy, qz))) + stretched2(body.velocity)) / distance2;
  }
};

}  // namespace orrery::terms
