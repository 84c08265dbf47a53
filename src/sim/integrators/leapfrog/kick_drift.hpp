#pragma once

// The passes over the bodies that a leapfrog step is made of.

#include <limits>

#include "sim/integrators/failures.hpp"
#include "sim/integrators/leapfrog/step_criterion.hpp"

namespace orrery::leapfrog {

// Fused by hand: left to the compiler, the rounding would depend on which pass closes a step.
ORRERY_HD inline Vec3d half_kick(Vec3d v, Vec3d a, double dt) {
  return {std::fma(a.x, dt / 2, v.x), std::fma(a.y, dt / 2, v.y), std::fma(a.z, dt / 2, v.z)};
}

// Looks out for a body that may want a shorter step, among steps that the host does not wait for.
struct Lookout {
  uint32_t* has_found = nullptr;  // null if there is no need
  StepRule rule;
  Softening softening;

  ORRERY_HD void operator()(size_t i, Vec3d acceleration, double dt) const {
    const double per_acceleration = square(dt) * rule.steps2_per_acceleration(softening.of(i));
    if (square(per_acceleration) * norm2(acceleration) > 0.999) atomic_swap(has_found, 1U);
  }
};

// The work on each body between two force evaluations.
struct KickDrift {
  Vec3d* position;
  Vec3d* velocity;
  const Vec3d* acceleration;
  double dt;
  bool ends_a_step = false;

  // One pass ends the last step and begins the next.
  ORRERY_HD void operator()(size_t i) const {
    const Vec3d a = acceleration[i];
    const Vec3d middle = half_kick(ends_a_step ? half_kick(velocity[i], a, dt) : velocity[i], a, dt);
    velocity[i] = middle;
    position[i] += middle * dt;
  }
};

// Apart from the bare pass, whose every microsecond shows among a few thousand bodies on a GPU.
struct WatchfulKickDrift {
  KickDrift pass;
  Lookout lookout;

  ORRERY_HD void operator()(size_t i) const {
    lookout(i, pass.acceleration[i], pass.dt);
    pass(i);
  }
};

struct KickDriftOfSome {
  KickDrift pass;
  const uint8_t* is_left_out;

  ORRERY_HD void operator()(size_t i) const {
    if (is_left_out[i] == 0) pass(i);
  }
};

inline constexpr size_t kAllFinite = std::numeric_limits<size_t>::max();

// Ends the last step. Gives the body, if it has overflowed, or else kAllFinite.
struct CloseStep {
  KickDrift pass;
  const uint8_t* is_left_out = nullptr;

  ORRERY_HD size_t operator()(size_t i) const {
    if (is_left_out == nullptr || is_left_out[i] == 0)
      pass.velocity[i] = half_kick(pass.velocity[i], pass.acceleration[i], pass.dt);
    return is_finite(pass.velocity[i]) && is_finite(pass.position[i]) ? size_t{kAllFinite} : i;
  }
};

struct Least {
  ORRERY_HD size_t operator()(size_t a, size_t b) const { return a < b ? a : b; }
};

struct SlowMass {
  const double* mass;
  const uint8_t* is_fast;
  double* slow;

  ORRERY_HD double operator()(size_t i) const { return slow[i] = is_fast[i] != 0 ? 0 : mass[i]; }
};

// Gives the fast bodies half a kick from the slow ones. At the end of a step it also hands them back.
struct KickFast {
  const uint32_t* slots;
  const Vec3d* from_slow;  // if null, it is the difference of the next two
  const Vec3d* from_all;   // by slot
  const Vec3d* from_fast;
  Vec3d* velocity;
  Vec3d* returned;  // by slot; null at the start
  double dt;

  ORRERY_HD void operator()(size_t k) const {
    const Vec3d a = from_slow != nullptr ? from_slow[k] : from_all[slots[k]] - from_fast[k];
    (returned != nullptr ? returned[slots[k]] : velocity[k]) = half_kick(velocity[k], a, dt);
  }
};

// Lets the dissipative terms act for a time h at one end of a step. Gives the work that they do, with that of
// the moving potentials by the trapezoid rule.
struct Dissipate {
  terms::TermSum terms;
  bool terms_move;
  Weights weight;
  const double* mass;
  const Vec3d* position;
  Vec3d* velocity;
  const uint8_t* is_left_out;
  double time;
  double h;

  ORRERY_HD double operator()(size_t i) const {
    if (is_left_out != nullptr && is_left_out[i] != 0) return 0;
    const Vec3d before = velocity[i];
    const Vec3d after = velocity[i] = terms.dissipate(position[i], before, mass[i], time, h);
    if (weight(i) == 0) return 0;
    const double power = terms_move ? terms.potentials(position[i], time).power : 0;
    return weight(i) * (dot(after - before, after + before) / 2 + h * power);
  }
};

}  // namespace orrery::leapfrog
