#pragma once

// Solvers timed on the same bodies: the rows of `orrery bench` and of the Race panel.

#include <functional>

#include "sim/simulation.hpp"

namespace orrery {

struct RaceRow {
  const SolverInfo* solver = nullptr;
  std::string_view solver_name;  // of what took the steps
  Device device;
  Precision precision = Precision::Single;
  size_t count = 0;
  size_t massive_count = 0;
  // Below `count` for a solver too slow to finish. It was timed on this many of the bodies, and the times
  // were scaled up by the number of pairs.
  size_t timed_count = 0;
  double force_milliseconds = 0;
  double step_milliseconds = 0;
  ForceError error;
  std::optional<KernelResources> kernel;

  bool is_partial() const { return timed_count < count; }
  // N^2, less the pulls of tracers, over the time of a step. For a solver that skips pairs, the rate that all
  // pairs would need.
  double interactions_per_second() const;
  // At the customary 20 operations an interaction, of what the card's ordinary lanes can do.
  std::optional<double> share_of_peak() const;
};

struct RacePatience {
  double measuring_seconds;  // for each of the forces and the steps
  double longest_evaluation_seconds;
};

// One for every solver on every device that `asked` allows, in the table's order.
std::vector<SimulationSettings> race_entrants(const Statistics& statistics, const SimulationSettings& asked);

// Warms up, measures the error, then times forces and whole steps. Unless one is set, the integrator is that
// for galaxies, which takes its forces from the solver.
RaceRow race(
    const Snapshot& bodies, SimulationSettings settings, RacePatience patience, WorkControl* control,
    const std::function<void(double)>& on_progress = [](double) {});

}  // namespace orrery
