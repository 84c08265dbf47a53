#pragma once

#include <numbers>

#include "core/snapshot.hpp"
#include "core/stated_orbit.hpp"

namespace orrery {

inline constexpr double kDegree = std::numbers::pi / 180;

struct Motion {
  Vec3d position{};
  Vec3d velocity{};
};

// Turns by `argument` round z, then tips by `inclination` round x, then turns by `node` round z. Radians.
class Rotation {
 public:
  Rotation(double inclination, double node, double argument);

  Vec3d operator()(Vec3d v) const { return v.x * x_ + v.y * y_ + v.z * z_; }
  Motion operator()(const Motion& motion) const {
    return {(*this)(motion.position), (*this)(motion.velocity)};
  }

 private:
  Vec3d x_, y_, z_;
};

// A two-body orbit of any eccentricity, and a place on it. Angles are in radians.
struct Orbit {
  double pericentre = 0;
  double eccentricity = 0;
  double inclination = 0;
  double node = 0;      // longitude of the ascending node
  double argument = 0;  // of the pericentre
  double anomaly = 0;   // true anomaly

  // Negative for a hyperbola.
  double semi_major_axis() const { return pericentre / (1 - eccentricity); }
  double period(double gm) const;

  // Of one body relative to the other; `gm` is G times their total mass.
  Motion motion(double gm) const;
};

// The orbit that a relative motion osculates. Where there is no node or no pericentre, its angle is zero.
Orbit osculating_orbit(const Motion& motion, double gm);

// Solves Kepler's equation, for an ellipse.
double true_anomaly(double mean_anomaly, double eccentricity);

// Where a body is relative to its centre, `days` after the epoch of its elements. The units are physical.
Motion motion_on(const StatedOrbit& stated, double gm, double days, const Units& units);

// The epoch that most of the orbits have; of several such, the middle one.
double commonest_epoch(std::span<const StatedOrbit> orbits);

// Moves each body along its two-body orbit to `epoch`, about a mass that rests at the origin.
void place_on_orbits(Snapshot& bodies, std::span<const StatedOrbit> orbits, double central_mass,
                     double epoch);

}  // namespace orrery
