#pragma once

#include "sim/forces/force_model.hpp"
#include "sim/state/clock.hpp"

namespace orrery {

// What an integrator works on. All of it outlives the integrator.
template <class Exec>
struct System {
  Exec& exec;
  const Plan& plan;
  Gravity<Exec>& gravity;
  Bodies<Exec>& bodies;
  Clock& clock;
};

// Thrown where a body's position or velocity stops being finite. Simulation puts a name to it.
struct Overflow {
  size_t body;
};

// Thrown where a pair needs steps so short that the run would never end. Simulation puts names to it.
struct Stall {
  size_t body;
  size_t partner;  // the same, if only a fixed potential pulls on the body
};

// A constructor does no heavy work, so that a switch of device answers at once.
template <class Exec>
class Integrator {
 public:
  virtual ~Integrator() = default;

  // Takes up to `max_steps` whole steps, none of which ends after `until`. The steps are the same however
  // they are shared among calls. If it throws, the bodies and the clock are at the end of a whole, good step.
  virtual void advance(int64_t max_steps, double until) = 0;

  // Moves `copy`, a copy of the bodies, on to a time within the next step. The trajectory does not change.
  virtual void advance_copy(Bodies<Exec>& copy, double time) = 0;

  // The length of the next step, where that is not the plan's dt.
  virtual std::optional<double> adapted_step() { return {}; }

  // Frees what the next step can do without, to make room for something else.
  virtual void release_scratch() {}

  // Whatever, beside the bodies and the clock, decides the next steps. Keys start with the integrator's name.
  virtual void save(RestartState& state) = 0;
  virtual void restore(const RestartState& state) = 0;
};

// The one that the system's plan names.
std::unique_ptr<Integrator<CpuExec>> make_integrator(System<CpuExec> system);
std::unique_ptr<Integrator<CudaExec>> make_integrator(System<CudaExec> system);

}  // namespace orrery
