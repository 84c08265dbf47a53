#pragma once

#include <algorithm>
#include <numeric>

#include "core/snapshot.hpp"
#include "exec/buffer.hpp"
#include "sim/forces/force_solver.hpp"

namespace orrery {

// Lists the bodies with mass and then the tracers, each in the user's order. A place in the list is a slot.
struct Slots {
  const uint32_t* order = nullptr;  // null where there are no tracers

  ORRERY_HD size_t body(size_t slot) const { return order != nullptr ? order[slot] : slot; }
};

// What a body counts for in the diagnostics: its mass, or 1 if no body has any.
struct Weights {
  const double* mass = nullptr;

  ORRERY_HD double operator()(size_t body) const { return mass != nullptr ? mass[body] : 1; }
};

// The state in one memory space, always in double, and in the user's order.
template <class Exec>
struct Bodies {
  Buffer<double, Exec> mass;
  Buffer<Vec3d, Exec> position;
  Buffer<Vec3d, Exec> velocity;
  double total_mass = 0;
  size_t massive_count = 0;
  Buffer<uint32_t, Exec> slot_order;

  size_t size() const { return mass.size(); }
  size_t tracer_count() const { return size() - massive_count; }
  Sources sources() const { return {position.data(), mass.data(), size(), total_mass}; }
  Weights weights() const { return {massive_count > 0 ? mass.data() : nullptr}; }
  Slots slots() const { return {tracer_count() > 0 ? slot_order.data() : nullptr}; }

  void upload(Exec& exec, const Snapshot& snapshot) {
    mass.upload(exec, snapshot.mass);
    position.upload(exec, snapshot.position);
    velocity.upload(exec, snapshot.velocity);
    total_mass = std::accumulate(snapshot.mass.begin(), snapshot.mass.end(), 0.0);
    massive_count = size() - static_cast<size_t>(std::ranges::count(snapshot.mass, 0.0));
    std::vector<uint32_t> order(tracer_count() > 0 ? size() : 0);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_partition(order, [&](uint32_t i) { return snapshot.mass[i] > 0; });
    slot_order.upload(exec, order);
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
    massive_count = other.massive_count;
    slot_order.copy_from(exec, other.slot_order);
  }
};

}  // namespace orrery
