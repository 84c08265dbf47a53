// One step of implicit Gauss-Radau collocation, the method of Everhart (1985) and of IAS15.
//
// Those codes visit the eight nodes one after another. Here the nodes are the SIMD lanes: one pass finds the
// positions at all of them from the last guess of the accelerations, and visits each pair of bodies once to
// find the next guess. The lanes are full even for two bodies. The root and division for each pair limit it.

#include "sim/integrators/radau/radau_step.hpp"

#include <limits>

#include "exec/vector_targets.hpp"
#include "sim/forces/pair_law.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/integrators/radau/radau_step.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "sim/forces/pair_law_lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace orrery::radau::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
namespace lanes = orrery::HWY_NAMESPACE::lanes;

using Tag = hn::CappedTag<double, kNodes>;
using Vector = hn::Vec<Tag>;
constexpr Tag d;

// The sum over k of basis[k] times values.at[k], for the nodes from n on.
HWY_INLINE Vector combine(const std::array<Nodes, kNodes>& basis, const Nodes& values, size_t n) {
  Vector even = hn::Zero(d);
  Vector odd = hn::Zero(d);
  for (int k = 0; k < kNodes; k += 2) {
    even = hn::MulAdd(hn::Load(d, basis[k].at + n), hn::Set(d, values.at[k]), even);
    odd = hn::MulAdd(hn::Load(d, basis[k + 1].at + n), hn::Set(d, values.at[k + 1]), odd);
  }
  return hn::Add(even, odd);
}

// The first guess carries the last step's polynomial on, unless that reaches too far.
void guess(const Rule& rule, const Motion& from, double h, Nodes* acceleration) {
  const bool reaches = h < 4 * from.last_step;
  for (size_t n = 0; n < kNodes; n += hn::Lanes(d)) {
    const Vector s = hn::MulAdd(hn::Load(d, rule.node.at + n), hn::Set(d, reaches ? h / from.last_step : 0),
                                hn::Set(d, 1));
    std::array<Nodes, kNodes> basis;
    for (int k = 0; k < kNodes; ++k) {
      Vector product = hn::Set(d, rule.normalizer.at[k]);
      for (int m = 0; m < kNodes; ++m) {
        if (m != k) product = hn::Mul(product, hn::Sub(s, hn::Set(d, rule.node.at[m])));
      }
      hn::Store(product, d, basis[k].at + n);
    }
    for (size_t c = 0; c < from.position.size(); ++c)
      hn::Store(combine(basis, from.acceleration[c], n), d, acceleration[c].at + n);
  }
}

// From the high part of each position to its place at the nodes.
HWY_INLINE void displace(const Rule& rule, const Motion& from, double h, const Nodes* acceleration,
                         Nodes* displacement) {
  for (size_t n = 0; n < kNodes; n += hn::Lanes(d)) {
    const Vector time = hn::Mul(hn::Load(d, rule.node.at + n), hn::Set(d, h));
    for (size_t c = 0; c < from.position.size(); ++c) {
      const Vector fall = hn::MulAdd(combine(rule.drift, acceleration[c], n), hn::Set(d, h * h),
                                     hn::Set(d, from.position_low[c]));
      hn::Store(hn::MulAdd(time, hn::Set(d, from.velocity[c]), fall), d, displacement[c].at + n);
    }
  }
}

