#pragma once

#include <span>
#include <string_view>

#include "core/snapshot.hpp"

namespace orrery::test {

// A Plummer sphere of unit mass and scale, cut at 99.9% of its mass, with roughly virial velocities.
Snapshot plummer_sphere(size_t count, uint64_t seed = 1);

// Arrangements that are hard on a force solver. Their positions are exact in single precision.
struct Shape {
  std::string_view name;
  void (*reshape)(Snapshot& sphere);

  Snapshot make(size_t count) const;
};

std::span<const Shape> hard_shapes();

}  // namespace orrery::test
