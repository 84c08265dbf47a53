#pragma once

// Moves each tracer through a span of time, along which the paths of the few bodies with mass are known.
// A tracer takes steps of its own, by Nystrom's fifth-order method, and carries nothing from one span to the
// next. It is read and written once, so arithmetic in double limits the pass.

#include "exec/atomic.hpp"
#include "sim/forces/pair_law.hpp"
#include "sim/integrators/radau/few_bodies.hpp"

namespace orrery::radau {

inline constexpr uint32_t kNoTracer = ~uint32_t{0};

// The terms are compiled out where there are none, since their registers would slow the GPU's kernel.
template <bool kHasTerms>
struct TracerFlight {
  static constexpr int kMostSteps = 1 << 16;

  terms::TermSum terms;
  double gravitational_constant;
  double softening2;
  double accuracy;
  double start_time;
  double span;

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
  double* work;      // for a unit mass; null if not wanted
  uint32_t* failed;  // the first body that stalled or overflowed

  struct Stage {
    Vec3d acceleration{};
    double power = 0;  // of the moving potentials
    double rate2 = 0;  // of the fastest change in the acceleration, if that was wanted
  };

  template <bool kWantsRate>
  ORRERY_HD Stage evaluate(double time, size_t piece, Vec3d x, Vec3d v) const {
    while (piece + 2 < knots && knot[piece + 1] < time) ++piece;
    const double per_step = 1 / (knot[piece + 1] - knot[piece]);
    const double s = (time - knot[piece]) * per_step;
    Stage stage;
    for (size_t j = 0; j < sources; ++j) {
      const Vec3d* term = path[piece * sources + j].term;
      Vec3d place = term[kPathTerms - 1];
      for (int p = kPathTerms - 2; p >= 0; --p) place = place * s + term[p];
      const Pair<double> pair(x, place, softening2);
      const double gm = gravitational_constant * mass[j];
      stage.acceleration += pair.acceleration(gm);
      if constexpr (kWantsRate) {
        const Vec3d rough_velocity = (term[1] + (2 * s) * term[2]) * per_step;
        stage.rate2 = std::fmax(stage.rate2, pair_rate2(pair.distance2, norm2(rough_velocity - v), gm));
      }
    }
    if constexpr (kHasTerms) {
      const terms::Effect<double> effect = terms.potentials(x, start_time + time);
      stage.acceleration += effect.acceleration;
      stage.power = effect.power;
      if (kWantsRate) stage.rate2 = std::fmax(stage.rate2, terms.rate2(x, v, 0, start_time + time));
    }
    return stage;
  }

  ORRERY_HD void operator()(size_t k) const {
    const size_t slot = first_slot + k;
    Vec3d x = position[slot];
    Vec3d v = velocity[slot];
    size_t piece = 0;
    double left = span;
    double gained = 0;
    // Forces that depend on velocity act alone on either side of the step, as in leapfrog.
    const auto dissipate = [&](double time, double h) {
      if (!kHasTerms || !terms.has_dissipation) return;
      const Vec3d before = std::exchange(v, terms.dissipate(x, v, 0, start_time + time, h));
      gained += dot(v - before, v + before) / 2;
    };
    for (int steps = 0; left > 0 && steps < kMostSteps; ++steps) {
      const double t = span - left;
      while (piece + 2 < knots && knot[piece + 1] < t) ++piece;
      const auto [a1, p1, rate2] = evaluate<true>(t, piece, x, v);
      const double h = left / std::fmax(std::ceil(left * std::sqrt(rate2) / accuracy), 1.0);
      dissipate(t, h / 2);
      const auto at = [&](double share, Vec3d bend) {
        return evaluate<false>(t + share * h, piece, x + h * (share * v + h * bend), v);
      };
      const Stage s2 = at(0.2, a1 * (1.0 / 50));
      const Stage s3 = at(2.0 / 3, (7 * s2.acceleration - a1) * (1.0 / 27));
      const Stage s4 = at(1, (21 * a1 - 4 * s2.acceleration + 18 * s3.acceleration) * (1.0 / 70));
      x += h * (v + (h / 336) * (14 * a1 + 100 * s2.acceleration + 54 * s3.acceleration));
      v += (h / 336) * (14 * a1 + 125 * s2.acceleration + 162 * s3.acceleration + 35 * s4.acceleration);
      if (kHasTerms) gained += (h / 336) * (14 * p1 + 125 * s2.power + 162 * s3.power + 35 * s4.power);
      dissipate(t + h, h / 2);
      left -= h;
    }
    end_position[slot] = x;
    end_velocity[slot] = v;
    if (work != nullptr) work[slot] = gained;
    if (left > 0 || !is_finite(x) || !is_finite(v)) atomic_min(failed, static_cast<uint32_t>(slot));
  }
};

}  // namespace orrery::radau
