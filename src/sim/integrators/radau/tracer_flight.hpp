#pragma once

// Moves each tracer through a span of time, along which the paths of the few bodies with mass are known.
// A tracer takes steps of its own, by Nystrom's fifth-order method, and carries nothing from one span to the
// next. It is read and written once, so arithmetic in double limits the pass.

#include "exec/atomic.hpp"
#include "sim/forces/pair_time.hpp"
#include "sim/integrators/radau/few_bodies.hpp"

namespace orrery::radau {

struct TracerFlight {
  static constexpr uint32_t kNone = ~uint32_t{0};
  static constexpr int kMostSteps = 1 << 16;

  ForceLaw law;
  double accuracy;
  double span;
  Slots slots;
  size_t first_slot;  // of this pass
  const double* mass;
  size_t sources;
  const double* knot;
  size_t knots;
  const Path* path;
  const Vec3d* position;
  const Vec3d* velocity;
  Vec3d* end_position;
  Vec3d* end_velocity;
  double* damped_energy;  // for a unit mass; null if not wanted
  uint32_t* failed;       // the first body that stalled or overflowed

  // With kWantsRate, also raises rate2 to that of the fastest change in the pull.
  template <bool kWantsRate>
  ORRERY_HD Vec3d pull(double time, size_t piece, Vec3d x, Vec3d v, double& rate2) const {
    while (piece + 2 < knots && knot[piece + 1] < time) ++piece;
    const double per_step = 1 / (knot[piece + 1] - knot[piece]);
    const double s = (time - knot[piece]) * per_step;
    Vec3d total{};
    for (size_t j = 0; j < sources; ++j) {
      const Vec3d* term = path[piece * sources + j].term;
      Vec3d place = term[kPathTerms - 1];
      for (int p = kPathTerms - 2; p >= 0; --p) place = place * s + term[p];
      const Vec3d separation = place - x;
      const double distance2 = norm2(separation) + square(law.softening);
      const double inverse = 1 / std::sqrt(distance2);
      const double strength = law.gravitational_constant * mass[slots.body(j)];
      total += separation * (strength * inverse * inverse * inverse);
      if constexpr (kWantsRate) {
        const Vec3d rough_velocity = (term[1] + (2 * s) * term[2]) * per_step;
        rate2 = std::fmax(rate2, pair_rate2(distance2, norm2(rough_velocity - v), strength));
      }
    }
    if (law.fixed.empty()) return total;
    const FixedField field = law.fixed.at(x, v);
    if constexpr (kWantsRate) rate2 = std::fmax(rate2, field.rate2);
    return total + field.acceleration;
  }

  ORRERY_HD void operator()(size_t k) const {
    const size_t body = slots.body(first_slot + k);
    Vec3d x = position[body];
    Vec3d v = velocity[body];
    size_t piece = 0;
    double left = span;
    double lost = 0;
    const auto damp = [&](double h) {
      if (law.damping == 0) return;
      lost -= std::expm1(-2 * law.damping * h) * norm2(v) / 2;
      v *= std::exp(-law.damping * h);
    };
    for (int steps = 0; left > 0 && steps < kMostSteps; ++steps) {
      const double t = span - left;
      while (piece + 2 < knots && knot[piece + 1] < t) ++piece;
      double rate2 = square(4 * law.damping);
      const Vec3d a1 = pull<true>(t, piece, x, v, rate2);
      const double h = left / std::fmax(std::ceil(left * std::sqrt(rate2) / accuracy), 1.0);
      // Damping is an exact decay on either side of the step, as in leapfrog.
      damp(h / 2);
      const auto at = [&](double share, Vec3d bend) {
        return pull<false>(t + share * h, piece, x + h * (share * v + h * bend), v, rate2);
      };
      const Vec3d a2 = at(0.2, a1 * (1.0 / 50));
      const Vec3d a3 = at(2.0 / 3, (7 * a2 - a1) * (1.0 / 27));
      const Vec3d a4 = at(1, (21 * a1 - 4 * a2 + 18 * a3) * (1.0 / 70));
      x += h * (v + (h / 336) * (14 * a1 + 100 * a2 + 54 * a3));
      v += (h / 336) * (14 * a1 + 125 * a2 + 162 * a3 + 35 * a4);
      damp(h / 2);
      left -= h;
    }
    end_position[body] = x;
    end_velocity[body] = v;
    if (damped_energy != nullptr) damped_energy[body] = lost;
    if (left > 0 || !is_finite(x) || !is_finite(v)) atomic_min(failed, static_cast<uint32_t>(body));
  }
};

}  // namespace orrery::radau
