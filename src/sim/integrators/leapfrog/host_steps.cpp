#include "sim/integrators/leapfrog/host_steps.hpp"

#include "exec/cpu_exec.hpp"
#include "sim/integrators/leapfrog/block_steps.hpp"

namespace orrery::leapfrog {
namespace {

Plan on_host(Plan plan) {
  plan.device = {};
  plan.settings.solver = "auto";
  plan.solver = &fastest_all_pairs(plan.device, plan.solver_options.precision, kMostOnHost);
  return plan;
}

}  // namespace

struct HostSteps::Parts {
  Plan plan;
  CpuExec exec{1};
  ForceModel<CpuExec> forces{exec, plan};
  Particles<CpuExec> bodies;
  Clock clock;
  std::vector<Loss> losses;
  BlockSteps<CpuExec> steps{{exec, plan, forces, bodies, clock, losses}};
};

HostSteps::HostSteps(const Plan& plan) : parts_(new Parts{on_host(plan)}) {}
HostSteps::~HostSteps() = default;

Outcome HostSteps::take_halves(Snapshot& bodies, std::vector<Vec3d>& acceleration, const StepRule& rule,
                               Progress& progress, double start, double end, double dt,
                               WorkControl* control) {
  Parts& own = *parts_;
  own.exec.set_control(control);
  own.bodies = Particles<CpuExec>(own.exec, bodies);
  Outcome outcome = own.steps.step_as_fast_set(rule, acceleration.data(), progress, start, end, dt);
  std::copy_n(own.bodies.position(), bodies.size(), bodies.position.data());
  std::copy_n(own.bodies.velocity(), bodies.size(), bodies.velocity.data());
  return outcome;
}

}  // namespace orrery::leapfrog