// Separations are those of the high parts plus those of the displacements, so that a close pair far from
// the origin loses no digits.
HWY_INLINE void add_pairs(const Problem& problem, const Motion& from, const Nodes* HWY_RESTRICT displacement,
                          Nodes* HWY_RESTRICT sum) {
  const double* position = from.position.data();
  const double* gm = problem.gm.data();
  const size_t count = from.size();
  const Vector softening2 = hn::Set(d, square(problem.softening().shared));
  for (size_t n = 0; n < kNodes; n += hn::Lanes(d)) {
    // From the last source back, since the first is often the heaviest, and small terms should add up first.
    for (size_t i = problem.sources; i-- > 0;) {
      Vector own[3] = {hn::Zero(d), hn::Zero(d), hn::Zero(d)};
      for (size_t j = i + 1; j < count; ++j) {
        const auto apart = [&](size_t axis) HWY_ATTR {
          const size_t a = 3 * i + axis, b = 3 * j + axis;
          return hn::Add(hn::Sub(hn::Set(d, position[b]), hn::Set(d, position[a])),
                         hn::Sub(hn::Load(d, displacement[b].at + n), hn::Load(d, displacement[a].at + n)));
        };
        const lanes::Pair<Tag, lanes::ExactCube> pair(apart(0), apart(1), apart(2), softening2);
        pair.add_acceleration(own, hn::Set(d, gm[j]));
        Vector other[3];
        for (size_t axis = 0; axis < 3; ++axis) other[axis] = hn::Load(d, sum[3 * j + axis].at + n);
        pair.add_reaction(other, hn::Set(d, gm[i]));
        for (size_t axis = 0; axis < 3; ++axis) hn::Store(other[axis], d, sum[3 * j + axis].at + n);
      }
      for (size_t axis = 0; axis < 3; ++axis)
        hn::Store(hn::Add(own[axis], hn::Load(d, sum[3 * i + axis].at + n)), d, sum[3 * i + axis].at + n);
    }
  }
}

// The same for any softening, one node at a time.
void add_softened_pairs(const Problem& problem, const Motion& from, const Nodes* displacement, Nodes* sum) {
  const Softening softening = problem.softening();
  for (size_t i = problem.sources; i-- > 0;) {
    for (size_t j = i + 1; j < from.size(); ++j) {
      for (int n = 0; n < kNodes; ++n) {
        Vec3d apart{};
        for (int axis = 0; axis < 3; ++axis) {
          const size_t a = 3 * i + axis, b = 3 * j + axis;
          apart[axis] =
              (from.position[b] - from.position[a]) + (displacement[b].at[n] - displacement[a].at[n]);
        }
        const Vec3d pull = SoftenedPair(apart, softening.of_pair(i, j), softening.kernel).acceleration(1);
        for (int axis = 0; axis < 3; ++axis) {
          sum[3 * i + axis].at[n] += problem.gm[j] * pull[axis];
          sum[3 * j + axis].at[n] -= problem.gm[i] * pull[axis];
        }
      }
    }
  }
}

// Starts each sum with the terms. Returns the work that they do over the step.
double start_sums(const Rule& rule, const Problem& problem, const Motion& from, double time, double h,
                  const Nodes* acceleration, const Nodes* displacement, Nodes* sum) {
  double power = 0;
  for (size_t i = 0; i < from.size(); ++i) {
    Nodes kick[3] = {};
    for (size_t axis = 0; axis < 3 && problem.terms.has_dissipation; ++axis) {
      for (size_t n = 0; n < kNodes; n += hn::Lanes(d))
        hn::Store(combine(rule.kick, acceleration[3 * i + axis], n), d, kick[axis].at + n);
    }
    // As in the diagnostics, each body counts as a unit mass if none has any.
    const double weight = problem.sources > 0 ? problem.mass[i] : 1;
    for (size_t n = 0; n < kNodes; ++n) {
      Vec3d x{}, v{};
      for (int axis = 0; axis < 3; ++axis) {
        x[axis] = from.position[3 * i + axis] + displacement[3 * i + axis].at[n];
        v[axis] = from.velocity[3 * i + axis] + h * kick[axis].at[n];
      }
      const terms::Effect<double> effect =
          problem.terms.effect(terms::Which::All, x, v, problem.mass[i], time + h * rule.node.at[n]);
      for (int axis = 0; axis < 3; ++axis) sum[3 * i + axis].at[n] = effect.acceleration[axis];
      power += weight * rule.whole_kick.high.at[n] * effect.power;
    }
  }
  return problem.terms_do_work ? power * h : 0;
}

HWY_INLINE void clear(Nodes* sum, size_t coordinates) {
  for (size_t c = 0; c < coordinates; ++c) {
    for (size_t n = 0; n < kNodes; n += hn::Lanes(d)) hn::Store(hn::Zero(d), d, sum[c].at + n);
  }
}

