#pragma once

#include "sim/forces/force_model.hpp"
#include "sim/integrators/failures.hpp"
#include "sim/state/clock.hpp"

namespace orrery {

// What an integrator works on. All of it outlives the integrator.
template <class Exec>
struct System {
  Exec& exec;
  const Plan& plan;
  ForceModel<Exec>& forces;
  Particles<Exec>& bodies;
  Clock& clock;
  std::vector<Loss>& losses;  // `advance` returns as soon as it has added any

  // A simulation cannot be left with no bodies.
  void report(std::vector<Loss> found) const {
    if (found.size() == bodies.size()) throw Stall{found[0].tracer, found[0].partner};
    losses = std::move(found);
  }

  // On a body that is taking very many steps. A tracer on a tight orbit holds up no other body, and is
  // followed, unless friction may be dragging it ever further in.
  bool gives_up_on(bool is_tracer) const { return !is_tracer || forces.terms().has_dissipation; }
};

// Neither a constructor nor `restore` does heavy work or changes the bodies, so that a change of settings
// answers at once, and changes nothing if it fails.
template <class Exec>
class Integrator {
 public:
  virtual ~Integrator() = default;

  // Takes up to `max_steps` whole steps, none of which ends after `until`. The steps are the same however
  // they are shared among calls. If it throws, the bodies and the clock are at the end of a whole, good step.
  virtual void advance(int64_t max_steps, double until) = 0;

  // Moves `copy`, a copy of the bodies, on to a time within the next step. The trajectory does not change.
  virtual void advance_copy(Particles<Exec>& copy, double time) = 0;

  // The same, if it need only be good enough to draw.
  virtual void sketch_copy(Particles<Exec>& copy, double time) { advance_copy(copy, time); }

  // The length of the next step, where that is not the plan's dt.
  virtual std::optional<double> adapted_step() { return {}; }

  // How far ahead bodies must be looked at for contacts, between whole steps. Next to nothing, for an
  // integrator that watches for them itself and ends its step at one.
  virtual std::optional<double> contact_horizon() { return adapted_step(); }

  // Frees what the next step can do without, to make room for something else.
  virtual void release_scratch() {}

  // Some bodies are about to merge. Gives their accelerations, if it keeps those as a scratch column.
  virtual const Vec3d* before_mergers() { return nullptr; }
  // They have, and the rest are in new slots. Unless `accelerations_hold`, that column is spoiled.
  virtual void after_mergers(bool accelerations_hold) noexcept = 0;

  // The tracers whose flag is not set are about to go. If it throws, nothing has changed.
  virtual void before_losses(const uint8_t* /*is_kept*/) {}

  // Whatever, beside the bodies and the clock, decides the next steps. `restore` takes from the archive only
  // what it uses.
  virtual void save(Archive& archive) = 0;
  virtual void restore(Archive& archive) = 0;
};

// An IntegratorFactory for Method<Exec>.
template <template <class> class Method, class Exec>
std::unique_ptr<Integrator<Exec>> construct(const System<Exec>& system) {
  return std::make_unique<Method<Exec>>(system);
}

template <class Exec>
std::unique_ptr<Integrator<Exec>> make_integrator(const System<Exec>& system) {
  if constexpr (Exec::kIsGpu) {
    return system.plan.integrator->on_gpu(system);
  } else {
    return system.plan.integrator->on_cpu(system);
  }
}

// Steps of one length. Time is counted in steps from an anchor, so that rounding does not pile up.
class FixedSteps {
 public:
  FixedSteps(Clock& clock, double dt) : clock_(clock), anchor_{clock.time, clock.steps, dt} {}

  // How many fit, up to `most`. A step that passes `until` by rounding alone still counts as ending there.
  int64_t fitting(int64_t most, double until) const {
    const double reachable = std::floor((until - anchor_.time) / anchor_.dt + 1e-9) - since_anchor();
    return reachable < static_cast<double>(most) ? static_cast<int64_t>(std::max(reachable, 0.0)) : most;
  }

  void count(int64_t steps) {
    clock_.time = time_after(steps);
    clock_.steps += steps;
  }

  // These three are for one step of any length. After another than dt, the count starts anew.
  bool fits(double step, double until) const {
    return step == anchor_.dt ? fitting(1, until) > 0 : clock_.time + step <= until;
  }

  double end_of(double step) const { return step == anchor_.dt ? time_after(1) : clock_.time + step; }

  void count_one(double step) {
    clock_.time = end_of(step);
    ++clock_.steps;
    if (step != anchor_.dt) anchor_ = {clock_.time, clock_.steps, anchor_.dt};
  }

  double time_after(int64_t steps) const {
    return anchor_.time + (since_anchor() + static_cast<double>(steps)) * anchor_.dt;
  }

  void save(Archive& archive) const { archive.put("step_anchor", anchor_); }

  // A new length of step starts a new count.
  void restore(Archive& archive) {
    const std::optional<Anchor> saved = archive.take<Anchor>("step_anchor");
    if (!saved || saved->dt != anchor_.dt) return;
    require_sound_state(saved->steps >= 0 && saved->steps <= clock_.steps && std::isfinite(saved->time),
                        "step_anchor", "it is not before the clock");
    anchor_ = *saved;
  }

 private:
  struct Anchor {
    double time;
    int64_t steps;
    double dt;

    static constexpr int64_t kVersion = 1;
    template <class Self, class Field>
    static void visit(Self& self, Field& field) {
      field("time", self.time);
      field("steps", self.steps);
      field("dt", self.dt);
    }
  };

  double since_anchor() const { return static_cast<double>(clock_.steps - anchor_.steps); }

  Clock& clock_;
  Anchor anchor_;
};

}  // namespace orrery
