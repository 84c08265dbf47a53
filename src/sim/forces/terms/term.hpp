#pragma once

// A term is a force beside the bodies' gravity on each other. To add one, write a struct like those in
// spheres.hpp and name it in term_table.hpp:
//
//   kInfo              its name in the `potential` setting, and what kind of force it is
//   parameters()       its keys. One that starts as kRequired must be given
//   symmetry()         tells the energy books what it conserves
//   force(probe)       in its own frame, for any type of number. Its jerk and its work follow from that
//   rate2(probe)       the inverse square of the time in which that force changes, which limits the step
//   prepare(context)   optional: work on the host, once the keys are read
//
// Every term also takes the keys of a Placement.

#include <limits>
#include <string_view>
#include <vector>

#include "core/arithmetic.hpp"
#include "core/parameter.hpp"
#include "sim/forces/terms/dual.hpp"

namespace orrery::terms {

// So that one unqualified call serves both double and Dual.
using std::cos, std::erf, std::exp, std::log, std::log1p, std::sin, std::sqrt;

struct TermInfo {
  std::string_view name;
  std::string_view description;
  bool is_potential = true;       // otherwise it may depend on a body's velocity and mass
  bool vanishes_far_away = true;  // otherwise the zero of its potential is arbitrary
};

// Uniform is the same everywhere, and Axial is about z.
enum class Symmetry { Uniform, Spherical, Axial, None };

// One body, as a term sees it.
template <class Real>
struct Probe {
  Vec3<Real> position;
  Vec3<Real> velocity;
  double mass;
  double gravitational_constant;
};

template <class Real>
struct Force {
  Vec3<Real> acceleration{};
  Real potential = 0;
  Real drag = 0;  // if part of the acceleration is -drag times the velocity. That part is integrated exactly
};

inline constexpr double kRequired = std::numeric_limits<double>::quiet_NaN();

inline Parameter positive(std::string_view name, double& field, Dimension dimension = Dimension::None) {
  return {.name = name, .field = &field, .dimension = dimension, .min = kAboveZero};
}

inline Parameter not_negative(std::string_view name, double& field, Dimension dimension = Dimension::None) {
  return {.name = name, .field = &field, .dimension = dimension, .min = 0};
}

// The rate2 of a term whose force changes over `length`, by falling or by passing.
template <class Shape>
ORRERY_HD double rate2_over(double length, const Shape& shape, const Probe<double>& body) {
  if (length == 0) return 0;
  return norm(shape.force(body).acceleration) / length + norm2(body.velocity) / square(length);
}

// A cusp's acceleration is finite, so an orbit may pass through its centre in a finite number of steps.
ORRERY_HD inline double distance_from_cusp(Vec3d position, double radius) {
  return norm(position) + 1e-6 * radius;
}

// Where a term is at time 0, and how it moves: in a straight line, while it turns about its own z axis.
struct Placement {
  Vec3d center{};
  Vec3d velocity{};
  double angle = 0;  // in degrees
  double pattern_speed = 0;

  std::vector<Parameter> parameters() {
    using enum Dimension;
    const auto key = [](std::string_view name, double& field, Dimension dimension) {
      return Parameter{.name = name, .field = &field, .dimension = dimension};
    };
    return {key("x", center.x, Length),      key("y", center.y, Length),
            key("z", center.z, Length),      key("vx", velocity.x, Velocity),
            key("vy", velocity.y, Velocity), key("vz", velocity.z, Velocity),
            key("angle", angle, None),       key("pattern_speed", pattern_speed, Rate)};
  }

  bool moves() const { return velocity != Vec3d{} || pattern_speed != 0; }
};

}  // namespace orrery::terms
