#pragma once

// Bodies on their orbits, under the run's settings and under the best there are.

#include <deque>

#include "sim/diagnostics/rerun.hpp"

namespace orrery {

class OrbitTrials {
 public:
  // The run outlives this.
  explicit OrbitTrials(const RunOnTrial& run);

  void check(double elapsed, double force_error, WorkControl* control, Findings& findings);

 private:
  // One orbit, with the few bodies that decide it.
  struct Case {
    const survey::SampledOrbit* orbit;
    Rerun as_run;
    Rerun exact;
    ErrorCurve curve;
    double softening_effect;  // on the pull at pericentre, as a share

    std::optional<double> error(double elapsed, WorkControl* control);
  };

  // A few masses with their satellites. It sees the close encounters that no single orbit foretells.
  struct Family {
    std::vector<survey::Member> bodies;  // the heaviest is first
    Rerun as_run;
    Rerun exact;
    ErrorCurve curve;
    std::optional<Rerun> only_softened;
    double by_softening = 0;  // the greatest miss of that
    uint32_t worst = 0;       // the population with the greatest miss
  };

  std::vector<const survey::SampledOrbit*> choose_orbits() const;
  SimulationSettings best_settings() const;
  std::vector<survey::Member> as_sharp(std::vector<survey::Member> bodies) const;
  void add_orbit(const survey::SampledOrbit& orbit);
  void add_family();
  size_t check_family(double elapsed, WorkControl* control, Findings& findings);

  const RunOnTrial& run_;
  std::deque<Case> cases_;
  std::optional<Family> family_;
};

}  // namespace orrery
