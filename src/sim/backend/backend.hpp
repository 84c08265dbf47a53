#pragma once

#include "sim/simulation.hpp"
#include "sim/state/clock.hpp"

namespace orrery {

// The part of a Simulation that lives on one device. BackendOn<Exec> is its only implementation.
class Backend {
 public:
  using Moment = Simulation::Moment;

  virtual ~Backend() = default;

  virtual const Plan& plan() const = 0;
  virtual const Clock& clock() const = 0;
  virtual void set_control(WorkControl* control) = 0;
  // The plan's device and threads must be the present ones.
  virtual void replan(const Plan& plan) = 0;

  // The integrator starts afresh.
  virtual void replace_bodies(const Snapshot& state, const Plan& plan) = 0;
  // See ContactFinder.
  virtual std::vector<uint32_t> find_contacts(const Snapshot& labels) = 0;

  virtual void advance(int64_t max_steps, double until) = 0;
  virtual std::vector<PhaseTime> timed_step(double until) = 0;

  // Fills in the masses, positions and velocities.
  virtual void download(Snapshot& snapshot, Moment moment) = 0;
  virtual void save_integrator(RestartState& state) = 0;
  virtual BodyState body(size_t index) = 0;
  virtual void copy_bodies(const BodyArrays& to, Moment moment) = 0;
  virtual void move_bodies(const Vec3d* position, const Vec3d* velocity, Moment moment) = 0;
  virtual void pack(const Snapshot& labels, Frame& frame, Moment moment) = 0;
  virtual Diagnostics diagnostics(Moment moment, const ForceLaw& law) = 0;
  virtual std::array<double, 3> lagrangian_radii() = 0;
  virtual Forces forces() = 0;
  virtual ForceError force_error(size_t samples) = 0;
  virtual double time_forces(int64_t times) = 0;
  virtual std::optional<KernelResources> main_kernel() = 0;
  virtual std::vector<CellBox> cell_boxes(size_t most) = 0;
};

// `state` is at the clock's time, with the integrator's part of the restart state.
using BackendFactory = std::unique_ptr<Backend>(const Plan& plan, const Snapshot& state, Clock clock);
BackendFactory make_cpu_backend, make_cuda_backend;

}  // namespace orrery
