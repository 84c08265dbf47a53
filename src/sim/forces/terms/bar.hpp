#pragma once

#include "sim/forces/terms/term.hpp"

namespace orrery::terms {

// Long and Murali (1992): a Miyamoto-Nagai disc, smeared along the x axis from -half_length to half_length.
// With S the sum of the softened distances to the two ends, and a the half length, the potential is
// -(G M / 2a) ln((S + 2a) / (S - 2a)). The Placement's pattern_speed turns it.
struct Bar {
  static constexpr TermInfo kInfo{"bar", "Long and Murali's bar, which turns at its pattern_speed"};
  double mass = kRequired;
  double half_length = kRequired;
  double width = kRequired;
  double height = kRequired;

  std::vector<Parameter> parameters() {
    return {positive("mass", mass, Dimension::Mass), positive("half_length", half_length, Dimension::Length),
            not_negative("width", width, Dimension::Length), positive("height", height, Dimension::Length)};
  }
  Symmetry symmetry() const { return Symmetry::None; }

  template <class Real>
  ORRERY_HD Force<Real> force(const Probe<Real>& body) const {
    const auto [x, y, z] = body.position;
    const double a = half_length;
    const double gm = body.gravitational_constant * mass;
    const Real slab = sqrt(z * z + square(height));
    const Real across2 = y * y + square(width + slab);
    const Real to_rear = sqrt(square(x + a) + across2);
    const Real to_front = sqrt(square(x - a) + across2);
    const Real sum = to_rear + to_front;
    const Real inverses = 1 / to_rear + 1 / to_front;
    const Vec3<Real> sum_gradient{(x + a) / to_rear + (x - a) / to_front, y * inverses,
                                  z * (1 + width / slab) * inverses};
    return {sum_gradient * (-2 * gm / ((sum - 2 * a) * (sum + 2 * a))),
            -gm / (2 * a) * log1p(4 * a / (sum - 2 * a))};
  }

  // As for a disc whose centre is the nearest point of the bar.
  ORRERY_HD double rate2(const Probe<double>& body) const {
    const auto [x, y, z] = body.position;
    const double slab = std::sqrt(z * z + square(height));
    const double distance2 =
        square(std::fmax(std::fabs(x) - half_length, 0.0)) + y * y + square(width + slab);
    return (norm2(body.velocity) - force(body).potential * (1 + width / slab)) / distance2 +
           square(body.velocity.z / slab);
  }
};

}  // namespace orrery::terms
