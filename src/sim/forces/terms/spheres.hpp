#pragma once

// Spherical potentials.

#include "sim/forces/terms/term.hpp"

namespace orrery::terms {

struct Point {
  static constexpr TermInfo kInfo{"point", "A point mass"};
  double mass = kRequired;

  std::vector<Parameter> parameters() { return {positive("mass", mass, Dimension::Mass)}; }
  Symmetry symmetry() const { return Symmetry::Spherical; }

  template <class Real>
  ORRERY_HD Force<Real> force(const Probe<Real>& body) const {
    const Real r2 = norm2(body.position);
    if (r2 == 0) return {};
    const Real potential = -body.gravitational_constant * mass / sqrt(r2);
    return {body.position * (potential / r2), potential};
  }

  ORRERY_HD double rate2(const Probe<double>& body) const {
    return rate2_over(norm(body.position), *this, body);
  }
};

struct SphereWithRadius {
  double mass = kRequired;
  double radius = kRequired;

  std::vector<Parameter> parameters() {
    return {positive("mass", mass, Dimension::Mass), positive("radius", radius, Dimension::Length)};
  }
  Symmetry symmetry() const { return Symmetry::Spherical; }
};

struct Plummer : SphereWithRadius {
  static constexpr TermInfo kInfo{"plummer", "Plummer's sphere, with a core"};

  template <class Real>
  ORRERY_HD Force<Real> force(const Probe<Real>& body) const {
    const Real distance2 = norm2(body.position) + square(radius);
    const Real potential = -body.gravitational_constant * mass / sqrt(distance2);
    return {body.position * (potential / distance2), potential};
  }

  ORRERY_HD double rate2(const Probe<double>& body) const {
    return (norm2(body.velocity) - force(body).potential) / (norm2(body.position) + square(radius));
  }
};

struct Hernquist : SphereWithRadius {
  static constexpr TermInfo kInfo{"hernquist", "Hernquist's sphere, for a bulge"};

  template <class Real>
  ORRERY_HD Force<Real> force(const Probe<Real>& body) const {
    const double gm = body.gravitational_constant * mass;
    if (norm2(body.position) == 0) return {.potential = -gm / radius};
    const Real r = sqrt(norm2(body.position));
    const Real potential = -gm / (r + radius);
    return {body.position * (potential / (r * (r + radius))), potential};
  }

  ORRERY_HD double rate2(const Probe<double>& body) const {
    return rate2_over(distance_from_cusp(body.position, radius), *this, body);
  }
};

// The mass is 4 pi times the scale density times the cube of the radius.
struct Nfw : SphereWithRadius {
  static constexpr TermInfo kInfo{"nfw", "Navarro, Frenk and White's dark halo"};

  template <class Real>
  ORRERY_HD Force<Real> force(const Probe<Real>& body) const {
    const double gm = body.gravitational_constant * mass;
    if (norm2(body.position) == 0) return {.potential = -gm / radius};
    const Real r = sqrt(norm2(body.position));
    const Real s = r / radius;
    const Real logarithm = log1p(s);
    // Near the centre the two parts of the enclosed mass cancel, so it comes from their series.
    const Real enclosed = s < 1e-4 ? s * s * (0.5 - s * (2.0 / 3 - 0.75 * s)) : logarithm - r / (r + radius);
    return {body.position * (-gm * enclosed / (r * r * r)), -gm * logarithm / r};
  }

  ORRERY_HD double rate2(const Probe<double>& body) const {
    return rate2_over(distance_from_cusp(body.position, radius), *this, body);
  }
};

}  // namespace orrery::terms
