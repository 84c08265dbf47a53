#pragma once

#include "sim/forces/terms/term.hpp"

namespace orrery::terms {

// Miyamoto and Nagai (1975): the potential is -G M / sqrt(R^2 + (radius + sqrt(z^2 + height^2))^2).
struct MiyamotoNagai {
  static constexpr TermInfo kInfo{"miyamoto-nagai", "A thick disc in the x-y plane"};
  double mass = kRequired;
  double radius = kRequired;
  double height = kRequired;

  std::vector<Parameter> parameters() {
    return {positive("mass", mass, Dimension::Mass), positive("radius", radius, Dimension::Length),
            positive("height", height, Dimension::Length)};
  }
  Symmetry symmetry() const { return Symmetry::Axial; }

  template <class Real>
  ORRERY_HD Force<Real> force(const Probe<Real>& body) const {
    const auto [x, y, z] = body.position;
    const Real slab = sqrt(z * z + square(height));
    const Real distance2 = x * x + y * y + square(radius + slab);
    const Real potential = -body.gravitational_constant * mass / sqrt(distance2);
    return {Vec3<Real>{x, y, z * (1 + radius / slab)} * (potential / distance2), potential};
  }

  // The vertical oscillation is the fastest, and a crossing of the plane the most sudden.
  ORRERY_HD double rate2(const Probe<double>& body) const {
    const auto [x, y, z] = body.position;
    const double slab = std::sqrt(z * z + square(height));
    const double distance2 = x * x + y * y + square(radius + slab);
    return (norm2(body.velocity) - force(body).potential * (1 + radius / slab)) / distance2 +
           square(body.velocity.z / slab);
  }
};

}  // namespace orrery::terms
