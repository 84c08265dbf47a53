#pragma once

// A GPU waits longer for its launches than a CPU takes over a step of a few hundred bodies. So a fast set
// that small takes its steps on the host, by the same code.

#include "core/work_control.hpp"
#include "sim/integrators/leapfrog/kick_drift.hpp"

namespace orrery::leapfrog {

inline constexpr size_t kMostOnHost = 512;

struct Outcome {
  size_t overflowed = kAllFinite;
  double work = 0;           // of the terms
  std::vector<Loss> losses;  // these tracers are left anywhere
};

// How far a whole step has come, which tells whether it will ever end.
struct Progress {
  double start = 0;
  double length = 0;
  size_t steps = 0;
};

class HostSteps {
 public:
  explicit HostSteps(const Plan& plan);
  ~HostSteps();

  // Takes two steps of dt / 2. The accelerations become those at `end`. Bodies are named by their rows here.
  Outcome take_halves(Snapshot& bodies, std::vector<Vec3d>& acceleration, const StepRule& rule,
                      Progress& progress, double start, double end, double dt, WorkControl* control);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace orrery::leapfrog
