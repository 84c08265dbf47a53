#pragma once

#include "sim/bodies.hpp"
#include "sim/diagnostics.hpp"

namespace orrery {

// `potential` holds each body's own, from the solver.
template <class Exec>
Diagnostics measure(Exec& exec, const Bodies<Exec>& bodies, const double* potential) {
  const double* mass = bodies.mass.data();
  const Vec3d* position = bodies.position.data();
  const Vec3d* velocity = bodies.velocity.data();
  const auto term = [=] ORRERY_HD(size_t i) {
    const double m = mass[i];
    const Vec3d momentum = m * velocity[i];
    return Diagnostics{0,
                       m,
                       dot(momentum, velocity[i]) / 2,
                       m * potential[i] / 2,
                       m * position[i],
                       momentum,
                       cross(position[i], momentum)};
  };
  const auto add = [] ORRERY_HD(const Diagnostics& a, const Diagnostics& b) {
    return Diagnostics{0,
                       a.mass + b.mass,
                       a.kinetic_energy + b.kinetic_energy,
                       a.potential_energy + b.potential_energy,
                       a.center_of_mass + b.center_of_mass,
                       a.momentum + b.momentum,
                       a.angular_momentum + b.angular_momentum};
  };
  Diagnostics totals = exec.reduce(bodies.size(), Diagnostics{}, term, add);
  if (totals.mass > 0) totals.center_of_mass = totals.center_of_mass / totals.mass;
  return totals;
}

}  // namespace orrery
