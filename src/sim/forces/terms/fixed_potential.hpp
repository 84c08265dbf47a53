#pragma once

#include <span>
#include <string_view>

#include "core/arithmetic.hpp"
#include "core/units.hpp"
#include "core/vec3.hpp"

namespace orrery {

// What a body at one place and velocity feels of a fixed potential.
struct FixedField {
  Vec3d acceleration{};
  Vec3d jerk{};
  double potential = 0;
  double rate2 = 0;  // the inverse square of the time in which the pull changes
};

// One analytic mass, centred on the origin. A disc lies in the xy plane.
struct PotentialTerm {
  enum class Shape { Point, Hernquist, Nfw, MiyamotoNagai };

  Shape shape = Shape::Point;
  double strength = 0;  // G times the mass
  double radius = 0;
  double height = 0;

  bool operator==(const PotentialTerm&) const = default;

  ORRERY_HD FixedField at(Vec3d x, Vec3d v) const {
    return shape == Shape::MiyamotoNagai ? disc_at(x, v) : sphere_at(x, v);
  }

  // The pull is -g x, with g = G M(r) / r^3, and so r dg/dr = 4 pi G density - 3 g.
  ORRERY_HD FixedField sphere_at(Vec3d x, Vec3d v) const {
    const double r = norm(x);
    if (r == 0) return {.potential = shape == Shape::Point ? 0 : -strength / radius};
    const double outer = r + radius;
    double enclosed = 1;
    double depth = 1 / outer;
    double density = 0;
    if (shape == Shape::Hernquist) {
      enclosed = square(r / outer);
      density = 2 * radius / (r * outer * outer * outer);
    } else if (shape == Shape::Nfw) {
      const double s = r / radius;
      const double logarithm = std::log1p(s);
      enclosed = s < 1e-4 ? s * s * (0.5 - s * (2.0 / 3 - 0.75 * s)) : logarithm - r / outer;
      depth = logarithm / r;
      density = 1 / (r * outer * outer);
    }
    const double g = strength * enclosed / (r * r * r);
    const double slope = strength * density - 3 * g;
    // A cusp's pull is finite, so an orbit may pass through its centre in a finite number of steps.
    const double reach = r + 1e-6 * radius;
    return {-g * x, -g * v - x * (slope * dot(x, v) / (r * r)), -strength * depth,
            g * r / reach + norm2(v) / square(reach)};
  }

  // Miyamoto and Nagai (1975): the potential is -G M / sqrt(R^2 + (radius + sqrt(z^2 + height^2))^2).
  ORRERY_HD FixedField disc_at(Vec3d x, Vec3d v) const {
    const double slab = std::sqrt(square(x.z) + square(height));
    const double stretch = 1 + radius / slab;
    const double distance2 = square(x.x) + square(x.y) + square(radius + slab);
    const double depth = strength / std::sqrt(distance2);
    const double g = depth / distance2;
    const Vec3d lever{x.x, x.y, x.z * stretch};
    const Vec3d lever_change{v.x, v.y, v.z * (1 + radius * square(height / slab) / slab)};
    return {-g * lever, -g * (lever_change - lever * (3 * dot(lever, v) / distance2)), -depth,
            g * stretch + norm2(v) / distance2 + square(v.z / slab)};
  }
};

// A sum of terms. It is a plain value, so that a kernel can take it.
struct FixedPotential {
  static constexpr int kMostTerms = 8;

  PotentialTerm term[kMostTerms];
  int count = 0;

  bool operator==(const FixedPotential&) const = default;

  ORRERY_HD bool empty() const { return count == 0; }
  std::span<const PotentialTerm> terms() const { return {term, static_cast<size_t>(count)}; }
  bool is_spherical() const;

  ORRERY_HD FixedField at(Vec3d position, Vec3d velocity = {}) const {
    FixedField total;
    for (int k = 0; k < count; ++k) {
      const FixedField field = term[k].at(position, velocity);
      total.acceleration += field.acceleration;
      total.jerk += field.jerk;
      total.potential += field.potential;
      if (field.rate2 > total.rate2) total.rate2 = field.rate2;
    }
    return total;
  }
};

// Reads "none", or a sum such as "milky-way + point(mass=4e6 Msun)". Throws a UsageError.
FixedPotential parse_potential(std::string_view text, const Units& units);

}  // namespace orrery
