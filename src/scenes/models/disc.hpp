#pragma once

// An exponential disc with a sech² profile in height, in equilibrium with its own softened gravity and that
// of the spheres round it. Velocities are Gaussian, with the moments that the Jeans equations ask for at each
// radius and height (Hernquist 1993). G and the disc's scale length are 1.

#include "scenes/models/isotropic_sphere.hpp"

namespace orrery {

struct DiscShape {
  double mass = 0;
  double height = 0;    // z0 of sech²(z / z0)
  double toomre_q = 0;  // at kReferenceRadius, near which it is least
  int arms = 0;
  double arm_strength = 0;  // contrast in surface density
  double arm_pitch = 0;     // radians

  static constexpr double kEdge = 8;
  static constexpr double kReferenceRadius = 2.5;

  // Inside a sphere of this radius.
  double enclosed_mass(double radius) const;
};

class Disc {
 public:
  // `pull` is the inward acceleration due to the spheres, at a radius.
  Disc(const DiscShape& shape, const RadialProfile& pull, double softening);

  Motion draw(Random& random) const;

 private:
  struct Moments {
    double rotation, radial_spread, azimuthal_spread, vertical_spread;
    double angular_speed, epicycle_frequency;
  };

  Moments moments_at(double radius, double height) const;

  DiscShape shape_;
  std::vector<Moments> moments_;  // by radius, then height
};

}  // namespace orrery
