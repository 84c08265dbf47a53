#pragma once

#include "sim/forces/fmm/cell_lists.hpp"

namespace orrery::tree {

// The last pass, P2P: each leaf meets the bodies of the leaves in its list, pair by pair. Only that loop is
// written for each device.
template <class Real>
struct NearField {
  Tree<Real> tree;
  const uint32_t* pool;
  const uint32_t* heads;
  Quad<Real>* field;  // the far field, and afterwards the whole acceleration
  double acceleration_scale;
  double potential_scale;
  Vec3d* acceleration;
  double* potential;

  // Adds the far field, whose scalar is minus the potential, and writes the result in the request's order and
  // units.
  ORRERY_HD void finish(uint32_t body, Quad<Real> near) const {
    const uint32_t index = tree.order[body];
    if (index < tree.first_target) return;
    const Quad<Real> far = field[body];
    const Vec3<Real> total = near.vector + far.vector;
    field[body] = {total, far.scalar};
    const uint32_t target = index - tree.first_target;
    acceleration[target] = total.template as<double>() * acceleration_scale;
    if (potential != nullptr) potential[target] = (near.scalar - far.scalar) * potential_scale;
  }
};

}  // namespace orrery::tree
