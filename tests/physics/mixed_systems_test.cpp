// What stands beside a system does not change it, and the verdict says whether it came out right.

#include <fmt/format.h>

#include <catch2/generators/catch_generators_range.hpp>
#include <numeric>

#include "physics/compositions.hpp"

using namespace orrery;
using namespace orrery::test;

namespace {

constexpr double kTime = 6;

struct Result {
  Snapshot end;
  Health health;
  std::vector<double> softening;
};

Result run(const Snapshot& bodies, const SimulationSettings& settings = {}, double time = kTime) {
  Simulation simulation(bodies, settings);
  std::vector<double> softening = softenings_in(simulation);
  Snapshot end = run_until(simulation, time);
  return {std::move(end), simulation.health(time), std::move(softening)};
}

// Real point masses have none. A halo has what it gets by default, and so has a cluster that is taken for a
// galaxy because leapfrog was asked for.
std::vector<double> right_softening(const Composition& system, bool asks_for_leapfrog = false) {
  Simulation simulation(system.bodies,
                        {.device = "cpu", .integrator = asks_for_leapfrog ? "leapfrog" : "auto"});
  std::vector<double> lengths = softenings_in(simulation);
  for (const Composition::Part& part : system.parts) {
    const bool is_smooth =
        part.type == PartType::Halo || (part.type == PartType::Cluster && asks_for_leapfrog);
    const std::span own = std::span(lengths).subspan(part.begin, part.end - part.begin);
    REQUIRE(std::ranges::all_of(own, [&](double length) { return (length > 0) == is_smooth; }));
  }
  return lengths;
}

Vec3d turned(Vec3d a) { return {0.6 * a.x - 0.8 * a.z, a.y, 0.8 * a.x + 0.6 * a.z}; }
Vec3d turned_back(Vec3d a) { return {0.6 * a.x + 0.8 * a.z, a.y, 0.6 * a.z - 0.8 * a.x}; }

SimulationSettings careless_settings(Random& random) {
  const double size = std::exp(random.uniform(0, std::log(30.0)));
  switch (random.bits() % 4) {
    case 0:
      return {.integrator = "leapfrog", .dt = 0.05 * size};
    case 1:
      return {.softening = 0.03 * size};
    case 2:
      return {.integrator = "leapfrog", .dt = 0.03 * size, .softening = 0.01 * size};
    default:
      return {.integrator = "hermite", .dt = 4, .accuracy = 0.4 * std::sqrt(size), .softening = 0};
  }
}

struct Counts {
  int right = 0;
  int wrong = 0;
  int right_called_wrong = 0;
  int wrong_called_accurate = 0;
};

// Every second system gets a bad step or softening. A result is wrong if it misses by more than the limit of
// the checks, and right within half of that.
Counts judge_systems(uint64_t first_seed, uint64_t count) {
  Counts counts;
  for (uint64_t seed = first_seed; seed < first_seed + count; ++seed) {
    CAPTURE(seed);
    const Composition system = random_composition(seed);
    Random random(seed, 1);
    SimulationSettings settings = seed % 2 == 1 ? careless_settings(random) : SimulationSettings{};
    settings.device = "cpu";
    const Result found = run(system.bodies, settings);
    const std::vector<double> softening =
        right_softening(system, settings.integrator == "leapfrog" && !settings.softening);
    const double miss = miss_of(system, found.end, brute_force(system.bodies, softening, kTime));
    CAPTURE(miss, found.health.verdict, describe(found.health.checks));
    if (seed % 2 == 0) CHECK((miss < 1e-3 && found.health.accurate));
    const bool is_wrong = miss > 1e-2;
    const bool is_right = miss < 5e-3;
    CHECK_FALSE((is_wrong && found.health.accurate));
    counts.right += is_right ? 1 : 0;
    counts.wrong += is_wrong ? 1 : 0;
    counts.right_called_wrong += is_right && !found.health.accurate ? 1 : 0;
    counts.wrong_called_accurate += is_wrong && found.health.accurate ? 1 : 0;
  }
  return counts;
}

}  // namespace

TEST_CASE("A system comes out the same whatever stands beside it, and however it is given", "[gpu]") {
  const std::string device = each_device();
  const PartType type = GENERATE(from_range(kPartTypes));
  CAPTURE(type);
  Random random(7, static_cast<uint64_t>(type));
  Composition alone;
  alone.add(type, random);
  const std::vector<double> softening = right_softening(alone);
  const Snapshot right = brute_force(alone.bodies, softening, kTime);
  const auto check = [&](const Result& found, double allowed = 3e-4) {
    CAPTURE(found.health.verdict, describe(found.health.checks));
    CHECK(miss_of(alone, found.end, right, 1) < allowed);
    CHECK(found.health.accurate);
    for (size_t i = 0; i < softening.size(); ++i)
      REQUIRE_THAT(found.softening[i], WithinRel(softening[i], 1e-6));
  };
  check(run(alone.bodies, {.device = device}));
  check(run(alone.bodies, {.device = device, .solver = "fmm"}), 3e-3);

  for (const PartType other : {PartType::Planets, PartType::Tracers, PartType::Cluster, PartType::Halo}) {
    CAPTURE(other);
    Composition both = alone;
    both.add(other, random, {1e5, 3e4, 0}, {20, 0, 5});
    check(run(both.bodies, {.device = device}));
  }

  Snapshot with_tracers = alone.bodies;
  for (int k = 0; k < 120; ++k)
    with_tracers.add(0, random.direction() * random.uniform(8, 12), random.direction() * 0.2);
  check(run(with_tracers, {.device = device}));

  // Shifted, boosted and turned, in other units of length and time, and with the rows reversed.
  constexpr Vec3d kShift{3e3, -1e3, 50}, kBoost{40, 10, 0};
  constexpr double kLength = 1e7, kTick = 1e-3;
  std::vector<uint32_t> reversed(alone.bodies.size());
  std::iota(reversed.rbegin(), reversed.rend(), 0);
  Snapshot other = alone.bodies;
  for (size_t i = 0; i < other.size(); ++i) {
    other.mass[i] *= kLength * square(kLength / kTick);
    other.position[i] = turned(other.position[i] + kShift) * kLength;
    other.velocity[i] = turned(other.velocity[i] + kBoost) * (kLength / kTick);
  }
  keep_rows(other, reversed);
  Result found = run(other, {.device = device}, kTime * kTick);
  keep_rows(found.end, reversed);
  for (Vec3d& position : found.end.position)
    position = turned_back(position) / kLength - kShift - kBoost * kTime;
  for (double& length : found.softening) length /= kLength;
  check(found);
}

