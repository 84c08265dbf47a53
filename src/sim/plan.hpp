#pragma once

#include "core/simulation_settings.hpp"
#include "sim/forces/solver_table.hpp"
#include "sim/integrators/integrator_info.hpp"
#include "sim/profile.hpp"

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
  double softening = 0;
  std::vector<Choice> choices;

  // Settings that give the same trajectory later, when the profile has moved on. They leave the device free.
  SimulationSettings pinned_settings() const;
};

// Throws a UsageError for an unknown name or settings that cannot go together.
Plan choose_plan(const Profile& profile, const SimulationSettings& settings);

}  // namespace orrery
