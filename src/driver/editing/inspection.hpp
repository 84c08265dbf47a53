#pragma once

#include "driver/editing/body_edit.hpp"
#include "scenes/body_range.hpp"
#include "scenes/orbit.hpp"

namespace orrery {

// What a body mostly goes round.
struct Host {
  std::string name;
  std::optional<BodyHandle> body;  // empty for a galaxy or a cluster
  PointMass centre;  // of one of those: its densest point, with the mass inside the body's radius
  double time = 0;
};

// The heavier body with the strongest tide on this one, or the inner part of its own galaxy or cluster if
// that has a stronger one. It looks at every body.
std::optional<Host> find_host(const Snapshot& bodies, size_t index);

struct Inspection {
  BodyHandle body;
  std::string name;
  Kind kind = Kind::Star;
  BodyState state;

  std::string host;  // empty if it has none
  double distance = 0;
  Orbit orbit;  // osculating
  std::optional<double> period;
};

// Quick at any N. Empty if the body is not there at this time.
std::optional<Inspection> inspect(Simulation& simulation, BodyHandle body, const std::optional<Host>& host);

}  // namespace orrery
