#pragma once

#include "sim/bodies.hpp"
#include "sim/plan.hpp"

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

  void evaluate(const Bodies<Exec>& bodies, Vec3d* acceleration, double* potential = nullptr) {
    exec_.mark("force");
    solver_->evaluate(request(bodies, acceleration, potential));
    exec_.mark("integration");
  }

  ForceSolver& solver() { return *solver_; }

 private:
  Exec& exec_;
  const Plan& plan_;
  std::unique_ptr<ForceSolver> solver_;
};

}  // namespace orrery
