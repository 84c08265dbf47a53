#pragma once

// Bodies whose energy is conserved once they are alone: a self-bound part, or one body in a smooth potential.

#include "sim/diagnostics/bound_part.hpp"
#include "sim/diagnostics/rerun.hpp"

namespace orrery {

class EnergyTrials {
 public:
  // The run outlives this.
  explicit EnergyTrials(const RunOnTrial& run);

  // `energy_error` is the whole run's, as an energy.
  void check(double elapsed, double energy_error, WorkControl* control, Findings& findings);

 private:
  struct Path {
    double time;
    survey::Member body;
    std::string potential;
  };

  struct PathCase {
    Rerun rerun;
    ErrorCurve curve;
  };

  // A few of one population.
  struct Paths {
    const survey::Population* population;
    std::vector<PathCase> cases;

    std::optional<double> error(double elapsed, WorkControl* control);
  };

  struct Part {
    const survey::Population* population;
    BoundPart energies;
    std::optional<Rerun> rerun;
    std::optional<Paths> paths;  // in place of that, if it has too many bodies
    double first_energy = 0;
    double tried_for = 0;
    double error = 0;
  };

  std::optional<Path> path_outside(survey::Member body, const survey::Population& population) const;
  Path path_within(survey::Member body, const survey::Population& population) const;
  Paths paths_of(const survey::Population& population) const;
  double error_alone(Part& own, double elapsed, WorkControl* control) const;
  void check_parts(double elapsed, double energy_error, WorkControl* control, Findings& findings);

  const RunOnTrial& run_;
  std::vector<Paths> paths_;
  std::vector<Part> parts_;
};

}  // namespace orrery
