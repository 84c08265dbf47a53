#include "core/quantile.hpp"
#include "core/settings.hpp"
#include "physics/compositions.hpp"
#include "scenes/scene_table.hpp"

using namespace orrery;
using namespace orrery::test;

namespace {

Plan plan_for(const Snapshot& bodies, SimulationSettings settings = {}) {
  settings.device = "cpu";
  return choose_plan(measure_statistics(bodies, settings), settings);
}

bool is_double(const Plan& plan) { return plan.solver_options.precision == Precision::Double; }

bool has_point_masses(const Plan& plan, std::string_view integrator) {
  return plan.integrator->name == integrator && plan.softening == 0 && is_double(plan);
}

Snapshot galaxy(size_t count = 5000) {
  Snapshot bodies = plummer_sphere(count);
  std::ranges::fill(bodies.kind, Kind::Dark);
  return bodies;
}

}  // namespace

TEST_CASE("Each kind of system gets its own method") {
  CHECK(has_point_masses(plan_for(plummer_sphere(1)), "radau"));
  CHECK(has_point_masses(plan_for(plummer_sphere(100)), "radau"));
  CHECK(has_point_masses(plan_for(asteroid_belt(5000)), "radau"));
  CHECK(has_point_masses(plan_for(asteroid_belt(5000, 1e-12)), "hermite"));
  CHECK(has_point_masses(plan_for(plummer_sphere(1000)), "hermite"));
  for (const Snapshot& bodies : {galaxy(1000), plummer_sphere(20'000)}) {
    const Plan plan = plan_for(bodies);
    CHECK((plan.integrator->name == "leapfrog" && plan.softening > 0 && !is_double(plan)));
  }
}

TEST_CASE("With units, the mass of a body tells a cluster from a galaxy") {
  Snapshot bodies = plummer_sphere(20'000);
  for (double& mass : bodies.mass) mass *= 1e4;
  bodies.units = parse_units("cluster");
  CHECK(plan_for(bodies).integrator->name == "hermite");
  bodies.units = parse_units("galactic");
  const Plan plan = plan_for(bodies);
  CHECK(plan.integrator->name == "leapfrog");
  for (const Choice& choice : plan.choices) {
    // plan_for sets the device, and what is set needs no reason.
    CHECK((choice.key == "device" ? choice.reason == "set" : choice.reason.size() > 10));
    if (choice.key == "softening") CHECK_THAT(choice.value, ContainsSubstring("pc"));
    if (choice.key == "dt") CHECK_THAT(choice.value, ContainsSubstring("yr"));
  }
}

TEST_CASE("What the user sets steers the rest") {
  CHECK(plan_for(plummer_sphere(1000), {.softening = 0.01}).integrator->name == "leapfrog");
  CHECK(plan_for(plummer_sphere(1000), {.integrator = "leapfrog"}).softening > 0);
  CHECK(plan_for(plummer_sphere(1000), {.solver = "reference"}).integrator->name == "leapfrog");
  CHECK(plan_for(galaxy(), {.integrator = "hermite"}).softening == 0);
  CHECK(plan_for(galaxy(), {.softening = 0}).integrator->name == "hermite");
  CHECK_THROWS_WITH(plan_for(galaxy(), {.integrator = "radau"}), ContainsSubstring("at most 4096"));
}

TEST_CASE("A solver never changes the force law, and `forces` has that of a run") {
  const Snapshot bodies = GENERATE(plummer_sphere(1000), asteroid_belt(150, 1e-12), galaxy(1000));
  const Plan plain = plan_for(bodies);
  for (const char* solver : {"reference", "fmm"}) {
    CHECK(plan_for(bodies, {.solver = solver}).law() == plain.law());
    CHECK(plan_forces(measure_statistics(bodies), {.device = "cpu", .solver = solver}).law() == plain.law());
  }
}

TEST_CASE("Grains round a star are point masses, whatever their kind") {
  Snapshot bodies = asteroid_belt(150, 1e-12);
  std::fill_n(bodies.kind.begin(), GENERATE(1, 152), Kind::Gas);
  CHECK(has_point_masses(plan_for(bodies), "hermite"));
}

TEST_CASE("A softening that is far below every orbit leaves the method and the step alone") {
  const Snapshot bodies = asteroid_belt(300, 1e-8);
  const Plan softened = plan_for(bodies, {.softening = 1e-5});
  CHECK(softened.integrator->name == "hermite");
  CHECK(softened.dt == plan_for(bodies).dt);
  CHECK(softened.dt > 0.1);
  CHECK(plan_for(bodies, {.integrator = "leapfrog", .softening = 1e-5}).dt > 0.01);
}

TEST_CASE("Binaries show that a crowd is of real stars, and chance pairs do not") {
  Snapshot bodies = plummer_sphere(6000);
  CHECK(plan_for(bodies).softening > 0);
  const size_t binaries = GENERATE(1, 50);
  const double separation = binaries == 1 ? 1e-5 : 1e-3;
  for (size_t i = 0; i < 2 * binaries; i += 2) {
    bodies.position[i + 1] = bodies.position[i] + Vec3d{separation, 0, 0};
    bodies.velocity[i + 1] = bodies.velocity[i] + Vec3d{0, std::sqrt(2 * bodies.mass[i] / separation), 0};
  }
  Simulation simulation(bodies, {.device = "cpu"});
  const std::vector<double> lengths = softenings_in(simulation);
  CHECK(std::ranges::count(lengths, 0.0) == (binaries == 1 ? 2 : 6000));
  CHECK(lengths[0] + lengths[1] == 0);
  if (binaries > 1) CHECK(simulation.plan().integrator->name == "hermite");
  if (binaries == 1) CHECK_THAT(simulation.plan().choices[0].reason, ContainsSubstring("radau follows"));
}

TEST_CASE("Heavy bodies that only follow their orbits in a potential are point masses") {
  Snapshot bodies = plummer_sphere(GENERATE(150, 5000));
  bodies.units = parse_units("galactic");
  std::ranges::fill(bodies.mass, 2e-5);
  for (Vec3d& position : bodies.position) position *= 8;
  for (Vec3d& velocity : bodies.velocity) velocity *= 300;
  CHECK(plan_for(bodies).softening > 0);
  CHECK(has_point_masses(plan_for(bodies, {.potential = "milky-way"}), "hermite"));
}

TEST_CASE("Two star clusters far apart are each a star cluster, however fast they move") {
  Snapshot both = plummer_sphere(3000);
  Snapshot other = both;
  for (Vec3d& position : other.position) position.x += 1e4;
  for (Vec3d& velocity : other.velocity) velocity.y += 1e3;
  both.append(other);
  CHECK(has_point_masses(plan_for(both), "hermite"));
}

TEST_CASE("A dense core gets the softening that suits it, and the rest keeps its own") {
  const Snapshot halo = galaxy(3000);
  Snapshot core = galaxy(400);
  const double mass = GENERATE_COPY(halo.mass[0], 1e-3 * halo.mass[0]);
  std::ranges::fill(core.mass, mass);
  for (Vec3d& position : core.position) position *= 1e-3;
  Snapshot both = halo;
  both.append(core);
  Simulation simulation(both, {.device = "cpu"});
  const std::vector<double> lengths = softenings_in(simulation);
  CHECK_THAT(quantile({lengths.begin(), lengths.begin() + 3000}, 0.5),
             WithinRel(plan_for(halo).softening, 0.05));
  CHECK_THAT(quantile({lengths.begin() + 3000, lengths.end()}, 0.5),
             WithinRel(plan_for(core).softening, 0.05));
}

TEST_CASE("A body that starts on a cusp does not set the step") {
  Snapshot bodies;
  bodies.add(0, {}, {0.7, 0, 0});
  SimulationSettings settings{.potential = "hernquist(mass=1, radius=1)"};
  settings.integrator = GENERATE("leapfrog", "hermite");
  Simulation simulation(bodies, settings);
  CHECK(simulation.plan().dt > 1e-3);
  CHECK(health_at(simulation, 3).energy_error < 1e-3);
}

TEST_CASE("Two galaxies far apart get the softening and step of one, and double precision if they need it") {
  // With fewer bodies, a hundredth of the crossing time caps the step of one galaxy, but not that of the
  // pair.
  const Plan alone = plan_for(galaxy(20'000));
  const double distance = GENERATE(30, 1e6);
  Snapshot both = galaxy(40'000);
  for (size_t i = 0; i < both.size(); ++i) {
    both.mass[i] *= 2;
    if (i % 2 == 0) both.position[i].x += distance;
  }
  const Plan plan = plan_for(both);
  CHECK_THAT(plan.softening, WithinRel(alone.softening, 0.25));
  CHECK_THAT(plan.dt, WithinRel(alone.dt, 0.3));
  CHECK(is_double(plan) == (distance > 100));
}

TEST_CASE("A close pair asks for double precision unless softening hides it") {
  Snapshot bodies = galaxy();
  bodies.position[4000] = bodies.position[17] + Vec3d{0, 1e-7, 0};
  CHECK(is_double(plan_for(bodies, {.integrator = "leapfrog", .softening = 0})));
  CHECK_FALSE(is_double(plan_for(bodies)));
}

TEST_CASE("Coincident bodies are an error that names both, unless they are softened or merge") {
  Snapshot bodies = plummer_sphere(GENERATE(3, 1000));
  bodies.position[2] = bodies.position[0];
  CHECK_THROWS_WITH(Simulation(bodies, {}), ContainsSubstring("body 1 and body 3"));
  CHECK(Simulation(bodies, {.merge = true}).advance(1) == 1);
  Simulation softened(bodies, {.softening = 0.1});
  CHECK_THROWS_WITH(softened.configure({.softening = 0}), ContainsSubstring("body 1 and body 3"));
  CHECK(softened.advance(1) == 1);
}

TEST_CASE("Degenerate systems get a usable step", "[sanitize]") {
  Snapshot bodies;
  bodies.resize(GENERATE(1, 2, 300));
  bodies.mass.assign(bodies.size(), GENERATE(0, 1));
  SimulationSettings settings{.softening = 0.1};
  settings.integrator = each_integrator().name;
  Simulation simulation(bodies, settings);
  CHECK(simulation.advance(3) == 3);
  CHECK((simulation.time() > 0 && simulation.time() < 1e4));
  CHECK(simulation.health().accurate);
}

TEST_CASE("Leapfrog's default step looks ahead to a pair's closest approach") {
  Simulation exact(kepler_pair(0.95), {});
  Snapshot far_apart = run_until(exact, 3);
  far_apart.restart.clear();
  Simulation simulation(far_apart, {.integrator = "leapfrog"});
  CHECK(health_at(simulation, 8).accurate);
}

TEST_CASE("Light asteroids keep their orbits with no settings") {
  Simulation simulation(asteroid_belt(200, 1e-15), {.threads = 1});
  Simulation massless(asteroid_belt(200), {.threads = 1});
  const Snapshot expected = run_until(massless, 30);
  // The miss is hermite's truncation error: 1.2e-6 at the default accuracy, and 16 times less at half of it.
  CHECK(farthest_apart(run_until(simulation, 30), expected) < 1.5e-6);
  Simulation finer(asteroid_belt(200, 1e-15), {.threads = 1, .accuracy = simulation.plan().accuracy / 2});
  CHECK(farthest_apart(run_until(finer, 30), expected) < 1e-7);
}

TEST_CASE("With the default step, small galaxies keep their energy over ten crossing times") {
  const char* name = GENERATE("galaxy", "hernquist", "collision", "cold-collapse");
  CAPTURE(name);
  const Snapshot bodies = make_scene(name, {.n = 600}, {});
  Settings settings;
  settings.set(bodies.settings, bodies.units);
  settings.simulation.integrator = "leapfrog";
  settings.simulation.threads = 1;
  Simulation simulation(bodies, settings.simulation);
  CHECK(health_at(simulation, 10 * simulation.statistics().crossing_time).energy_error < 1e-3);
}
