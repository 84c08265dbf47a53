#pragma once

#include "sim/planning/plan.hpp"
#include "sim/state/particles.hpp"

namespace orrery {

// Everything that pulls on the bodies.
template <class Exec>
class Gravity {
 public:
  Gravity(Exec& exec, const Plan& plan)
      : exec_(exec), plan_(plan), solver_(plan.solver->make(exec, plan.solver_options)) {}

  ForceRequest request(const Bodies<Exec>& bodies, Vec3d* acceleration, double* potential = nullptr) const {
    return {.sources = bodies.sources(),
            .gravitational_constant = plan_.gravitational_constant,
            .softening = plan_.softening,
            .acceleration = acceleration,
            .potential = potential};
  }

  // Of the bodies and the fixed potential together.
  void evaluate(const Bodies<Exec>& bodies, Vec3d* acceleration, double* potential = nullptr) {
    exec_.mark("force");
    evaluate_mutual(bodies, request(bodies, acceleration, potential));
    if (!plan_.fixed.empty())
      exec_.for_each(bodies.size(), AddFixed{plan_.fixed, bodies.position.data(), acceleration, potential});
    exec_.mark("integration");
  }

  // Of the bodies on each other. `all` is a request for every body.
  void evaluate_mutual(const Bodies<Exec>& bodies, const ForceRequest& all) {
    // A few tracers cost less as sources without mass than in a call of their own.
    if (bodies.tracer_count() * 8 <= bodies.size()) return solver_->evaluate(all);
    const size_t count = bodies.size();
    const size_t massive = bodies.massive_count;
    const InSlots sorted{position_.resize(count), mass_.resize(count), acceleration_.resize(count),
                         all.potential != nullptr ? potential_.resize(count) : nullptr};
    exec_.for_each(count, Gather{bodies.slots(), all.sources, sorted});
    if (massive > 0) {
      ForceRequest part = all;
      part.sources = {sorted.position, sorted.mass, massive, bodies.total_mass};
      part.acceleration = sorted.acceleration;
      part.potential = sorted.potential;
      solver_->evaluate(part);
      part.separate_targets = Points{sorted.position + massive, count - massive};
      part.acceleration += massive;
      if (part.potential != nullptr) part.potential += massive;
      solver_->evaluate(part);
    }
    exec_.for_each(count, Scatter{bodies.slots(), sorted, all.acceleration, all.potential});
  }

  // Calls `work`, which evaluates these bodies in the same way each time and has done so once already.
  template <class Work>
  void repeat(const Bodies<Exec>& bodies, int64_t times, const Work& work) {
    if (times > 0 && solver_->is_replayable(bodies.size())) return exec_.repeat(times, work);
    for (; times > 0; --times) work();
  }

  ForceSolver& solver() { return *solver_; }

  struct InSlots {
    Vec3d* position;
    double* mass;
    Vec3d* acceleration;
    double* potential;
  };

  struct Gather {
    Slots slots;
    Sources bodies;
    InSlots sorted;

    ORRERY_HD void operator()(size_t slot) const {
      sorted.position[slot] = bodies.position[slots.body(slot)];
      sorted.mass[slot] = bodies.mass[slots.body(slot)];
      if (bodies.total_mass > 0) return;
      sorted.acceleration[slot] = {};
      if (sorted.potential != nullptr) sorted.potential[slot] = 0;
    }
  };

  struct Scatter {
    Slots slots;
    InSlots sorted;
    Vec3d* acceleration;
    double* potential;

    ORRERY_HD void operator()(size_t slot) const {
      acceleration[slots.body(slot)] = sorted.acceleration[slot];
      if (potential != nullptr) potential[slots.body(slot)] = sorted.potential[slot];
    }
  };

  struct AddFixed {
    FixedPotential fixed;
    const Vec3d* position;
    Vec3d* acceleration;
    double* potential;

    ORRERY_HD void operator()(size_t i) const {
      const FixedField field = fixed.at(position[i]);
      acceleration[i] += field.acceleration;
      if (potential != nullptr) potential[i] += field.potential;
    }
  };

 private:
  Exec& exec_;
  const Plan& plan_;
  std::unique_ptr<ForceSolver> solver_;
  Buffer<Vec3d, Exec> position_;
  Buffer<double, Exec> mass_;
  Buffer<Vec3d, Exec> acceleration_;
  Buffer<double, Exec> potential_;
};

}  // namespace orrery
