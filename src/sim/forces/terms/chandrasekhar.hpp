#pragma once

// Chandrasekhar's dynamical friction on a body of mass M, in a host of density rho and dispersion sigma:
//
//   a = -4 pi G^2 M rho ln(Lambda) (erf(X) - 2 X exp(-X^2) / sqrt(pi)) v / |v|^3,   X = |v| / (sqrt(2) sigma)
//
// The host is the potentials that share its centre, averaged over spheres. Its dispersion is that of the
// isotropic Jeans equation. Both are tabulated on the host against ln r.

#include <algorithm>

#include "core/error.hpp"
#include "sim/forces/terms/term.hpp"

namespace orrery::terms {

struct Chandrasekhar {
  static constexpr TermInfo kInfo{.name = "chandrasekhar",
                                  .description = "Dynamical friction in the potentials before it",
                                  .is_potential = false};
  static constexpr int kRadii = 256;

  double mass = 0;         // 0 for each body's own
  double radius = 0;       // the body's half-mass radius
  double coulomb_log = 0;  // 0 to let it follow the orbit
  double dispersion = 0;   // 0 for the Jeans equation's

  struct Logarithms {
    double density, dispersion, enclosed_mass;
  };
  double first_log_radius = 0;
  double log_step = 0;
  Logarithms table[kRadii] = {};

  std::vector<Parameter> parameters() {
    return {positive("mass", mass, Dimension::Mass), not_negative("radius", radius, Dimension::Length),
            positive("coulomb_log", coulomb_log), positive("dispersion", dispersion, Dimension::Velocity)};
  }
  Symmetry symmetry() const { return Symmetry::None; }

  template <class Host>
  void prepare(const Host& host) {
    if (host.empty()) throw UsageError("chandrasekhar needs a potential before it, as its host");
    const auto [shortest, longest] = host.length_scales();
    first_log_radius = std::log(shortest / 1e3);
    log_step = std::log(1e6 * longest / shortest) / (kRadii - 1);
    const double g = host.gravitational_constant;
    // Gauss's law gives the enclosed mass, and its slope the density.
    struct Shell {
      double mass, density, weight;  // the last is the pressure's slope against ln r
    };
    bool has_density = false;
    const auto shell_at = [&](double place) {
      const double r = std::exp(first_log_radius + place * log_step);
      const Dual enclosed = square(Dual(r, 1)) * host.mean_inward_acceleration(r) / g;
      has_density = has_density || enclosed.rate > 1e-9 * enclosed.value / r;
      const double density =
          std::max(enclosed.rate, 1e-14 * enclosed.value / r) / (4 * std::numbers::pi * r * r);
      return Shell{enclosed.value, density, density * g * enclosed.value / r};
    };
    // Inwards by Simpson's rule. Beyond the table, the weight goes on as a power of r.
    Shell outer = shell_at(kRadii - 1);
    double pressure =
        outer.weight / std::max(std::log(shell_at(kRadii - 2).weight / outer.weight) / log_step, 1.0);
    for (int k = kRadii - 1; k >= 0; --k) {
      table[k] = {std::log(outer.density), std::log(pressure / outer.density) / 2, std::log(outer.mass)};
      const Shell inner = shell_at(k - 1);
      pressure += log_step / 6 * (outer.weight + 4 * shell_at(k - 0.5).weight + inner.weight);
      outer = inner;
    }
    if (!has_density)
      throw UsageError(
          "chandrasekhar's host is a point mass, which has no density; put it after an extended potential");
  }

  // A cubic through four entries, or a power of r beyond the table.
  template <class Real>
  ORRERY_HD Real look_up(Real log_radius, double Logarithms::* quantity) const {
    const Real place = (log_radius - first_log_radius) / log_step;
    const auto at = [&](int k) { return table[k].*quantity; };
    if (place < 0) return exp(at(0) + place * (at(1) - at(0)));
    if (!(place < kRadii - 1))
      return exp(at(kRadii - 1) + (place - (kRadii - 1)) * (at(kRadii - 1) - at(kRadii - 2)));
    const int k = std::clamp(static_cast<int>(value_of(place)), 1, kRadii - 3);
    const Real s = place - k;
    return exp((s + 1) * (s - 2) * ((s - 1) * at(k) - s * at(k + 1)) / 2 +
               s * (s - 1) * ((s + 1) * at(k + 2) - (s - 2) * at(k - 1)) / 6);
  }

  // The share of the host that is slower than the body, over X^3. At small X its two parts cancel.
  template <class Real>
  ORRERY_HD static Real slower_share(Real x2) {
    constexpr double kScale = 2 * std::numbers::inv_sqrtpi;
    if (x2 < 1e-3) return kScale * (2.0 / 3 - x2 * (2.0 / 5 - x2 * (1.0 / 7 - x2 / 27)));
    const Real x = sqrt(x2);
    return (erf(x) - kScale * x * exp(-x2)) / (x * x2);
  }

  template <class Real>
  ORRERY_HD Force<Real> force(const Probe<Real>& body) const {
    const double m = mass > 0 ? mass : body.mass;
    const double gm = body.gravitational_constant * m;
    const Real r2 = norm2(body.position);
    if (m == 0 || r2 == 0) return {};
    const Real log_radius = log(r2) / 2;
    // The formula fails where the body outweighs the host inside it, so the friction fades out there.
    const Real fade = 2 * look_up(log_radius, &Logarithms::enclosed_mass) / m - 1;
    if (fade < 0) return {};
    const Real v2 = norm2(body.velocity);
    // Lambda is r over the larger of the body's radius and GM / v^2 (Petts, Gualandris and Read 2015).
    const Real lambda2 = r2 * (radius * v2 < gm ? square(v2 / gm) : 1 / square(radius));
    const Real logarithm = coulomb_log > 0 ? coulomb_log : log1p(lambda2) / 2;
    const Real width =
        std::numbers::sqrt2 * (dispersion > 0 ? dispersion : look_up(log_radius, &Logarithms::dispersion));
    Real drag = 4 * std::numbers::pi * gm *
                (body.gravitational_constant * look_up(log_radius, &Logarithms::density)) * logarithm *
                slower_share(v2 / square(width)) / (width * width * width);
    if (fade < 1) drag = drag * fade * fade * fade * (10 - fade * (15 - 6 * fade));
    return {.acceleration = body.velocity * -drag, .drag = drag};
  }

  ORRERY_HD double rate2(const Probe<double>& body) const { return square(4 * force(body).drag); }
};

}  // namespace orrery::terms
