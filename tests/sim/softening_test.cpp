#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>

#include "core/names.hpp"
#include "sim/forces/direct/cpu_jerk_sum.hpp"
#include "solve.hpp"
#include "support/environment.hpp"
#include "support/exact_forces.hpp"
#include "support/shapes.hpp"

using namespace orrery;
using Catch::Matchers::WithinRel;

namespace {

constexpr SofteningKernel kKernels[] = {SofteningKernel::Plummer, SofteningKernel::Spline};
constexpr Precision kPrecisions[] = {Precision::Single, Precision::Double};

std::string describe(const test::Problem& problem) {
  return (problem.softening.kernel == SofteningKernel::Spline ? "the spline, " : "Plummer's kernel, ") +
         std::to_string(problem.sources) + " sources of " + std::to_string(problem.bodies.size()) + " bodies";
}

test::Solution solve(const std::string& device, std::string_view name, const SolverOptions& options,
                     const test::Problem& problem, int threads = 0) {
  const SolverInfo& solver = find_by_name(solver_table(), name, "solver");
  if constexpr (ORRERY_BUILT_WITH_CUDA) {
    if (device == "gpu") return test::solve_on_gpu(solver, options, problem);
  }
  CpuExec exec(threads);
  return test::solve_on(exec, solver, options, problem);
}

std::vector<Derivatives> sum_jerks([[maybe_unused]] const std::string& device, Precision precision,
                                   const test::Problem& problem) {
  if constexpr (ORRERY_BUILT_WITH_CUDA) {
    if (device == "gpu") return test::sum_jerks_on_gpu(precision, problem);
  }
  CpuExec exec;
  return test::sum_jerks_on(exec, precision, problem);
}

// Those that have loops of their own for any softening.
std::vector<std::string_view> general_solvers(const std::string& device) {
  std::vector<std::string_view> names;
  for (const SolverInfo& solver : solver_table()) {
    if (solver.has_any_softening && solver.runs_on(parse_device(device))) names.push_back(solver.name);
  }
  return names;
}

// Compares solvers with exact sums for some of the targets.
class Judge {
 public:
  Judge(std::string device, const test::Problem& problem, size_t samples)
      : device_(std::move(device)), problem_(problem) {
    const size_t first = problem.sources < problem.bodies.size() ? problem.sources : 0;
    chosen_ = sample_indices(problem.bodies.size() - first, samples);
    std::vector<size_t> bodies = chosen_;
    for (size_t& index : bodies) index += first;
    const bool is_for_fmm_alone = problem.bodies.size() > 10'000;
    exact_ = is_for_fmm_alone ? test::forces_in_double(problem.bodies, problem.softening, bodies)
                              : test::exact_forces(problem.bodies, problem.softening, bodies);
  }

  void check(std::string_view solver, Precision precision, double force_error = 1e-3) {
    INFO(solver << " in " << precision_name(precision) << " to " << force_error << " with "
                << describe(problem_));
    const double allowed = solver == "fmm" ? force_error : precision == Precision::Single ? 1e-5 : 1e-13;
    const test::Solution found =
        solve(device_, solver, {.precision = precision, .force_error = force_error}, problem_);
    std::vector<Vec3d> accelerations;
    std::vector<Vec3d> potentials;
    std::vector<Vec3d> exact_potentials;
    for (size_t k = 0; k < chosen_.size(); ++k) {
      accelerations.push_back(found.acceleration[chosen_[k]]);
      if (!problem_.wants_potential) continue;
      potentials.push_back({found.potential[chosen_[k]], 0, 0});
      exact_potentials.push_back({exact_.potential[k], 0, 0});
    }
    const ForceError error =
        compare_forces(accelerations, exact_.acceleration, exact_.sum_of_sizes, force_error);
    CHECK(error.p99 < allowed);
    CHECK(error.max < 20 * allowed);
    if (problem_.wants_potential) CHECK(compare_forces(potentials, exact_potentials).p99 < allowed);
  }

  // Steps take another path than measurements of the energy, without the potential.
  void check_every_way(std::string_view solver) {
    for (const Precision precision : kPrecisions) {
      for (const bool wants_potential : {true, false}) {
        problem_.wants_potential = wants_potential;
        check(solver, precision);
      }
    }
  }

