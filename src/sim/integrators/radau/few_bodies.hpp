#pragma once

#include "sim/integrators/radau/radau_step.hpp"
#include "sim/integrators/spans.hpp"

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

// A Motion's memory, beside its positions and velocities. The accelerations are only a first guess, so they
// serve under another force law too.
struct Saved {
  double last_step = 0;
  double time_low = 0;
  std::vector<double> position_low;
  std::vector<double> velocity_low;
  std::vector<double> acceleration;  // kNodes for each coordinate

  static constexpr int64_t kVersion = 1;
  template <class Self, class Field>
  static void visit(Self& self, Field& field) {
    field("last_step", self.last_step);
    field("time_low", self.time_low);
    field("position_low", self.position_low);
    field("velocity_low", self.velocity_low);
    field("acceleration", self.acceleration);
  }
};

// A few bodies on the host, moved by adaptive Gauss-Radau steps. Bodies are named by their slots.
//
// A step is a fraction of the shortest time in which any pair's pull changes. That is known before the step
// and owes nothing to rounding, so no step is rejected, and a body on which the pulls cancel is no trap.
class FewBodies {
 public:
  // Of the columns, `softening` is empty unless it is in use, and `radius` may be.
  FewBodies(const Plan& plan, SofteningKernel kernel, const Snapshot& bodies);

  const Motion& motion() const { return now_; }

  // In each of these, `time` is the present one. Throws a Stall.
  double next_step(double time);
  // Returns the work that the terms did. If it throws an Overflow, nothing has changed.
  double step(double time, double h);
  // Takes steps that end exactly `span` later, or, if it `watches`, where two bodies touch.
  Attempt cross(double time, double span, Track* track, bool watches);

  Saved save() const;
  void restore(const Saved& saved);

 private:
  // Within the next step h; infinite if there is none.
  double first_contact(double h) const;
  void record(const Motion& from, const Motion& to, Track& track) const;

  Problem problem_;
  std::vector<double> radius_;
  double accuracy_;
  double shortest_step_;
  double longest_step_;
  double next_step_ = 0;  // 0 until it is worked out
  Motion now_;
  Motion spare_;
  Scratch scratch_;
};

}  // namespace orrery::radau
