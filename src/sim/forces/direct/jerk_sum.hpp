#pragma once

// The innermost loop of the Hermite integrator: the acceleration and its rate of change, for a list of
// targets. It exists once for each device, in cpu_jerk_sum.hpp and cuda_jerk_sum.cuh, with these members:
//
//   JerkSum(exec, options)
//   prepare(sources, count)  gives a store: store(slot, mass, position, velocity) sets down one body
//   prepare(sources, count, softening)  the same, with a Softening by slot in place of the options' length
//   run(targets, finish)     calls finish(slot, derivatives) for each target
//
// A target's result does not depend on its place in the list.

#include <cstdint>

#include "sim/forces/force_solver.hpp"

namespace orrery {

// Of a velocity.
struct Derivatives {
  Vec3d acceleration{};
  Vec3d jerk{};

  ORRERY_HD void operator+=(const Derivatives& other) {
    acceleration += other.acceleration;
    jerk += other.jerk;
  }
};

// Up to `most` entries of a list from `first` on. Its length is in the Exec's memory too, so that the host
// need not wait to learn it.
struct TargetList {
  const uint32_t* slot;
  const uint32_t* length;
  uint32_t first;
  uint32_t most;

  ORRERY_HD uint32_t count() const { return *length - first < most ? *length - first : most; }
};

struct JerkOptions {
  double gravitational_constant;
  double softening;
  Precision precision;  // on a GPU; the CPU always works in double
  double length_scale;  // of the system
  double time_scale;
};

template <class Exec>
class JerkSum;

}  // namespace orrery
