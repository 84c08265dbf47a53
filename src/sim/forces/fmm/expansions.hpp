#pragma once

// Cartesian expansions of g, the softened 1 / r, after Dehnen (2002). With bodies at offsets v in a
// source cell, a point at offset u in a target cell, and D the derivatives of g between the two centres,
//
//   sum of m g = sum over n of L_n u^n / n!,   L_n = sum over k of M_k D_(n+k),   M_k = sum of m (-v)^k / k!
//
// cut at |n| + |k| <= order. Offsets are in units of the cell's own radius and M is per unit mass, so that
// single precision holds at any depth. L_0 is minus the potential, and the other L have the units of an
// acceleration.

#include "exec/rsqrt.hpp"
#include "sim/forces/fmm/monomials.hpp"

namespace orrery::tree {

// The moments are about the centre of mass, so M_0 is 1 and the dipole is 0. Only the later terms are stored.
template <class Real, int kOrder>
struct Moments {
  static constexpr int kFirst = terms_up_to(1);
  static constexpr int kEnd = terms_up_to(kOrder - 1);
  static constexpr int kTerms = kEnd - kFirst;
  Real term[kTerms];
};

// Particle to multipole: adds a body that has this share of the cell's mass.
template <class Real, int kOrder>
ORRERY_HD inline void p2m(Moments<Real, kOrder>& sum, Vec3<Real> offset, Real share) {
  using M = Moments<Real, kOrder>;
  const auto weights = taylor_weights<kOrder - 1>(-offset);
  unrolled<0, M::kTerms>([&](auto k) { sum.term[k] += share * weights.term[k + M::kFirst]; });
}

// Multipole to multipole: adds a child cell that is `radius_ratio` times as large as its parent.
template <class Real, int kOrder>
ORRERY_HD inline void m2m(Moments<Real, kOrder>& sum, const Moments<Real, kOrder>& child, Vec3<Real> offset,
                          Real share, Real radius_ratio) {
  using M = Moments<Real, kOrder>;
  p2m(sum, offset, share);
  const auto weights = taylor_weights<kOrder - 1>(-offset);
  const PowerTable<Real, kOrder - 1> scale(radius_ratio, share);
  unrolled<M::kFirst, M::kEnd>([&](auto j) {
    constexpr int kJ = j;
    const Real moment = child.term[kJ - M::kFirst] * scale.of[kConstant<degree_of(kJ)>];
    unrolled<0, terms_up_to(kOrder - 1 - degree_of(kJ))>(
        [&](auto k) { sum.term[kConstant<product_of(kJ, k)> - M::kFirst] += moment * weights.term[k]; });
  });
}

// The derivatives of g, by McMurchie and Davidson's recurrence. Lengths are in the unit of `radial`, one of
// the types in radial_derivatives.hpp.
template <int kOrder, class Real, class Radial>
ORRERY_HD inline Series<Real, kOrder> derivatives(Vec3<Real> direction, const Radial& radial) {
  Series<Real, kOrder> d{};
  unrolled<0, kOrder + 1>([&](auto degree) {
    constexpr int kTerms = terms_up_to(degree);
    unrolled<1, kTerms>([&](auto from_end) {
      constexpr int kTerm = kTerms - from_end;
      constexpr int kAxis = shortest_axis(kTerm);
      constexpr int kBelow = lowered(kTerm, kAxis);
      constexpr int kPower = powers_of(kBelow)[kAxis];
      d.term[kTerm] = direction[kAxis] * d.term[kBelow];
      if constexpr (kPower > 0) d.term[kTerm] += kPower * d.term[kConstant<lowered(kBelow, kAxis)>];
    });
    d.term[0] = radial.derivative(kOrder - degree);
  });
  return d;
}

// What M2L needs of a source cell, besides its moments.
template <class Real, class Radial>
struct M2lSource {
  Vec3<Real> separation;  // from the source to the target
  Radial radial;
  Real mass;
  Real radius;
};

// Multipole to local: calls add(n, value) for each term up to kDegree. With degree 1 it gives the field at a
// point, which is M2P.
template <int kDegree, class Real, int kOrder, class Radial, class Add>
ORRERY_HD inline void m2l(const M2lSource<Real, Radial>& source, Moments<Real, kOrder> moments,
                          Real target_radius, const Add& add) {
  using M = Moments<Real, kOrder>;
  const Real inverse = fast_rsqrt(source.radial.unit2);
  const auto d = derivatives<kOrder>(source.separation * inverse, source.radial);
  const PowerTable<Real, kOrder - 1> source_scale(source.radius * inverse);
  const PowerTable<Real, kDegree - 1> target_scale(target_radius * inverse, source.mass * inverse * inverse);
  unrolled<0, M::kTerms>(
      [&](auto k) { moments.term[k] *= source_scale.of[kConstant<degree_of(k + M::kFirst)>]; });
  unrolled<0, terms_up_to(kDegree)>([&](auto n) {
    constexpr int kN = n;
    constexpr int kReach = kN == 0 ? kOrder - 1 : kOrder - degree_of(kN);
    Real sum = d.term[kN];
    unrolled<M::kFirst, terms_up_to(kReach)>(
        [&](auto k) { sum += moments.term[k - M::kFirst] * d.term[kConstant<product_of(kN, k)>]; });
    if constexpr (kN == 0) {
      add(n, sum * (source.mass * inverse));
    } else {
      add(n, sum * target_scale.of[kConstant<degree_of(kN)> - 1]);
    }
  });
}

// Local to local: the same field about a point at `offset` radii, for a cell `radius_ratio` times as large.
// With degree 1 it gives the field at that point, which is L2P.
template <int kDegree, class Real, int kOrder>
ORRERY_HD inline Series<Real, kDegree> l2l(const Series<Real, kOrder>& local, Real radius, Vec3<Real> offset,
                                           Real radius_ratio) {
  const auto weights = taylor_weights<kOrder>(offset);
  const PowerTable<Real, kDegree - 1> scale(radius_ratio);
  Series<Real, kDegree> moved;
  unrolled<0, terms_up_to(kDegree)>([&](auto n) {
    constexpr int kN = n;
    Real change = 0;
    unrolled<1, terms_up_to(kOrder - degree_of(kN))>(
        [&](auto k) { change += local.term[kConstant<product_of(kN, k)>] * weights.term[k]; });
    if constexpr (kN == 0) {
      moved.term[0] = local.term[0] + radius * change;
    } else {
      moved.term[kN] = (local.term[kN] + change) * scale.of[kConstant<degree_of(kN)> - 1];
    }
  });
  return moved;
}

}  // namespace orrery::tree
