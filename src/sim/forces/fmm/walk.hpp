#pragma once

// The dual walk, one level of targets at a time. A team takes one target cell and the sources that its parent
// could not settle. A source is taken into the local expansion by M2L, or opened if it is the larger of the
// two, or left for the target's children. What a leaf leaves over is its near field.
//
// On a GPU, 32 sources are judged at once and sorted into queues, so that the costly step, M2L, always has 32
// sources to work on. Its speed is limited by the latency of loading cells.

#include <algorithm>

#include "sim/forces/fmm/frontier.hpp"
#include "sim/forces/fmm/opening_rule.hpp"

namespace orrery::tree {

// `Softened` is one of the types in cell_softening.hpp.
template <class RealType, int kOrder, class Softened>
struct FarSources {
  using Real = RealType;
  using Source = M2lSource<Real, typename Softened::Derivatives>;
  const Cell<Real>* cells;
  MomentStore<Real, kOrder> moments;
  Softened softened;

  // The target is a cell, or a point at `offset` from its centre.
  ORRERY_HD Source m2l_source(uint32_t index, const Cell<Real>& target, Vec3<Real> offset = {}) const {
    const Cell<Real> source = cells[index];
    const Vec3<Real> separation = target.offset_from(source) + offset;
    return {separation, softened.with_source(index).derivatives(norm2(separation)), source.mass,
            source.radius};
  }
};

template <class Real, int kOrder, class Constants>
struct Walk {
  using Local = Series<Real, kOrder>;
  using Rule = OpeningRule<Real, kOrder, Constants>;
  static constexpr uint32_t kSegment = 4 * kStepSize;

  struct Workspace {
    Local local;
    OpenedStack opened;
    uint32_t far[2 * kStepSize];
    uint32_t far_from_bodies[kStepSize];
    uint32_t unsettled[kSegment + kStepSize];
  };

  Tree<Real> tree;
  MomentStore<Real, kOrder> moments;
  const uint32_t* inherited;  // the pool of the levels above. It starts with a list of the top level.
  CellLists unsettled;
  uint32_t* heads;
  Local* locals;  // of the cells above the leaves
  uint32_t leaves;
  Quad<Real>* field;  // for each body, the acceleration and minus the potential
  Real allowance;

  enum class Verdict { Nothing, Far, FarFromBodies, Open, Unsettled };

  template <bool kIsLeaf, class Softened>
  ORRERY_HD Verdict judge(const Cell<Real>& source, const Cell<Real>& target, const Softened& pairs,
                          const Rule& rule) const {
    if (source.mass == 0) return Verdict::Nothing;
    const Vec3<Real> separation = source.offset_from(target);
    // With large softening the rule could accept a cell that holds the target, and a body would then count in
    // its own potential.
    const bool apart = !source.bodies.overlaps(target.bodies);
    if (apart && rule.accepts(source, pairs, target.radius, norm2(separation))) return Verdict::Far;
    if constexpr (kIsLeaf) {
      // Try M2P. Without it, a wide leaf beside a dense clump would meet every body of the clump.
      if (apart && Rule::is_much_smaller(source, target)) {
        Real nearest2 = std::numeric_limits<Real>::max();
        for (uint32_t i = target.bodies.first; i < target.bodies.end(); ++i)
          nearest2 = std::min(nearest2, norm2(separation - tree.bodies[i].vector));
        if (rule.accepts(source, pairs, 0, nearest2)) return Verdict::FarFromBodies;
      }
      return source.is_leaf() ? Verdict::Unsettled : Verdict::Open;
    } else {
      return !source.is_leaf() && Rule::is_much_larger(source, target) ? Verdict::Open : Verdict::Unsettled;
    }
  }

  ORRERY_HD void add_field(uint32_t body, const Series<Real, 1>& more) const {
    const Quad<Real> before = field[body];
    field[body] = {before.vector + Vec3<Real>{more.term[1], more.term[2], more.term[3]},
                   before.scalar + more.term[0]};
  }

  template <bool kIsLeaf, class Softened, class Team>
  ORRERY_HD void visit(uint32_t index, Team team, Workspace& space) const {
    if (!tree.has_targets(index)) return;
    const Cell<Real> target = tree.cells[index];
    const Rule rule{tree.acceleration[index], allowance * tree.acceleration[index]};
    const Softened softened(tree, index);
    const uint32_t parent = tree.parents[index];
    Frontier<Team> frontier(inherited, parent == kNone ? 0 : heads[parent], space.opened);
    Local start{};
    if (parent != kNone) {
      const Cell<Real> above = tree.cells[parent];
      const Real inverse = above.inverse_radius();
      start = l2l<kOrder>(locals[parent - leaves], above.radius, target.offset_from(above) * inverse,
                          target.radius * inverse);
    }
    typename Team::template M2lSum<Real, kOrder> sum(start);
    if constexpr (kIsLeaf)
      team.share(target.bodies.count, [&](uint32_t k, int) { field[target.bodies.first + k] = {}; });

    const FarSources<Real, kOrder, Softened> far_sources{tree.cells, moments, softened};
    uint32_t head = kNone;
    uint32_t far = 0;
    uint32_t left = 0;
    for (bool more = true; more;) {
      uint32_t far_from_bodies = 0;
      more = frontier.step([&](uint32_t cell) {
        const Cell<Real> source = tree.cells[cell != kNone ? cell : index];
        const Verdict verdict = cell != kNone
                                    ? judge<kIsLeaf>(source, target, softened.with_source(cell), rule)
                                    : Verdict::Nothing;
        frontier.open_if(verdict == Verdict::Open, source.children);
        team.append_if(verdict == Verdict::Far, space.far, far, cell);
        team.append_if(verdict == Verdict::Unsettled, space.unsettled, left, cell);
        if constexpr (kIsLeaf)
          team.append_if(verdict == Verdict::FarFromBodies, space.far_from_bodies, far_from_bodies, cell);
      });
      if (far >= kStepSize || (!more && far > 0)) {
        const uint32_t count = far < kStepSize ? far : kStepSize;
        far -= count;
        sum.add(far_sources, target, space.far + far, count);
      }

      if (far_from_bodies > 0) {
        team.m2p(far_sources, target, tree.bodies, space.far_from_bodies, far_from_bodies,
                 [&](uint32_t body, const Series<Real, 1>& more) { add_field(body, more); });
      }
      if (left >= kSegment || (!more && left > 0)) {
        head = unsettled.prepend(team, head, space.unsettled, left);
        left = 0;
      }
    }

    if (team.lane() == 0) heads[index] = head;
    if constexpr (kIsLeaf) {
      sum.write(space.local);
      team.synchronize();
      const Real inverse = target.inverse_radius();
      team.share(target.bodies.count, [&](uint32_t k, int) {
        const uint32_t i = target.bodies.first + k;
        add_field(i, l2l<1>(space.local, target.radius, tree.bodies[i].vector * inverse, Real{0}));
      });
    } else {
      sum.write(locals[index - leaves]);
    }
  }
};

// Leaves and the cells above them get a kernel each.
template <class Real, int kOrder, bool kIsLeaf, class Softened, class Constants>
struct WalkLevel {
  using Workspace = typename Walk<Real, kOrder, Constants>::Workspace;
  Walk<Real, kOrder, Constants> walk;

  template <class Team>
  ORRERY_HD void operator()(uint32_t cell, Team team, Workspace& space) const {
    walk.template visit<kIsLeaf, Softened>(cell, team, space);
  }
};

}  // namespace orrery::tree
