#pragma once

// The table of terms, and their sum as integrators and diagnostics use it, on either device.

#include <utility>
#include <variant>

#include "sim/forces/terms/bar.hpp"
#include "sim/forces/terms/chandrasekhar.hpp"
#include "sim/forces/terms/drag.hpp"
#include "sim/forces/terms/logarithmic.hpp"
#include "sim/forces/terms/miyamoto_nagai.hpp"
#include "sim/forces/terms/spheres.hpp"

namespace orrery::terms {

using Shape = std::variant<  //
    Point,                   //
    Plummer,                 //
    Hernquist,               //
    Nfw,                     //
    Logarithmic,             //
    MiyamotoNagai,           //
    Bar,                     //
    Drag,                    //
    Chandrasekhar>;

// std::visit may throw, which a kernel cannot.
template <size_t kIndex = 0, class Use>
ORRERY_HD auto with_shape(const Shape& shape, const Use& use) {
  if constexpr (kIndex + 1 < std::variant_size_v<Shape>) {
    if (shape.index() != kIndex) return with_shape<kIndex + 1>(shape, use);
  }
  return use(*std::get_if<kIndex>(&shape));
}

// What terms do to one body, in the frame of the simulation.
template <class Real>
struct Effect : Force<Real> {
  Real power = 0;   // the rate at which its energy changes, for a unit mass
  Real virial = 0;  // offset from the term's centre, dotted with the acceleration
};

// A term's own frame at one time.
template <class Real>
struct MovingFrame {
  Vec3<Real> offset;    // of the body from the centre
  Vec3<Real> velocity;  // of the frame, where the body is
  Real cosine = 1;
  Real sine = 0;

  ORRERY_HD MovingFrame(const Placement& place, Vec3<Real> position, Real time)
      : offset(position - (place.center.as<Real>() + place.velocity.as<Real>() * time)),
        velocity(place.velocity.as<Real>() + Vec3<Real>{-offset.y, offset.x, 0} * place.pattern_speed) {
    if (place.angle == 0 && place.pattern_speed == 0) return;
    const Real phase = place.angle * (std::numbers::pi / 180) + place.pattern_speed * time;
    cosine = cos(phase);
    sine = sin(phase);
  }

  ORRERY_HD Vec3<Real> into(Vec3<Real> a) const {
    return {cosine * a.x + sine * a.y, cosine * a.y - sine * a.x, a.z};
  }
  ORRERY_HD Vec3<Real> out_of(Vec3<Real> a) const {
    return {cosine * a.x - sine * a.y, cosine * a.y + sine * a.x, a.z};
  }

  ORRERY_HD Probe<Real> view(const Probe<Real>& body) const {
    return {into(offset), into(body.velocity - velocity), body.mass, body.gravitational_constant};
  }
};

struct Term {
  Placement placement;
  bool is_potential = true;
  Shape shape;

  // Whether a later term in this place, such as friction, acts in this one.
  bool is_host_at(const Placement& place) const {
    return is_potential && placement.center == place.center && placement.velocity == place.velocity;
  }

  template <class Real>
  ORRERY_HD Effect<Real> effect(const Probe<Real>& body, Real time) const {
    const MovingFrame<Real> frame(placement, body.position, time);
    const Probe<Real> seen = frame.view(body);
    Effect<Real> found{with_shape(shape, [&](const auto& own) { return own.force(seen); })};
    found.acceleration = frame.out_of(found.acceleration);
    // A potential's energy is counted with the body's, so only its own motion does work.
    found.power = dot(found.acceleration, is_potential ? frame.velocity : body.velocity);
    found.virial = dot(found.acceleration, frame.offset);
    return found;
  }

  ORRERY_HD double rate2(const Probe<double>& body, double time) const {
    const Probe<double> seen = MovingFrame<double>(placement, body.position, time).view(body);
    return with_shape(shape, [&](const auto& own) { return own.rate2(seen); });
  }
};

enum class Which { Potentials, Dissipative, All };

// A list of terms in the memory of one device. It is a plain value, so that a kernel can take it.
struct TermSum {
  const Term* terms = nullptr;
  int count = 0;
  double gravitational_constant = 1;
  bool has_potentials = false;
  bool has_dissipation = false;
  double plain_decay = 0;  // if the only dissipation is a uniform drag at rest, its rate

  ORRERY_HD bool empty() const { return count == 0; }

  template <class Real>
  ORRERY_HD ORRERY_NOT_INLINED Effect<Real> effect(Which which, Vec3<Real> position, Vec3<Real> velocity,
                                                   double mass, Real time) const {
    Effect<Real> sum;
    for (const Term* term = terms; term != terms + count; ++term) {
      if (which != Which::All && term->is_potential != (which == Which::Potentials)) continue;
      const Effect<Real> part = term->effect<Real>({position, velocity, mass, gravitational_constant}, time);
      sum = {{sum.acceleration + part.acceleration, sum.potential + part.potential, sum.drag + part.drag},
             sum.power + part.power,
             sum.virial + part.virial};
    }
    return sum;
  }

  ORRERY_HD Effect<double> potentials(Vec3d position, double time) const {
    return effect(Which::Potentials, position, Vec3d{}, 0, time);
  }

  // With the rates of change along a path: the jerk, and that of the power.
  ORRERY_HD Effect<Dual> along_path(Vec3d position, Vec3d velocity, Vec3d acceleration, double mass,
                                    double time) const {
    return effect(Which::All, with_rate(position, velocity), with_rate(velocity, acceleration), mass,
                  Dual(time, 1));
  }

  // Of the term that changes fastest.
  ORRERY_HD ORRERY_NOT_INLINED double rate2(Vec3d position, Vec3d velocity, double mass, double time) const {
    double fastest = 0;
    for (const Term* term = terms; term != terms + count; ++term)
      fastest = std::fmax(fastest, term->rate2({position, velocity, mass, gravitational_constant}, time));
    return fastest;
  }

  // The velocity after the dissipative terms alone have acted for a time h, with the body held in place: half
  // of a splitting method's step. The exponential midpoint rule is of second order, and stable at any h.
  ORRERY_HD Vec3d dissipate(Vec3d position, Vec3d velocity, double mass, double time, double h) const {
    if (!has_dissipation) return velocity;
    if (plain_decay > 0) return velocity * std::exp(-plain_decay * h);
    const auto relax = [&](Vec3d guess, double span) {
      const Effect<double> felt = effect(Which::Dissipative, position, guess, mass, time);
      const double lost = -std::expm1(-felt.drag * span);
      return velocity * (1 - lost) +
             (felt.acceleration + felt.drag * guess) * (lost > 0 ? lost / felt.drag : span);
    };
    return relax(relax(velocity, h / 2), h);
  }
};

}  // namespace orrery::terms
