#pragma once

#include <array>
#include <memory>

#include "sim/simulation.hpp"
#include "sim/state/clock.hpp"

namespace orrery {

// The part of a Simulation that lives on one device. BackendOn<Exec> is its only implementation. Arrays and
// indices are in the user's order here, and a call that throws leaves a whole state.
class Backend {
 public:
  using Moment = Simulation::Moment;

  struct Census {
    size_t count;
    size_t massive_count;
  };

  virtual ~Backend() = default;

  virtual const Plan& plan() const = 0;
  virtual const Clock& clock() const = 0;
  virtual Census census() const = 0;
  virtual void set_control(WorkControl* control) = 0;

  // The plan's device and threads must be the present ones.
  virtual void replan(const Plan& plan) = 0;
  // For a plan that differs in its solver alone. The integrator goes on as it is.
  virtual void change_solver(Plan plan) = 0;

  // These two throw an Overflow or a Stall, as does anything that takes a Moment. They stop early when
  // tracers are lost, and `remove_lost` must then come next.
  virtual void advance(int64_t max_steps, double until) = 0;
  virtual std::vector<PhaseTime> timed_step(double until) = 0;
  virtual size_t index_of(size_t slot) = 0;
  virtual double next_step() = 0;

  struct Removal : MergerEvent {
    bool is_contact;
  };

  virtual bool has_lost_tracers() const = 0;
  virtual std::vector<Removal> remove_lost() = 0;

  // See collisions::Merging.
  virtual void merge_contacts(MergerChange& change) = 0;
  // See Particles::prune.
  virtual void prune(Labels& labels) = 0;

  // Fills in the quantities.
  virtual void download(Snapshot& snapshot, Moment moment) = 0;
  virtual void save_integrator(Archive& archive) = 0;
  virtual BodyState body(size_t index) = 0;
  virtual void copy_bodies(const BodyArrays& to, Moment moment) = 0;
  virtual void move_bodies(const Vec3d* position, const Vec3d* velocity, Moment moment) = 0;
  // See FramePacker.
  virtual void pack(const Labels& labels, std::optional<size_t> followed, Frame& frame, Moment moment) = 0;

  // Under any force law, so that a change of it can be booked.
  // With `error`, it also checks the forces on some bodies against exact sums.
  virtual Diagnostics diagnostics(Moment moment, const ForceLaw& law, const ForceTerms& terms,
                                  ForceError* error = nullptr) = 0;
  virtual std::array<double, 3> lagrangian_radii() = 0;
  virtual Forces forces() = 0;
  virtual ForceError force_error(size_t samples) = 0;
  virtual double time_forces(int64_t times) = 0;
  virtual std::optional<KernelResources> main_kernel() = 0;
  virtual std::vector<CellBox> cell_boxes(size_t most) = 0;
};

// `state` is at the clock's time. The integrator takes its own part out of the restart state.
using BackendFactory = std::unique_ptr<Backend>(const Plan& plan, Snapshot& state, Clock clock);
BackendFactory make_cpu_backend, make_cuda_backend;

}  // namespace orrery
