#pragma once

#include <algorithm>

#include "sim/forces/force_solver.hpp"

namespace orrery::tree {

struct NetForce {
  Vec3d sum;
  double sum_of_sizes;
};

ORRERY_HD inline double taxicab_size(Vec3d a) { return std::abs(a.x) + std::abs(a.y) + std::abs(a.z); }

// The forces of two cells on each other have errors that do not cancel, and the net force would slowly push
// the whole system. It is subtracted from the bodies in proportion to their accelerations, by less than the
// error allowed.
template <class Exec>
void cancel_net_force(Exec& exec, const Sources& sources, Vec3d* acceleration, double force_error) {
  const auto of_body = [=] ORRERY_HD(size_t i) {
    const Vec3d force = sources.mass[i] * acceleration[i];
    return NetForce{force, taxicab_size(force)};
  };
  const auto add = [] ORRERY_HD(const NetForce& a, const NetForce& b) {
    return NetForce{a.sum + b.sum, a.sum_of_sizes + b.sum_of_sizes};
  };
  const NetForce net = exec.reduce(sources.count, NetForce{}, of_body, add);
  if (!std::isnormal(net.sum_of_sizes)) return;
  const Vec3d share = net.sum / std::max(net.sum_of_sizes, 4 * norm(net.sum) / force_error);
  exec.for_each(sources.count,
                [=] ORRERY_HD(size_t i) { acceleration[i] -= share * taxicab_size(acceleration[i]); });
}

}  // namespace orrery::tree
