#pragma once

// Mixed systems, put together at random from planets, moons, discs, clusters, halos and black holes, with G
// = 1. Each part's innermost orbit or crossing takes a few units of time.

#include "core/random.hpp"
#include "physics/systems.hpp"

namespace orrery::test {

enum class PartType { Planets, Moons, Disc, Tracers, Cluster, Halo, BlackHoles };
inline constexpr std::array kPartTypes{PartType::Planets,   PartType::Moons,   PartType::Disc,
                                       PartType::Tracers,   PartType::Cluster, PartType::Halo,
                                       PartType::BlackHoles};

struct Composition {
  struct Part {
    PartType type;
    size_t begin;
    size_t end;
  };

  Snapshot bodies;
  std::vector<Part> parts;
  std::vector<size_t> host;  // of each body's orbit; itself if it has none

  // Its bodies go last, about this place and velocity.
  void add(PartType type, Random& random, Vec3d place = {}, Vec3d velocity = {}, size_t crowd = 110);
};

// Two or three parts, far apart or inside a halo.
Composition random_composition(uint64_t seed);

// The bodies after a time, by the classical Runge-Kutta rule with one short step for all, over every pair. It
// shares no code with the integrators. A pair takes the larger of the two Plummer lengths.
Snapshot brute_force(Snapshot bodies, const std::vector<double>& softening, double time);

// The worst miss of an orbit, as a share of its size, or of the usual body of a crowd, as a share of its
// radius.
double miss_of(const Composition& system, const Snapshot& found, const Snapshot& right,
               size_t parts = ~size_t{0});

// The length that each body gets.
std::vector<double> softenings_in(Simulation& simulation);

}  // namespace orrery::test