TEST_CASE("Point masses beside a large galaxy are followed as well as alone, and it keeps its own steps",
          "[gpu]") {
  const PartType type = GENERATE(PartType::Moons, PartType::Disc, PartType::Tracers, PartType::Cluster);
  CAPTURE(type);
  Random random(5);
  Composition alone;
  alone.add(type, random);
  const Snapshot right = brute_force(alone.bodies, right_softening(alone), kTime);
  Composition both = alone;
  both.add(PartType::Halo, random, {1e5, 3e4, 0}, {}, 1500);
  Simulation simulation(both.bodies, {.device = each_device()});
  CHECK(simulation.plan().integrator->name == "leapfrog");
  CHECK(miss_of(alone, run_until(simulation, kTime), right, 1) < 3e-5);
  const Health health = simulation.health(kTime);
  CAPTURE(health.verdict, describe(health.checks));
  CHECK(health.accurate);
}

TEST_CASE("A planet within a halo feels its tide all round its orbit, or the verdict says that it did not") {
  Snapshot bodies;
  bodies.add(0.012, {0.5, 0, 0}, {0, 0.6, 0});
  bodies.add(1e-6, {0.5118, 0, 0}, {0, 1.6, 0});
  Snapshot halo = plummer_sphere(1100);
  halo.kind.assign(halo.size(), Kind::Dark);
  bodies.append(halo);
  const auto orbit = [](const Result& found) { return found.end.position[1] - found.end.position[0]; };
  const Result found = run(bodies, {.device = "cpu"}, 0.4);
  const Result fine =
      run(bodies, {.device = "cpu", .integrator = "leapfrog", .dt = 1e-3, .accuracy = 0.3}, 0.4);
  CHECK(found.health.accurate);
  CHECK(norm(orbit(found) - orbit(fine)) < 1e-3 * 0.0118);
  CHECK_FALSE(run(bodies, {.device = "cpu", .integrator = "leapfrog"}, 10).health.accurate);
}

TEST_CASE("A few bodies far from a galaxy of the same masses are point masses", "[gpu]") {
  const size_t count = GENERATE(300, 20'000);
  Snapshot bodies = figure_eight();
  Snapshot galaxy = plummer_sphere(count);
  for (size_t i = 0; i < count; ++i) {
    galaxy.mass[i] = 1;
    galaxy.position[i] = galaxy.position[i] * 1e4 + Vec3d{1e8, 0, 0};
    galaxy.velocity[i] *= std::sqrt(static_cast<double>(count) / 1e4);
  }
  bodies.append(galaxy);
  const Snapshot right = run(figure_eight(), {}, 1).end;
  const Snapshot found = run(bodies, {.device = each_device()}, 1).end;
  for (size_t i = 0; i < right.size(); ++i) CHECK(norm(found.position[i] - right.position[i]) < 1e-5);
}

TEST_CASE("Planets stay point masses among any number of grains or beside any number of stars") {
  const PartType type = GENERATE(PartType::Disc, PartType::Cluster, PartType::Halo);
  const size_t count = GENERATE(96, 97, 4093, 140'000);
  CAPTURE(type, count);
  Random random(count);
  Composition system;
  if (type != PartType::Disc) system.add(PartType::Moons, random, {0.3, 0, 0});
  for (size_t i = 0; type == PartType::Cluster && i < system.bodies.size(); ++i) {
    // Shrunk, with the same speeds, so that it fits between the stars and its sun is one of them.
    const double scale = 0.06 / static_cast<double>(count);
    system.bodies.mass[i] *= scale;
    system.bodies.position[i] = Vec3d{0.3, 0, 0} + (system.bodies.position[i] - Vec3d{0.3, 0, 0}) * scale;
  }
  system.add(type, random, {}, {}, count);
  Simulation simulation(system.bodies, {.device = "cpu"});
  const std::vector<double> lengths = softenings_in(simulation);
  CHECK(std::ranges::max(std::span(lengths).first(type == PartType::Disc ? lengths.size() : 5)) == 0);
  CHECK(simulation.plan().solver_options.precision == Precision::Double);
}

TEST_CASE("Among random mixed systems, no wrong result is called accurate") {
  const Counts counts = judge_systems(0, 16);
  CHECK(counts.wrong >= 4);
  CHECK(counts.right_called_wrong <= 1);
}

TEST_CASE("The same among two hundred, of which at most 5% of the right ones are called wrong", "[.]") {
  const Counts counts = judge_systems(1000, 200);
  fmt::print("{} right, {} of them called wrong; {} wrong, {} of them called accurate\n", counts.right,
             counts.right_called_wrong, counts.wrong, counts.wrong_called_accurate);
  CHECK(20 * counts.right_called_wrong <= counts.right);
}
