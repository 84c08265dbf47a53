#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/simulation_settings.hpp"
#include "sim/forces/solver_table.hpp"
#include "sim/integrators/integrator_info.hpp"

namespace orrery {

// One line of the plan as the user reads it.
struct Choice {
  std::string key;
  std::string value;
  std::string reason;
};

// The size of a system when its run began. Kernels scale by these, and so do the camera and the pace, so a
// restart keeps them.
struct Scales {
  double length = 1;  // the half-mass radius
  double time = 1;    // the crossing time
  double speed = 0;
  Vec3d center{};

  static Scales of(const Statistics& system) {
    return {system.half_mass_radius, system.crossing_time, system.speed, system.center_of_mass};
  }

  static constexpr int64_t kVersion = 1;
  template <class Self, class Field>
  static void visit(Self& self, Field& field) {
    field("length", self.length);
    field("time", self.time);
    field("speed", self.speed);
    field("center", self.center);
  }
};

// The settings, with every "auto" decided. It names only what really takes the steps.
struct Plan {
  SimulationSettings settings;  // as asked for

  Device device;
  const IntegratorInfo* integrator = nullptr;
  // If the integrator sums its own forces, this is the all-pairs solver that stands in for it elsewhere.
  const SolverInfo* solver = nullptr;
  SolverOptions solver_options;
  Reasoned<Precision> suited_precision{};  // to the bodies, whatever the method can do

  double gravitational_constant = 1;
  double dt = 0;
  bool dt_is_a_limit = true;  // otherwise it is only typical of steps that adapt
  double accuracy = 0;        // an adaptive step as a fraction of its time scale; 0 if the steps do not adapt
  double softening = 0;       // of all bodies, or the usual one if they have their own
  bool has_own_softenings = false;
  survey::Reading reading = survey::Reading::AsSurveyed;  // which gave a length to the bodies that had none
  ForceTerms terms;
  double merge_radius = 0;
  Scales scales;

  std::vector<Choice> choices;

  ForceLaw law() const;
  // Of a body as it was surveyed.
  double softening_of(const survey::Member& member, const survey::Survey& survey) const {
    return has_own_softenings ? survey.softening_of(member, reading) : softening;
  }
  std::string_view solver_name() const { return integrator->uses_solver ? solver->name : "direct"; }

  // Settings that give the same trajectory later, when the bodies have moved on. They leave the device free.
  SimulationSettings pinned_settings() const;
  // Those of them that decide how accurate it is.
  SettingsText method() const;
};

// Whether it is a row of the solver table, not "auto" or "direct".
bool names_a_solver(const SimulationSettings& settings);

// Throws a UsageError for an unknown name or settings that cannot go together.
Plan choose_plan(const Statistics& system, const SimulationSettings& settings);

// For one force evaluation with no steps: the softening and precision of a run, with any solver.
Plan plan_forces(const Statistics& system, const SimulationSettings& settings);

// The plan after a change of settings or of the number of bodies. An automatic choice stands unless something
// that it was made from has changed; then it is made from what `measure` says of the bodies now. Of
// `counted`, only the units and the numbers of bodies are read.
Plan reconcile(const Plan& before, const SimulationSettings& settings, const Statistics& counted,
               const std::function<const Statistics&()>& measure);

// The settings that were left on auto, with what they got.
SettingsText automatic_choices(const Plan& plan);

// For a checkpoint, whose `stored` settings hold its automatic choices as if they were set. Those that
// `asked` leaves as they are count as automatic again, so this is what `reconcile` would have given the run.
Plan restore_plan(const Statistics& system, const SettingsText& stored, const SettingsText& automatic,
                  SimulationSettings asked, std::vector<std::string>& notes);

// A setting that stands in the way of a change, or that this machine cannot follow.
struct Conflict {
  std::string key;
  std::string reason;
};

// Those of `standing` that must be chosen afresh for `changes` to hold. It never names one of `changes`.
std::vector<Conflict> find_conflicts(const SettingsText& standing, const SettingsText& changes);

}  // namespace orrery
