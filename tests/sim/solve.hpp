#pragma once

// Calls a solver or the sum of jerks itself, with no Simulation around it, on either device.

#include <numeric>

#include "exec/buffer.hpp"
#include "sim/forces/direct/jerk_sum.hpp"
#include "sim/forces/sampled_error.hpp"
#include "sim/simulation.hpp"

namespace orrery::test {

// With G = 1. The first `sources` bodies are the sources. If any follow, those alone are the targets.
struct Problem {
  const Snapshot& bodies;
  Softening softening;
  size_t sources = bodies.size();
  bool wants_potential = true;
  size_t samples = 0;  // for sampled_error
};

struct Solution : Forces {
  ForceError sampled;
};

template <class Exec>
struct UploadedProblem {
  Buffer<Vec3d, Exec> position;
  Buffer<double, Exec> mass;
  Buffer<double, Exec> lengths;
  Softening softening;
  Sources sources;

  UploadedProblem(Exec& exec, const Problem& problem)
      : position(exec, problem.bodies.position),
        mass(exec, problem.bodies.mass),
        lengths(exec, {problem.softening.own, problem.softening.own != nullptr ? position.size() : 0}),
        softening{problem.softening.shared, lengths.data(), problem.softening.kernel},
        sources{position.data(), mass.data(), problem.sources,
                std::reduce(problem.bodies.mass.begin(), problem.bodies.mass.end()), softening.own} {}
};

template <class Exec>
Solution solve_on(Exec& exec, const SolverInfo& solver, const SolverOptions& options,
                  const Problem& problem) {
  const UploadedProblem<Exec> uploaded(exec, problem);
  const Softening softening = uploaded.softening;
  ForceRequest request{
      .sources = uploaded.sources, .softening = softening.shared, .kernel = softening.kernel};
  if (problem.sources < problem.bodies.size()) {
    request.separate_targets =
        Points{uploaded.position.data() + problem.sources, problem.bodies.size() - problem.sources,
               softening.own != nullptr ? softening.own + problem.sources : nullptr};
  }
  const Buffer<Vec3d, Exec> acceleration(request.targets().count);
  const Buffer<double, Exec> potential(problem.wants_potential ? acceleration.size() : 0);
  request.acceleration = acceleration.data();
  request.potential = potential.data();
  solver.make(exec, options)->evaluate(request);
  Solution solution;
  solution.acceleration = acceleration.download(exec);
  solution.potential = potential.download(exec);
  if (problem.samples > 0)
    solution.sampled = sampled_error(exec, request, problem.samples, options.force_error);
  return solution;
}

template <class Store>
struct SetDown {
  Store store;
  Sources bodies;
  const Vec3d* velocity;
  uint32_t* list;  // every slot, and then their number

  ORRERY_HD void operator()(size_t i) const {
    list[i] = static_cast<uint32_t>(i);
    if (i < bodies.count) store(i, bodies.mass[i], bodies.position[i], velocity[i]);
  }
};

struct KeepDerivatives {
  Derivatives* all;

  ORRERY_HD void operator()(uint32_t slot, const Derivatives& own) const { all[slot] = own; }
};

// Every body is a source and a target.
template <class Exec>
std::vector<Derivatives> sum_jerks_on(Exec& exec, Precision precision, const Problem& problem) {
  const UploadedProblem<Exec> uploaded(exec, problem);
  const auto count = static_cast<uint32_t>(problem.bodies.size());
  const Buffer<Vec3d, Exec> velocity(exec, problem.bodies.velocity);
  const Buffer<uint32_t, Exec> list(count + 1);
  const Buffer<Derivatives, Exec> found(count);
  JerkSum<Exec> sum(exec, {1, 0, precision, 1, 1});
  const auto store = sum.prepare(uploaded.sources, count, uploaded.softening);
  exec.for_each(count + 1, SetDown<decltype(store)>{store, uploaded.sources, velocity.data(), list.data()});
  sum.run({list.data(), list.data() + count, 0, count}, KeepDerivatives{found.data()});
  return found.download(exec);
}

Solution solve_on_gpu(const SolverInfo& solver, const SolverOptions& options, const Problem& problem);
std::vector<Derivatives> sum_jerks_on_gpu(Precision precision, const Problem& problem);

}  // namespace orrery::test
