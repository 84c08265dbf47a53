#pragma once

#include <span>

#include "core/parallel.hpp"
#include "core/snapshot.hpp"

namespace orrery {

struct PointMass {
  double mass = 0;
  Vec3d position{};
  Vec3d velocity{};
};

// The two as one, at their centre of mass.
PointMass combine(const PointMass& a, const PointMass& b);

// Some neighbouring bodies of a snapshot.
struct BodyRange {
  static constexpr size_t kChunk = 4096;

  Snapshot& scene;
  size_t begin;
  size_t count;

  BodyRange part(size_t offset, size_t part_count) const { return {scene, begin + offset, part_count}; }

  template <class T>
  std::span<T> of(std::vector<T>& column) const {
    return std::span(column).subspan(begin, count);
  }

  // Calls visit(index in the snapshot) for each body, in parallel.
  template <class Visit>
  void for_each(const Visit& visit) const {
    parallel_chunks(count, kChunk, [&](size_t first, size_t last) {
      for (size_t i = first; i < last; ++i) visit(begin + i);
    });
  }
};

// The same bits at any number of threads.
PointMass centre_of_mass(const BodyRange& bodies);

// Puts the centre of mass at rest at the origin.
void move_to_centre(const BodyRange& bodies);

// Multiplies masses and lengths and gives the bodies new units, with the velocities that keep their orbits
// the same shape.
void rescale(Snapshot& bodies, double mass_factor, double length_factor, const Units& units);

// Whole numbers in proportion to the shares, that add up to `total`. As far as the total goes, each share
// above zero gets at least one.
std::vector<size_t> apportion(size_t total, std::span<const double> shares);

}  // namespace orrery
