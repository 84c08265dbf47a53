#pragma once

// The upward pass, P2M and M2M: each cell's centre, size and moments. A Team is a warp, or one CPU thread.

#include "sim/forces/fmm/key_order.hpp"

namespace orrery::tree {

// The mass-weighted mean of (distance from the centre)^4 estimates the size of the first moment left out.
template <class Real>
ORRERY_HD Real spread_from(Real mean_fourth_power, Real radius) {
  return radius * std::sqrt(std::sqrt(mean_fourth_power));
}

template <class Real, int kOrder>
struct SummarizeLeaf {
  struct Workspace {};

  Input input;
  Scaling scaling;
  const Range* members;
  Tree<Real> tree;
  MomentStore<Real, kOrder> moments;

  template <class Team>
  ORRERY_HD void operator()(uint32_t leaf, Team team, Workspace& /*workspace*/) const {
    Cell<Real> cell{.children = {kNone}, .bodies = members[leaf]};
    // A lane keeps its own bodies.
    Vec3d position[kLeafSize / Team::kSize] = {};
    Quad<Real> body[kLeafSize / Team::kSize] = {};
    const auto each_body = [&](const auto& use) { team.share(cell.bodies.count, use); };
    bool has_targets = false;
    each_body([&](uint32_t k, int own) {
      const uint32_t index = tree.order[cell.bodies.first + k];
      position[own] = scaling.scaled(input.position(index));
      body[own].scalar = static_cast<Real>(input.mass(index) * scaling.mass_scale);
      cell.mass += body[own].scalar;
      has_targets |= index >= tree.first_target;
    });
    has_targets = team.any(has_targets);
    cell.mass = team.sum(cell.mass);
    const auto share_of = [&](int own) {
      return cell.mass > 0 ? body[own].scalar / cell.mass : 1 / static_cast<Real>(cell.bodies.count);
    };

    const Vec3d anchor = team.from_first_lane(position[0]);
    Vec3<Real> mean{};
    each_body(
        [&](uint32_t, int own) { mean += (position[own] - anchor).template as<Real>() * share_of(own); });
    cell.move_to(anchor + Vec3d{team.sum(mean.x), team.sum(mean.y), team.sum(mean.z)});

    // Bodies at one point must get no offset from the centre's rounding, or such leaves would attract each
    // other.
    bool is_spread = false;
    each_body([&](uint32_t, int own) { is_spread |= position[own] != anchor; });
    const Vec3d center = team.any(is_spread) ? cell.place() : anchor;

    Box<Real> box = Box<Real>::empty();
    Real radius2 = 0;
    each_body([&](uint32_t k, int own) {
      const Vec3<Real> offset = (position[own] - center).template as<Real>();
      body[own].vector = offset;
      tree.bodies[cell.bodies.first + k] = body[own];
      box = box.with({offset, offset});
      radius2 = std::max(radius2, norm2(offset));
    });
    cell.radius = std::sqrt(team.largest(radius2));
    unrolled<0, 3>([&](auto axis) {
      box.low[axis] = -team.largest(-box.low[axis]);
      box.high[axis] = team.largest(box.high[axis]);
    });

    Moments<Real, kOrder> sum{};
    Real fourth_power = 0;
    const Real inverse_radius = cell.inverse_radius();
    each_body([&](uint32_t, int own) {
      const Vec3<Real> offset = body[own].vector * inverse_radius;
      p2m(sum, offset, share_of(own));
      fourth_power += share_of(own) * square(norm2(offset));
    });
    cell.spread = spread_from(team.sum(fourth_power), cell.radius);
    using Store = MomentStore<Real, kOrder>;
    team.sum_each(sum.term, [&](int k, Real total) {
      moments.pieces[leaf * moments.cell_stride + k / Store::kWidth * moments.piece_stride]
          .term[k % Store::kWidth] = total;
    });
    if (team.lane() != 0) return;
    tree.cells[leaf] = cell;
    tree.boxes[leaf] = box;
    tree.parents[leaf] = kNone;
    tree.acceleration[leaf] = has_targets ? 0 : Tree<Real>::kNoTargets;
  }
};

template <class Real, int kOrder>
struct SummarizeParent {
  uint32_t first_cell;
  const Range* members;
  Tree<Real> tree;
  MomentStore<Real, kOrder> moments;

  ORRERY_HD void operator()(size_t k) const {
    const auto index = static_cast<uint32_t>(first_cell + k);
    const Range children = members[k];
    const Cell<Real> anchor = tree.cells[children.first];
    Cell<Real> cell{.children = Children::of(children), .bodies = {anchor.bodies.first, 0}};
    Vec3<Real> moment{};
    Vec3<Real> sum_of_offsets{};
    for (uint32_t c = children.first; c < children.end(); ++c) {
      const Cell<Real> child = tree.cells[c];
      cell.mass += child.mass;
      cell.bodies.count += child.bodies.count;
      moment += child.offset_from(anchor) * child.mass;
      sum_of_offsets += child.offset_from(anchor);
      tree.parents[c] = index;
    }
    const Vec3<Real> mean =
        cell.mass > 0 ? moment / cell.mass : sum_of_offsets / static_cast<Real>(children.count);
    cell.move_to(anchor.place() + mean.template as<double>());

    Box<Real> box = Box<Real>::empty();
    for (uint32_t c = children.first; c < children.end(); ++c) {
      const Cell<Real> child = tree.cells[c];
      const Vec3<Real> offset = child.offset_from(cell);
      const Box<Real> own{tree.boxes[c].low + offset, tree.boxes[c].high + offset};
      box = box.with(own);
      // The child's sphere and its box each give a bound.
      const Real reach = std::min(norm(offset) + child.radius, norm(upper(own.high, -own.low)));
      cell.radius = std::max(cell.radius, reach);
    }

    Moments<Real, kOrder> sum{};
    Real fourth_power = 0;
    const Real inverse_radius = cell.inverse_radius();
    for (uint32_t c = children.first; c < children.end() && cell.mass > 0; ++c) {
      const Cell<Real> child = tree.cells[c];
      const Vec3<Real> offset = child.offset_from(cell) * inverse_radius;
      const Real share = child.mass / cell.mass;
      m2m(sum, moments.load(c), offset, share, child.radius * inverse_radius);
      fourth_power += share * square(norm2(offset) + square(child.spread * inverse_radius));
    }
    cell.spread = spread_from(fourth_power, cell.radius);
    moments.store(index, sum);
    tree.cells[index] = cell;
    tree.boxes[index] = box;
    tree.parents[index] = kNone;
  }
};

}  // namespace orrery::tree
