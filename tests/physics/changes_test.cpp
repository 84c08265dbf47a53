// What a change of settings, or a restart with other ones, keeps and chooses anew.

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "core/settings.hpp"
#include "physics/systems.hpp"

using namespace orrery;
using namespace orrery::test;

namespace {

std::string choice_of(const Simulation& simulation, std::string_view key) {
  return std::ranges::find(simulation.plan().choices, key, &Choice::key)->value;
}

ErrorCode code_of(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    return error.code();
  }
  FAIL("nothing was thrown");
  return {};
}

}  // namespace

TEST_CASE("After the advice is followed, the later steps are judged alone and the error before is stated") {
  Simulation coarse(figure_eight(), {.integrator = "leapfrog", .dt = 0.25});
  const Health bad = health_at(coarse, 2);
  REQUIRE(bad.cure.at("integrator") == "radau");
  // Whether or not the error was looked at just before the change.
  coarse.advance(GENERATE(0, 3));
  const bool restarts = GENERATE(false, true);
  Simulation cured = restarts ? Simulation(coarse.snapshot(), {}) : std::move(coarse);
  if (!restarts) cured.configure({});
  if (GENERATE(false, true)) CHECK_FALSE(cured.health().accurate);

  cured.advance(Simulation::kAnySteps, 6);
  const Health health = cured.health(6);
  CHECK(health.accurate);
  CHECK(health.cure.empty());
  CHECK(health.energy_error > 1e-3);
  CHECK_THAT(health.verdict, ContainsSubstring("accurate since") && ContainsSubstring("inherited"));
  CHECK(resume(cured.snapshot(6), "cpu").health(6).verdict == health.verdict);
}

TEST_CASE("An inherited error does not hide a new one") {
  Simulation simulation(figure_eight(), {.integrator = "leapfrog", .dt = 0.25});
  simulation.advance(4);
  simulation.configure({.integrator = "leapfrog", .dt = 0.3});
  simulation.advance(5);
  const Health health = simulation.health();
  CHECK_FALSE(health.accurate);
  CHECK_THAT(health.verdict, ContainsSubstring("too long") && ContainsSubstring("inherited"));
}

TEST_CASE("The books open at the first step, whether or not anyone looks") {
  Simulation watched(figure_eight(), {.integrator = "leapfrog", .dt = 0.25});
  Simulation unwatched(figure_eight(), watched.plan().settings);
  unwatched.advance(8);
  CHECK(unwatched.health().energy_error == health_at(watched, 2).energy_error);
  CHECK_FALSE(unwatched.health().accurate);
}

TEST_CASE("After mergers, a change of threads or device keeps every other choice", "[gpu]") {
  const std::string device = each_device();
  SimulationSettings settings{.device = "cpu", .precision = "double", .merge = true, .merge_radius = 0.06};
  if (GENERATE(false, true)) settings.softening = 0.05;
  Simulation simulation(plummer_sphere(110), settings);
  const SimulationSettings chosen = simulation.plan().pinned_settings();
  simulation.advance(Simulation::kAnySteps, 3);
  REQUIRE(simulation.size() < kMostPointMasses);
  settings.device = device;
  settings.threads = 1;
  simulation.configure(settings);
  CHECK(simulation.plan().pinned_settings() == chosen);
  CHECK(simulation.plan().integrator->name != "radau");
}

TEST_CASE("A choice that is made anew goes by the bodies as they are, from a checkpoint or live") {
  Snapshot cold = plummer_sphere(400);
  std::ranges::fill(cold.kind, Kind::Dark);
  std::ranges::fill(cold.velocity, Vec3d{});
  Simulation simulation(cold, {.dt = 0.01, .softening = 0.1});
  const double at_start = Simulation(cold, {}).plan().softening;
  const double time = GENERATE(1.5, 1.504);
  Snapshot later = run_until(simulation, time);
  const double from_checkpoint = Simulation(later, {}).plan().softening;
  later.restart.clear();
  CHECK(from_checkpoint == Simulation(later, {}).plan().softening);
  CHECK(from_checkpoint < at_start / 2);
  simulation.configure({});
  CHECK_THAT(simulation.plan().softening, WithinRel(from_checkpoint, time == 1.5 ? 0 : 0.1));
}

TEST_CASE("The plan names the precision and the solver that take the steps") {
  const char* integrator = GENERATE("hermite", "radau");
  Simulation asked(plummer_sphere(150),
                   {.device = "cpu", .solver = "fmm", .precision = "single", .integrator = integrator});
  CHECK(choice_of(asked, "precision") == "double");
  CHECK(choice_of(asked, "solver") == "direct");
  CHECK(asked.plan().solver_name() == "direct");
  Simulation plain(plummer_sphere(150), {.device = "cpu", .precision = "double", .integrator = integrator});
  asked.advance(1);
  plain.advance(1);
  CHECK(same_bits(asked.snapshot(), plain.snapshot()));
}

TEST_CASE("One force evaluation takes the solver that is named, with the softening of a run") {
  const Statistics cluster = measure_statistics(plummer_sphere(1000));
  const Plan named = plan_forces(cluster, {.device = "cpu", .solver = "fmm", .precision = "single"});
  CHECK((named.solver_name() == "fmm" && named.softening == 0 &&
         named.solver_options.precision == Precision::Single));
  const Plan automatic = plan_forces(cluster, {.device = "cpu"});
  CHECK((automatic.solver->all_pairs && automatic.solver_options.precision == Precision::Double));
}

TEST_CASE("A moment outside the next step is refused by every output", "[gpu]") {
  Simulation simulation(figure_eight(), each_integrator_and_device());
  simulation.advance(3);
  const double moment = simulation.time() + GENERATE(-0.01, 1.5, NAN) * 4 * simulation.plan().dt;
  Frame frame;
  std::vector<Vec3d> places(3);
  CHECK(code_of([&] { simulation.snapshot(moment); }) == ErrorCode::TimeOutOfReach);
  CHECK(code_of([&] { simulation.health(moment); }) == ErrorCode::TimeOutOfReach);
  CHECK(code_of([&] { simulation.pack(frame, moment); }) == ErrorCode::TimeOutOfReach);
  CHECK(code_of([&] { simulation.copy_bodies({.position = places.data()}, moment); }) ==
        ErrorCode::TimeOutOfReach);
  CHECK(code_of([&] { simulation.move_bodies(nullptr, places.data(), moment); }) ==
        ErrorCode::TimeOutOfReach);
}

TEST_CASE("Saved state that is not used is reported, and damaged state is refused") {
  Simulation simulation(plummer_sphere(120), {});
  simulation.advance(1);
  Snapshot checkpoint = simulation.snapshot();
  CHECK(resume(checkpoint, "cpu").notes().empty());
  CHECK_THAT(Simulation(checkpoint, {.integrator = "leapfrog"}).notes().at(0),
             ContainsSubstring("'hermite'"));
  std::get<std::vector<double>>(checkpoint.restart.sections["hermite"].fields["memory"]).pop_back();
  CHECK(code_of([&] { resume(checkpoint, "cpu"); }) == ErrorCode::DamagedState);
}
