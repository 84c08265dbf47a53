#pragma once

#include "sim/forces/direct/jerk_sum.hpp"
#include "sim/forces/terms/term_table.hpp"
#include "sim/planning/plan.hpp"
#include "sim/state/particles.hpp"

namespace orrery {

// A ForceTerms, with its list in the memory of a device.
template <class Exec>
class DeviceTerms {
 public:
  DeviceTerms(Exec& exec, const ForceTerms& terms)
      : list_(exec, terms.list()), sum_(terms.sum(list_.data())) {}

  const terms::TermSum& sum() const { return sum_; }

 private:
  Buffer<terms::Term, Exec> list_;
  terms::TermSum sum_;
};

template <class Exec>
Softening softening_under(const ForceLaw& law, const Particles<Exec>& bodies) {
  const SofteningKernel kernel = kernel_named(law.softening_kernel);
  if (law.has_own_softenings == 0) return {law.softening, nullptr, kernel};
  return {bodies.largest_softening(), bodies.find(kSofteningColumn), kernel};
}

// Everything that accelerates the bodies: their gravity on each other, from a solver, and the terms.
// Integrators take their forces from here, and know nothing of what the terms are.
template <class Exec>
class ForceModel {
 public:
  // The plan outlives this, and its solver may change between calls.
  ForceModel(Exec& exec, const Plan& plan)
      : exec_(exec), plan_(plan), law_(plan.law()), terms_(exec, plan.terms) {}

  const terms::TermSum& terms() const { return terms_.sum(); }

  Softening softening(const Particles<Exec>& bodies) const { return softening_under(law_, bodies); }

  // What depends on positions alone: the bodies' gravity and the potentials. The solver is the plan's, unless
  // another is given.
  void evaluate(const Particles<Exec>& bodies, double time, Vec3d* acceleration, double* potential = nullptr,
                ForceSolver* with = nullptr) {
    exec_.mark("force");
    evaluate_mutual(bodies, request(bodies, acceleration, potential), with != nullptr ? *with : solver());
    if (plan_.terms.has_potentials())
      exec_.for_each(bodies.size(), AddPotentials{terms(), time, bodies.position(), acceleration, potential});
    exec_.mark("integration");
  }

  // For every body, with the tracers as sources without mass.
  ForceRequest request(const Particles<Exec>& bodies, Vec3d* acceleration,
                       double* potential = nullptr) const {
    return request({bodies.position(), bodies.mass(), bodies.size(), bodies.total_mass()}, softening(bodies),
                   acceleration, potential);
  }

  ForceRequest request(Sources sources, const Softening& lengths, Vec3d* acceleration,
                       double* potential) const {
    sources.softening = lengths.own;
    return {.sources = sources,
            .gravitational_constant = plan_.gravitational_constant,
            .softening = lengths.shared,
            .kernel = lengths.kernel,
            .acceleration = acceleration,
            .potential = potential};
  }

  // The bodies' gravity alone. `all` is a request for every body.
  void evaluate_mutual(const Particles<Exec>& bodies, ForceRequest all, ForceSolver& with) {
    // A few tracers cost less as sources without mass than in a call of their own.
    if (bodies.tracer_count() * 8 <= bodies.size()) return with.evaluate(all);
    const size_t massive = bodies.massive_count();
    if (massive == 0) {
      exec_.zero(all.acceleration, bodies.size());
      if (all.potential != nullptr) exec_.zero(all.potential, bodies.size());
      return;
    }
    all.sources.count = massive;
    const double* lengths = all.sources.softening;
    with.evaluate(all);
    all.separate_targets = Points{bodies.position() + massive, bodies.tracer_count(),
                                  lengths != nullptr ? lengths + massive : nullptr};
    all.acceleration += massive;
    if (all.potential != nullptr) all.potential += massive;
    with.evaluate(all);
  }

  // For an integrator that wants jerks too, for a few targets at a time.
  JerkSum<Exec> make_jerk_sum() const {
    return {exec_,
            {plan_.gravitational_constant, plan_.softening, plan_.solver_options.precision,
             plan_.scales.length, plan_.scales.time}};
  }

  // Calls `work`, which evaluates these bodies in the same way each time and has done so once already.
  template <class Work>
  void repeat(const Particles<Exec>& bodies, int64_t times, const Work& work) {
    if (times > 0 && solver().is_replayable(bodies.size())) return exec_.repeat(times, work);
    for (; times > 0; --times) work();
  }

  ForceSolver& solver() { return solver(*plan_.solver); }

  // For some of the bodies. A solver that was asked for by name takes them too, unless they are too few for
  // it.
  const SolverInfo& solver_for(size_t sources, size_t targets) const {
    const Precision precision = plan_.solver_options.precision;
    if (plan_.solver->all_pairs && names_a_solver(plan_.settings)) return *plan_.solver;
    // A few targets among many sources cost a tree about as much as this many bodies do among themselves.
    const size_t count = std::min(sources, 16 * targets);
    return plan_.solver->all_pairs ? fastest_all_pairs(plan_.device, precision, count)
                                   : fastest_solver(plan_.device, precision, count);
  }

  ForceSolver& solver(const SolverInfo& info) { return solver(info, plan_.solver_options.precision); }

  // Each is made when it is first needed, and then kept with its buffers.
  ForceSolver& solver(const SolverInfo& info, Precision precision) {
    std::unique_ptr<ForceSolver>& made = solvers_[{&info, precision}];
    if (!made) {
      SolverOptions options = plan_.solver_options;
      options.precision = precision;
      made = info.make(exec_, options);
    }
    return *made;
  }

  // An integrator that sums its own forces resolves binaries whose energy a coarser solver would misjudge.
  ForceSolver& auditing_solver(const Particles<Exec>& bodies) {
    if (plan_.integrator->uses_solver) return solver();
    return solver(fastest_all_pairs(plan_.device, Precision::Double, bodies.massive_count()),
                  Precision::Double);
  }

  struct AddPotentials {
    terms::TermSum terms;
    double time;
    const Vec3d* position;
    Vec3d* acceleration;
    double* potential;

    ORRERY_HD void operator()(size_t i) const {
      const terms::Effect<double> effect = terms.potentials(position[i], time);
      acceleration[i] += effect.acceleration;
      if (potential != nullptr) potential[i] += effect.potential;
    }
  };

 private:
  Exec& exec_;
  const Plan& plan_;
  ForceLaw law_;
  DeviceTerms<Exec> terms_;
  std::map<std::pair<const SolverInfo*, Precision>, std::unique_ptr<ForceSolver>> solvers_;
};

}  // namespace orrery
