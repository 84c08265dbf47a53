#pragma once

#include "sim/forces/terms/term.hpp"

namespace orrery::terms {

// The acceleration is -rate times the velocity. The `damping` setting is one of these, at rest.
struct Drag {
  static constexpr TermInfo kInfo{
      .name = "drag", .description = "Linear drag against a uniform medium", .is_potential = false};
  double rate = kRequired;

  std::vector<Parameter> parameters() { return {positive("rate", rate, Dimension::Rate)}; }
  Symmetry symmetry() const { return Symmetry::Uniform; }

  template <class Real>
  ORRERY_HD Force<Real> force(const Probe<Real>& body) const {
    return {.acceleration = body.velocity * -rate, .drag = rate};
  }

  ORRERY_HD double rate2(const Probe<double>& /*body*/) const { return square(4 * rate); }
};

}  // namespace orrery::terms
