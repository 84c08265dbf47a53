#pragma once

// The terms x^i y^j z^k of a series in three variables, numbered by rising degree: 1, x, y, z, xx, xy, ...
// All of this is worked out by the compiler, so an expansion becomes straight code on registers.

#include <type_traits>
#include <utility>

#include "core/vec3.hpp"

namespace orrery::tree {

using Powers = Vec3<int>;

ORRERY_HD constexpr int terms_up_to(int degree) { return (degree + 1) * (degree + 2) * (degree + 3) / 6; }

ORRERY_HD constexpr int degree_of(int term) {
  int degree = 0;
  while (terms_up_to(degree) <= term) ++degree;
  return degree;
}

ORRERY_HD constexpr int term_of(Powers powers) {
  const int rest = powers.y + powers.z;
  return terms_up_to(powers.x + rest - 1) + rest * (rest + 1) / 2 + powers.z;
}

ORRERY_HD constexpr Powers powers_of(int term) {
  const int degree = degree_of(term);
  int z = term - terms_up_to(degree - 1);
  int rest = 0;
  while (z > rest) z -= ++rest;
  return {degree - rest, rest - z, z};
}

ORRERY_HD constexpr int product_of(int a, int b) { return term_of(powers_of(a) + powers_of(b)); }

// The axis with the lowest power above zero. Recurrences along it have the fewest terms.
ORRERY_HD constexpr int shortest_axis(int term) {
  const Powers powers = powers_of(term);
  int best = 0;
  for (int axis = 1; axis < 3; ++axis) {
    if (powers[axis] > 0 && (powers[best] == 0 || powers[axis] < powers[best])) best = axis;
  }
  return best;
}

ORRERY_HD constexpr int lowered(int term, int axis) {
  Powers powers = powers_of(term);
  --powers[axis];
  return term_of(powers);
}

template <int kValue>
inline constexpr int kConstant = kValue;

template <int kBegin, class Body, int... kOffsets>
ORRERY_HD inline void call_with_each(const Body& body, std::integer_sequence<int, kOffsets...> /*offsets*/) {
  (body(std::integral_constant<int, kBegin + kOffsets>()), ...);
}

// A loop whose counter is a constant in each turn.
template <int kBegin, int kEnd, class Body>
ORRERY_HD inline void unrolled(const Body& body) {
  call_with_each<kBegin>(body, std::make_integer_sequence<int, (kEnd > kBegin ? kEnd - kBegin : 0)>());
}

template <class Real, int kDegree>
struct Series {
  static constexpr int kTerms = terms_up_to(kDegree);
  Real term[kTerms];
};

// u^n / n! for each term n.
template <int kDegree, class Real>
ORRERY_HD inline Series<Real, kDegree> taylor_weights(Vec3<Real> u) {
  Series<Real, kDegree> weights;
  weights.term[0] = 1;
  unrolled<1, terms_up_to(kDegree)>([&](auto n) {
    constexpr int kAxis = shortest_axis(n);
    constexpr Real kShare = Real{1} / powers_of(n)[kAxis];
    weights.term[n] = weights.term[kConstant<lowered(n, kAxis)>] * (u[kAxis] * kShare);
  });
  return weights;
}

template <class Real, int kHighest>
struct PowerTable {
  Real of[kHighest + 1];

  ORRERY_HD explicit PowerTable(Real base, Real factor = 1) {
    of[0] = factor;
    unrolled<0, kHighest>([&](auto k) { of[k + 1] = of[k] * base; });
  }
};

}  // namespace orrery::tree
