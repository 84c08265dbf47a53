#pragma once

#include "sim/integrators/integrator.hpp"
#include "sim/integrators/radau/radau_step.hpp"

namespace orrery::radau {

// One step of one body: its position is the sum of term[p] s^p, as s goes from 0 to 1.
struct Path {
  Vec3d term[kPathTerms];
};

// The bodies' paths through a span of time, step by step.
struct Track {
  std::vector<double> knot;  // where each step starts, and the last one ends, from the start of the span
  std::vector<Path> path;    // for each step, for each body
};

// A few bodies on the host, moved by adaptive Gauss-Radau steps. Bodies are named by their slots.
//
// A step is a fraction of the shortest time in which any pair's pull changes. That is known before the step
// and owes nothing to rounding, so no step is rejected, and a body on which the pulls cancel is no trap.
class FewBodies {
 public:
  // `state` has the position and then the velocity of each body.
  FewBodies(const Plan& plan, std::span<const double> mass, std::span<const Vec3d> state);

  void write(std::span<Vec3d> state) const;

  // Throws a Stall.
  double next_step();
  // Returns the energy that damping took. If it throws an Overflow, nothing has changed.
  double step(double h);
  // Takes steps that end exactly `span` later.
  double cross(double span, Track* track = nullptr);

  void save(RestartState& state) const;
  void restore(const RestartState& state);

 private:
  void record(const Motion& from, const Motion& to, Track& track) const;

  Problem problem_;
  double accuracy_;
  double shortest_step_;
  double longest_step_;
  double next_step_ = 0;  // 0 until it is worked out
  Motion now_;
  Motion spare_;
  Scratch scratch_;
};

}  // namespace orrery::radau
