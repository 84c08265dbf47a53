#pragma once

// How the pairs of two cells are softened. The walk is compiled for each of the two types below. It makes one
// for a target cell, and asks that for each source cell.

#include "sim/forces/fmm/key_order.hpp"
#include "sim/forces/fmm/radial_derivatives.hpp"

namespace orrery::tree {

template <class Real>
struct OneLength {
  static constexpr bool kIsOneLength = true;
  using Derivatives = PlummerDerivatives<Real>;
  Real softening2;

  ORRERY_HD OneLength(const Tree<Real>& tree, uint32_t /*target*/) : softening2(tree.softening2) {}
  ORRERY_HD OneLength with_source(uint32_t /*source*/) const { return *this; }

  // The square of the Plummer length that weakens a force about as much.
  ORRERY_HD Real like_plummer2() const { return softening2; }
  ORRERY_HD Derivatives derivatives(Real distance2) const { return {distance2 + softening2}; }
};

// An expansion has one width, the middle of the pairs'. The opening rule allows for the error of that.
template <class Real>
struct OwnWidths {
  static constexpr bool kIsOneLength = false;
  using Derivatives = AnyDerivatives<Real>;
  const CellWidths<Real>* cells;
  WidthRange<Real> range;
  bool is_spline;

  ORRERY_HD OwnWidths(const Tree<Real>& tree, uint32_t target)
      : cells(tree.cell_widths),
        range(cells[target].targets),
        is_spline(tree.softening.kernel == SofteningKernel::Spline) {}

  ORRERY_HD OwnWidths with_source(uint32_t source) const {
    const WidthRange<Real> other = cells[source].sources;
    OwnWidths pairs = *this;
    pairs.range = {std::max(range.least2, other.least2), std::max(range.most2, other.most2)};
    return pairs;
  }

  ORRERY_HD Real middle2() const { return (range.least2 + range.most2) / 2; }
  ORRERY_HD Real like_plummer2() const { return is_spline ? Real(0.2) * range.most2 : range.most2; }
  ORRERY_HD Derivatives derivatives(Real distance2) const {
    if (is_spline && distance2 < middle2()) return Derivatives::within_spline(distance2, middle2());
    return Derivatives::of_plummer(is_spline ? distance2 : distance2 + middle2());
  }
};

template <class Real>
struct GatherWidth {
  Input input;
  double length_scale;
  Tree<Real> tree;

  ORRERY_HD void operator()(size_t body) const {
    const auto width2 = static_cast<Real>(square(input.width(tree.order[body]) * length_scale));
    tree.width2[body] = std::max(width2, Real{kLeastDistance2});
  }
};

template <class Real>
struct SummarizeWidths {
  uint32_t first_cell;
  Tree<Real> tree;

  ORRERY_HD void operator()(size_t k) const {
    const Cell<Real>& cell = tree.cells[first_cell + k];
    const Range members = cell.is_leaf() ? cell.bodies : cell.children.range();
    CellWidths<Real> all;
    for (uint32_t i = members.first; i < members.end(); ++i) {
      const CellWidths<Real> member = cell.is_leaf() ? of_body(i) : tree.cell_widths[i];
      all = {all.sources.with(member.sources), all.targets.with(member.targets)};
    }
    tree.cell_widths[first_cell + k] = all;
  }

  ORRERY_HD CellWidths<Real> of_body(uint32_t i) const {
    const WidthRange<Real> own{tree.width2[i], tree.width2[i]};
    const WidthRange<Real> none;
    return {tree.bodies[i].scalar > 0 ? own : none, tree.order[i] >= tree.first_target ? own : none};
  }
};

}  // namespace orrery::tree