 private:
  std::string device_;
  test::Problem problem_;
  std::vector<size_t> chosen_;
  test::ExactForces exact_;
};

const test::Mixture& mixture(std::string_view name) {
  return find_by_name(test::mixtures(), name, "mixture");
}

// By Simpson's rule.
template <class Function>
double integral(double from, double to, const Function& function) {
  constexpr int kSteps = 2000;
  const double step = (to - from) / kSteps;
  double sum = function(from) + function(to);
  for (int k = 1; k < kSteps; ++k) sum += (k % 2 == 1 ? 4 : 2) * function(from + k * step);
  return sum * step / 3;
}

}  // namespace

TEST_CASE("The spline is the field of a ball of cubic density") {
  constexpr double kLength = 0.7;
  constexpr double kSupport = 2.8 * kLength;
  const auto density = [](double r) {
    const double u = r / kSupport;
    return std::pow(std::max(1 - u, 0.0), 3) - 4 * std::pow(std::max(0.5 - u, 0.0), 3);
  };
  const auto shells = [&](double r) { return r * r * density(r); };
  const double total = integral(0, kSupport, shells);
  for (const double u : {1e-3, 0.1, 0.3, 0.499, 0.501, 0.7, 0.95, 1.0, 1.5}) {
    CAPTURE(u);
    const double r = u * kSupport;
    const double inside = integral(0, r, shells) / total;
    const double from_outside =
        integral(r, std::max(r, kSupport), [&](double s) { return s * density(s); }) / total;
    const SoftenedPair pair({r, 0, 0}, kLength, SofteningKernel::Spline);
    CHECK_THAT(pair.acceleration(1).x, WithinRel(inside / (r * r), 1e-10));
    CHECK_THAT(pair.potential(1), WithinRel(-inside / r - from_outside, 1e-10));
    CHECK_THAT(pair.jerk(1, {1, 0, 0}).x,
               WithinRel(shells(r) / total / (r * r) - 2 * inside / (r * r * r), 1e-9));
  }
  const SoftenedPair at_centre({}, kLength, SofteningKernel::Spline);
  CHECK_THAT(at_centre.potential(1), WithinRel(-1 / kLength, 1e-15));
  CHECK(at_centre.acceleration(1) == Vec3d{});
  CHECK(is_finite(at_centre.jerk(1, {1, 0, 0})));
}

TEST_CASE("Solvers give each pair the larger of its lengths, under either kernel", "[gpu]") {
  const std::string device = test::each_device();
  for (const test::Mixture& mixed : test::mixtures()) {
    INFO(mixed.name);
    const test::SoftenedBodies system = mixed.make(device == "cpu" ? 3001 : 5001);
    for (const SofteningKernel kernel : kKernels) {
      Judge judge(device, {system.bodies, system.softening(kernel)}, 300);
      for (const std::string_view solver : general_solvers(device)) judge.check_every_way(solver);
      judge.check("fmm", Precision::Single, 1e-5);
    }
  }
}

TEST_CASE("Separate targets bring their own lengths, however few they or the sources are",
          "[gpu][sanitize]") {
  const std::string device = test::each_device();
  for (const auto& [sources, targets] : {std::pair{9001, 1}, {5003, 37}, {2100, 700}, {3, 3001}, {1, 1}}) {
    test::SoftenedBodies system = mixture("lengths over three decades").make(sources + targets);
    std::fill_n(system.bodies.mass.begin() + sources, targets, 0);
    for (const Softening& softening :
         {system.softening(kKernels[0]), system.softening(kKernels[1]), Softening{0.05}}) {
      Judge judge(device, {system.bodies, softening, static_cast<size_t>(sources)}, 200);
      for (const std::string_view solver : general_solvers(device)) judge.check_every_way(solver);
    }
  }
}

