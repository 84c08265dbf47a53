#pragma once

// The opening rule needs each cell's acceleration before it is known. A crude Barnes-Hut walk gives it from
// the present state alone, for a few percent of the whole cost.

#include "sim/forces/fmm/frontier.hpp"
#include "sim/forces/fmm/opening_rule.hpp"

namespace orrery::tree {

// Whether a leaf's bodies lie in a plane or on a line: the least axis of their spread is under 5% of the
// whole.
template <class Real, class Team>
ORRERY_HD bool is_flat(const Tree<Real>& tree, uint32_t leaf, Team team) {
  constexpr uint32_t kFewest = 8;
  const Range bodies = tree.cells[leaf].bodies;
  const Real radius = tree.cells[leaf].radius;
  if (bodies.count < kFewest || !(radius > 0)) return false;
  Vec3<Real> squares{}, products{};
  const Vec3<Real> origin = tree.bodies[bodies.first].vector;
  team.share(bodies.count, [&](uint32_t k, int) {
    const Vec3<Real> d = (tree.bodies[bodies.first + k].vector - origin) * (1 / radius);
    squares += Vec3<Real>{d.x * d.x, d.y * d.y, d.z * d.z};
    products += Vec3<Real>{d.y * d.z, d.z * d.x, d.x * d.y};
  });
  const Vec3<Real> s{team.sum(squares.x), team.sum(squares.y), team.sum(squares.z)};
  const Vec3<Real> p{team.sum(products.x), team.sum(products.y), team.sum(products.z)};
  const Real trace = s.x + s.y + s.z;
  const Real minors = s.x * s.y + s.y * s.z + s.z * s.x - norm2(p);
  const Real determinant =
      s.x * (s.y * s.z - p.x * p.x) - p.z * (p.z * s.z - p.x * p.y) + p.y * (p.z * p.x - s.y * p.y);
  return determinant < Real(0.0025) * trace * std::max(minors, Real(1e-3) * trace * trace);
}

// Runs on leaves, or on their parents. A parent gives its estimate to all of its leaves.
template <class Real, class Softened, class Constants>
struct EstimateAcceleration {
  struct Workspace {
    OpenedStack opened;
  };

  Tree<Real> tree;
  const uint32_t* top_list;
  Real* sums_of_sizes;

  template <class Team>
  ORRERY_HD void operator()(uint32_t index, Team team, Workspace& space) const {
    const Cell<Real> target = tree.cells[index];
    const Range leaves = target.is_leaf() ? Range{index, 1} : target.children.range();
    bool has_targets = false;
    team.share(leaves.count, [&](uint32_t k, int) { has_targets |= tree.has_targets(leaves.first + k); });
    if (!team.any(has_targets)) return;

    const Softened softened(tree, index);
    Vec3<Real> total{};
    Real sum_of_sizes = 0;
    Frontier<Team> frontier(top_list, 0, space.opened);
    const auto look = [&](uint32_t cell) {
      const Cell<Real> source = tree.cells[cell != kNone ? cell : index];
      const Vec3<Real> separation = source.offset_from(target);
      const Real distance2 = norm2(separation) + kLeastDistance2;
      // One estimate serves bodies all over the target, so the force is softened by the target's radius.
      const Real softening2 = softened.with_source(cell != kNone ? cell : index).like_plummer2();
      const Real blurred2 = distance2 + softening2 + square(target.radius);
      const bool opens = cell != kNone && !source.is_leaf() && 2 * square(source.radius) > blurred2;
      frontier.open_if(opens, source.children);
      const bool is_own = source.bodies.overlaps(target.bodies) && source.bodies.count <= target.bodies.count;
      if (opens || is_own || cell == kNone) return;
      const Real inverse = fast_rsqrt(source.is_leaf() ? blurred2 + square(source.spread) : blurred2);
      const Real weight = source.mass * inverse * inverse * inverse;
      total += separation * weight;
      sum_of_sizes += weight * (norm2(separation) * fast_rsqrt(distance2));
    };
    while (frontier.step(look)) {
    }
    total = {team.sum(total.x), team.sum(total.y), team.sum(total.z)};
    sum_of_sizes = std::max(team.sum(sum_of_sizes), Real{0x1p-100F});  // a lone body feels nothing
    // Within a sheet or a line, the errors of different cells point the same way.
    uint32_t fullest = leaves.first;
    for (uint32_t leaf = leaves.first + 1; leaf < leaves.end(); ++leaf) {
      if (tree.cells[leaf].bodies.count > tree.cells[fullest].bodies.count) fullest = leaf;
    }
    const Real care = is_flat(tree, fullest, team) ? Real(0.3) : 1;
    const Real estimate =
        care * reference_acceleration<Constants, Real>(total, sum_of_sizes, Constants::get().least_net_share);
    team.share(leaves.count, [&](uint32_t k, int) {
      if (tree.has_targets(leaves.first + k)) tree.acceleration[leaves.first + k] = estimate;
      sums_of_sizes[leaves.first + k] = sum_of_sizes;
    });
  }
};

// A relative error is largest where the acceleration is weakest, so a parent averages its children's 1 / a^2.
template <class Real>
struct AverageAcceleration {
  uint32_t first_cell;
  Tree<Real> tree;

  ORRERY_HD void operator()(size_t k) const {
    const Range children = tree.cells[first_cell + k].children.range();
    Real weakest = Tree<Real>::kNoTargets;
    for (uint32_t c = children.first; c < children.end(); ++c)
      weakest = std::min(weakest, tree.acceleration[c]);
    Real bodies = 0;
    Real sum = 0;
    for (uint32_t c = children.first; c < children.end(); ++c) {
      if (!tree.has_targets(c)) continue;
      const auto count = static_cast<Real>(tree.cells[c].bodies.count);
      bodies += count;
      sum += count * square(weakest / tree.acceleration[c]);
    }
    tree.acceleration[first_cell + k] = sum > 0 ? weakest * std::sqrt(bodies / sum) : weakest;
  }
};

}  // namespace orrery::tree
