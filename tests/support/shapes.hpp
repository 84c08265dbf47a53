#pragma once

#include <span>
#include <string_view>

#include "core/snapshot.hpp"
#include "sim/forces/softening.hpp"

namespace orrery::test {

// A Plummer sphere of unit mass and scale, cut at 99.9% of its mass, with roughly virial velocities.
Snapshot plummer_sphere(size_t count, uint64_t seed = 1);

struct Shape {
  std::string_view name;
  void (*reshape)(Snapshot& sphere);
  bool is_rounded = true;  // so that its positions are exact in single precision

  Snapshot make(size_t count) const;
};

// Arrangements that are hard on a force solver.
std::span<const Shape> hard_shapes();

// Those in which the pulls on most bodies nearly cancel. Any tracers come last.
std::span<const Shape> balanced_shapes();

struct SoftenedBodies {
  Snapshot bodies;
  std::vector<double> lengths;

  // If all the lengths are equal, it has one for all.
  Softening softening(SofteningKernel kernel) const;
};

// Bodies with softening lengths of their own. Their positions are exact in single precision.
struct Mixture {
  std::string_view name;
  // Changes one body of a Plummer sphere, and gives its length.
  double (*reshape)(size_t index, double& mass, Vec3d& position);

  SoftenedBodies make(size_t count) const;
};

std::span<const Mixture> mixtures();

}  // namespace orrery::test
