#pragma once

#include "sim/diagnostics/diagnostics.hpp"
#include "sim/diagnostics/mass_radii.hpp"
#include "sim/forces/force_error.hpp"
#include "sim/forces/terms/term_table.hpp"
#include "sim/state/particles.hpp"

namespace orrery {

struct Totals {
  double weight = 0;
  double kinetic_energy = 0;
  double mutual_energy = 0;
  double external_energy = 0;
  double external_virial = 0;
  Vec3d moment{};
  Vec3d momentum{};
  Vec3d angular_momentum{};

  ORRERY_HD Totals operator+(const Totals& b) const {
    return {weight + b.weight,
            kinetic_energy + b.kinetic_energy,
            mutual_energy + b.mutual_energy,
            external_energy + b.external_energy,
            external_virial + b.external_virial,
            moment + b.moment,
            momentum + b.momentum,
            angular_momentum + b.angular_momentum};
  }
};

// `potential` holds each body's own in the field of the others, from the solver.
template <class Exec>
Diagnostics measure(Exec& exec, const Particles<Exec>& bodies, const double* potential,
                    const terms::TermSum& terms, double time) {
  const Weights weight = bodies.weights();
  const Vec3d* position = bodies.position();
  const Vec3d* velocity = bodies.velocity();
  const auto term = [=] ORRERY_HD(size_t i) {
    const double m = weight(i);
    if (m == 0) return Totals{};
    const Vec3d momentum = m * velocity[i];
    const terms::Effect<double> field =
        terms.empty() ? terms::Effect<double>{} : terms.potentials(position[i], time);
    return Totals{m,
                  dot(momentum, velocity[i]) / 2,
                  m * potential[i] / 2,
                  m * field.potential,
                  m * field.virial,
                  m * position[i],
                  momentum,
                  cross(position[i], momentum)};
  };
  const Totals sum = exec.reduce(bodies.size(), Totals{}, term,
                                 [] ORRERY_HD(const Totals& a, const Totals& b) { return a + b; });
  Diagnostics found{time,
                    sum.weight,
                    sum.kinetic_energy,
                    sum.mutual_energy + sum.external_energy,
                    sum.moment / sum.weight,
                    sum.momentum,
                    sum.angular_momentum};
  if (terms.has_potentials) found.external_virial = sum.mutual_energy + sum.external_virial;
  return found;
}

// Exact up to kSample bodies with mass, and from that many beyond it.
template <class Exec>
std::array<double, 3> lagrangian_radii(Exec& exec, const Particles<Exec>& bodies) {
  constexpr size_t kSample = 8192;
  const bool weighs = bodies.massive_count() > 0;
  const Buffer<size_t, Exec> chosen(exec,
                                    sample_indices(weighs ? bodies.massive_count() : bodies.size(), kSample));
  const Buffer<MassPoint, Exec> sample(chosen.size());
  const size_t* slot = chosen.data();
  const Weights weight = bodies.weights();
  const Vec3d* position = bodies.position();
  MassPoint* point = sample.data();
  exec.for_each(chosen.size(), [=] ORRERY_HD(size_t k) {
    const size_t i = slot[k];
    point[k] = {position[i], weight(i)};
  });
  const std::vector<MassPoint> points = sample.download(exec);
  const std::vector<double> radii = mass_radii(points, inner_center(points), kLagrangianFractions);
  return {radii[0], radii[1], radii[2]};
}

}  // namespace orrery