// Takes the new guess, and returns its largest change against the largest acceleration.
HWY_INLINE double accept(const Nodes* sum, Nodes* acceleration, size_t coordinates) {
  Vector change = hn::Zero(d);
  Vector size = hn::Set(d, std::numeric_limits<double>::min());
  for (size_t c = 0; c < coordinates; ++c) {
    for (size_t n = 0; n < kNodes; n += hn::Lanes(d)) {
      const Vector next = hn::Load(d, sum[c].at + n);
      change = hn::Max(change, hn::AbsDiff(next, hn::Load(d, acceleration[c].at + n)));
      size = hn::Max(size, hn::Abs(next));
      hn::Store(next, d, acceleration[c].at + n);
    }
  }
  return hn::ReduceMax(d, change) / hn::ReduceMax(d, size);
}

// Of the differences from the first node, so that a constant is integrated exactly.
HWY_INLINE double weigh_changes(const Quadrature& weights, const Nodes& values) {
  Vector total = hn::Zero(d);
  for (size_t n = 0; n < kNodes; n += hn::Lanes(d)) {
    const Vector change = hn::Sub(hn::Load(d, values.at + n), hn::Set(d, values.at[0]));
    total = hn::MulAdd(hn::Load(d, weights.low.at + n), change, total);
    total = hn::MulAdd(hn::Load(d, weights.high.at + n), change, total);
  }
  return hn::ReduceSum(d, total);
}

// Knuth's sum: high + low is exactly a + b.
HWY_INLINE void exact_sum(double a, double b, double& high, double& low) {
  high = a + b;
  const double part_of_b = high - a;
  low = (a - (high - part_of_b)) + (b - part_of_b);
}

// Adds h (rate + correction) to a sum of two parts. With a fused multiply-add, only the small terms round.
HWY_INLINE void advance(double high, double low, double h, double rate, double correction, double& new_high,
                        double& new_low) {
  const double product = h * rate;
  const double product_low = HWY_NATIVE_FMA ? std::fma(h, rate, -product) : 0;
  double sum = 0;
  double sum_low = 0;
  exact_sum(high, product, sum, sum_low);
  exact_sum(sum, h * correction + (product_low + sum_low + low), new_high, new_low);
}

StepResult step_in_lanes(const Problem& problem, const Motion& from, double time, double h, Motion& to,
                         Scratch& scratch) {
  constexpr int kMostPasses = 60;
  const Rule& rule = radau::rule();
  const size_t coordinates = from.position.size();
  scratch.displacement.resize(coordinates);
  scratch.acceleration.resize(coordinates);
  Nodes* acceleration = to.acceleration.data();
  Nodes* displacement = scratch.displacement.data();
  Nodes* sum = scratch.acceleration.data();

  guess(rule, from, h, acceleration);
  double last_change = 0;
  double work = 0;
  for (int pass = 0; pass < kMostPasses; ++pass) {
    displace(rule, from, h, acceleration, displacement);
    if (problem.terms.empty()) {
      clear(sum, coordinates);
    } else {
      work = start_sums(rule, problem, from, time, h, acceleration, displacement, sum);
    }
    if (problem.softening().is_one_plummer_length()) {
      add_pairs(problem, from, displacement, sum);
    } else {
      add_softened_pairs(problem, from, displacement, sum);
    }
    const double change = accept(sum, acceleration, coordinates);
    // Stop when the next change, at the present rate, would be lost in rounding, or when rounding rules.
    if (!(change * change > 1e-18 * last_change) || (pass > 0 && change < 1e-13 && change >= last_change))
      break;
    last_change = change;
  }

  double all = 0;
  for (size_t c = 0; c < coordinates; ++c) {
    const double start = acceleration[c].at[0];
    const double fall = h * (start / 2 + weigh_changes(rule.whole_drift, acceleration[c]));
    advance(from.position[c], from.position_low[c], h, from.velocity[c], fall + from.velocity_low[c],
            to.position[c], to.position_low[c]);
    advance(from.velocity[c], from.velocity_low[c], h, start, weigh_changes(rule.whole_kick, acceleration[c]),
            to.velocity[c], to.velocity_low[c]);
    all += to.position_low[c] + to.velocity_low[c];
  }
  to.last_step = h;
  return {work, std::isfinite(all)};
}

}  // namespace orrery::radau::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace orrery::radau {

HWY_EXPORT(step_in_lanes);

StepResult take_step(const Problem& problem, const Motion& from, double time, double h, Motion& to,
                     Scratch& scratch) {
  return HWY_DYNAMIC_DISPATCH(step_in_lanes)(problem, from, time, h, to, scratch);
}

}  // namespace orrery::radau
#endif