TEST_CASE("Every solver takes any softening, and repeats its bits", "[gpu][sanitize]") {
  const std::string device = test::each_device();
  test::SoftenedBodies system = mixture("disc in a halo").make(2500);
  const size_t sources = GENERATE(2500, 2450);
  std::fill(system.bodies.mass.begin() + static_cast<ptrdiff_t>(sources), system.bodies.mass.end(), 0);
  for (const SofteningKernel kernel : kKernels) {
    const test::Problem problem{system.bodies, system.softening(kernel), sources, true, 200};
    for (const SolverInfo& solver : solver_table()) {
      if (!solver.runs_on(parse_device(device))) continue;
      INFO(solver.name << " with " << describe(problem));
      const test::Solution found = solve(device, solver.name, {}, problem);
      const test::Solution again = solve(device, solver.for_any_softening().name, {}, problem, 1);
      CHECK((found.acceleration == again.acceleration && found.potential == again.potential));
      CHECK(found.sampled.p99 < (solver.all_pairs ? 1e-5 : 1e-3));
    }
  }
}

TEST_CASE("Bodies at one point feel the potential of the larger length, and no force", "[gpu]") {
  const std::string device = test::each_device();
  test::SoftenedBodies system;
  for (size_t i = 0; i < 301; ++i) {
    system.bodies.add(1, {3, 4, 5}, {});
    system.lengths.push_back(i == 0 ? 0 : i % 2 == 0 ? 0.25 : 0.5);
  }
  for (const SofteningKernel kernel : kKernels) {
    for (const std::string_view solver : general_solvers(device)) {
      INFO(solver);
      const test::Solution found = solve(device, solver, {}, {system.bodies, system.softening(kernel)});
      CHECK((found.acceleration == std::vector<Vec3d>(system.bodies.size())));
      CHECK_THAT(found.potential[0], WithinRel(-150 / 0.25 - 150 / 0.5, 1e-5));
      CHECK_THAT(found.potential[1], WithinRel(-300 / 0.5, 1e-5));
      CHECK_THAT(found.potential[2], WithinRel(-150 / 0.25 - 150 / 0.5, 1e-5));
    }
  }
}

TEST_CASE("fmm keeps its error among mixed softenings at a size where it is the default", "[gpu]") {
  const std::string device = test::each_device();
  for (const test::Mixture& mixed : test::mixtures()) {
    INFO(mixed.name);
    test::SoftenedBodies system = mixed.make(device == "cpu" ? 30'001 : 120'001);
    for (Vec3d& position : system.bodies.position) position += Vec3d{1e5, -3e4, 0.1};
    for (const SofteningKernel kernel : kKernels) {
      Judge judge(device, {system.bodies, system.softening(kernel)}, 500);
      for (const double error : {1e-2, 1e-3}) judge.check("fmm", Precision::Single, error);
      if (device == "gpu") judge.check("fmm", Precision::Single, 1e-5);
    }
  }
}

TEST_CASE("The jerk is the rate of change of the softened acceleration", "[gpu][sanitize]") {
  const std::string device = test::each_device();
  for (const char* name :
       {"one long length", "point masses among softened bodies", "lengths over three decades"}) {
    const test::SoftenedBodies system = mixture(name).make(531);
    const std::vector<size_t> all = sample_indices(system.bodies.size(), system.bodies.size());
    for (const SofteningKernel kernel : kKernels) {
      const test::Problem problem{system.bodies, system.softening(kernel)};
      const auto accelerations_at = [&](double time) {
        Snapshot moved = system.bodies;
        for (const size_t i : all) moved.position[i] += time * moved.velocity[i];
        return test::exact_forces(moved, problem.softening, all).acceleration;
      };
      constexpr double kStep = 1e-6;
      std::vector<Vec3d> rates = accelerations_at(kStep);
      const std::vector<Vec3d> before = accelerations_at(-kStep);
      for (const size_t i : all) rates[i] = (rates[i] - before[i]) / (2 * kStep);
      for (const Precision precision : kPrecisions) {
        INFO(name << " in " << precision_name(precision) << " with " << describe(problem));
        std::vector<Vec3d> accelerations;
        std::vector<Vec3d> jerks;
        for (const Derivatives& found : sum_jerks(device, precision, problem)) {
          accelerations.push_back(found.acceleration);
          jerks.push_back(found.jerk);
        }
        const bool is_single = precision == Precision::Single;
        CHECK(compare_forces(accelerations, accelerations_at(0)).max < (is_single ? 1e-5 : 1e-13));
        CHECK(compare_forces(jerks, rates).max < (is_single ? 1e-4 : 1e-7));
      }
    }
  }
}
