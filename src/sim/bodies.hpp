#pragma once

#include <numeric>

#include "core/snapshot.hpp"
#include "exec/buffer.hpp"
#include "sim/forces/force_solver.hpp"

namespace orrery {

// The state in one memory space, always in double, and in the user's order.
template <class Exec>
struct Bodies {
  Buffer<double, Exec> mass;
  Buffer<Vec3d, Exec> position;
  Buffer<Vec3d, Exec> velocity;
  double total_mass = 0;

  size_t size() const { return mass.size(); }
  Sources sources() const { return {position.data(), mass.data(), size(), total_mass}; }

  void upload(Exec& exec, const Snapshot& snapshot) {
    mass.upload(exec, snapshot.mass);
    position.upload(exec, snapshot.position);
    velocity.upload(exec, snapshot.velocity);
    total_mass = std::accumulate(snapshot.mass.begin(), snapshot.mass.end(), 0.0);
  }

  void download(Exec& exec, Snapshot& snapshot) const {
    snapshot.mass = mass.download(exec);
    snapshot.position = position.download(exec);
    snapshot.velocity = velocity.download(exec);
  }

  void copy_from(Exec& exec, const Bodies& other) {
    mass.copy_from(exec, other.mass);
    position.copy_from(exec, other.position);
    velocity.copy_from(exec, other.velocity);
    total_mass = other.total_mass;
  }
};

}  // namespace orrery
