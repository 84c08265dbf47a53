#pragma once

#include "core/simulation_settings.hpp"
#include "sim/forces/force_law.hpp"
#include "sim/forces/solver_table.hpp"
#include "sim/integrators/integrator_info.hpp"
#include "sim/planning/statistics.hpp"

namespace orrery {

// One line of the plan as the user reads it.
struct Choice {
  std::string key;
  std::string value;
  std::string reason;
};

// The settings, with every "auto" decided.
struct Plan {
  SimulationSettings settings;  // as asked for
  Device device;
  const SolverInfo* solver = nullptr;
  SolverOptions solver_options;
  const IntegratorInfo* integrator = nullptr;
  double gravitational_constant = 1;
  double dt = 0;
  bool dt_is_a_limit = true;  // otherwise it is only typical of steps that adapt
  double accuracy = 0;        // an adaptive step as a fraction of its time scale
  double softening = 0;
  FixedPotential fixed;
  double merge_radius = 0;
  double length_scale = 1;
  double time_scale = 1;
  std::vector<Choice> choices;

  ForceLaw law() const { return {gravitational_constant, softening, settings.damping, fixed}; }

  // Settings that give the same trajectory later, when the statistics has moved on. They leave the device
  // free.
  SimulationSettings pinned_settings() const;
};

// Throws a UsageError for an unknown name or settings that cannot go together.
Plan choose_plan(const Statistics& statistics, const SimulationSettings& settings);

}  // namespace orrery
