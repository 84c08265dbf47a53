#pragma once

#include "exec/cpu_exec.hpp"
#include "sim/forces/direct/jerk_sum.hpp"

namespace orrery {

// One array for each coordinate. The sources' arrays may be read up to the next multiple of kPadding.
struct MovingColumns {
  static constexpr size_t kPadding = 8;
  static constexpr size_t kColumns = 8;

  double* numbers;
  size_t stride;
  Softening softening;

  double* position(int axis) const { return numbers + axis * stride; }
  double* velocity(int axis) const { return numbers + (3 + axis) * stride; }
  double* mass() const { return numbers + 6 * stride; }
  double* width2() const { return numbers + 7 * stride; }  // unless there is one Plummer length

  void operator()(size_t slot, double body_mass, Vec3d body_position, Vec3d body_velocity) const {
    mass()[slot] = body_mass;
    if (!softening.is_one_plummer_length()) width2()[slot] = square(softening.width_of(slot));
    for (int axis = 0; axis < 3; ++axis) {
      position(axis)[slot] = body_position[axis];
      velocity(axis)[slot] = body_velocity[axis];
    }
  }
};

// With G = 1.
Derivatives sum_jerk(const MovingColumns& bodies, size_t sources, size_t target);

template <>
class JerkSum<CpuExec> {
 public:
  using Store = MovingColumns;

  JerkSum(CpuExec& exec, const JerkOptions& options) : exec_(exec), options_(options) {}

  Store prepare(const Sources& sources, size_t count) {
    return prepare(sources, count, {options_.softening});
  }

  Store prepare(const Sources& sources, size_t count, const Softening& softening) {
    sources_ = sources.count;
    // An odd number of cache lines, so that the columns do not compete for the same cache sets.
    const size_t stride = (divide_up(count, Store::kPadding) | 1) * Store::kPadding;
    if (columns_.stride != stride) {
      columns_ = {numbers_.resize(Store::kColumns * stride), stride};
      exec_.zero(numbers_.data(), numbers_.size());
    }
    columns_.softening = softening;
    return columns_;
  }

  template <class Finish>
  void run(const TargetList& targets, const Finish& finish) {
    constexpr size_t kPairsPerTask = size_t{1} << 14;
    const auto sum = [&](size_t k) {
      const uint32_t slot = targets.slot[targets.first + k];
      const Derivatives total = sum_jerk(columns_, sources_, slot);
      finish(slot, {total.acceleration * options_.gravitational_constant,
                    total.jerk * options_.gravitational_constant});
    };
    exec_.for_each(targets.count(), sum, divide_up(kPairsPerTask, sources_ + 64));
  }

 private:
  CpuExec& exec_;
  JerkOptions options_;
  size_t sources_ = 0;
  Buffer<double, CpuExec> numbers_;
  MovingColumns columns_{};
};

}  // namespace orrery
