// Mergers among many bodies, against a look at every pair and against the energy summed before and after.

#include <array>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>
#include <numeric>

#include "core/random.hpp"
#include "physics/systems.hpp"
#include "sim/backend/backend.hpp"
#include "sim/collisions/contacts.hpp"

using namespace orrery;
using namespace orrery::test;

namespace {

constexpr double kStep = 0.01;

// Sizes and speeds over many decades, with tracers, clumps, bulk motion and perhaps a flat or distant part.
Snapshot motley_swarm(uint64_t seed, size_t count) {
  Random random(seed);
  Snapshot bodies = plummer_sphere(count, seed);
  bodies.radius.resize(count);
  const double tracers = seed % 3 == 0 ? 0 : random.uniform(0, 0.8);
  const double odd_share = seed % 2 == 0 ? 0.003 : 0.05;
  for (size_t i = 0; i < count; ++i) {
    bodies.radius[i] = 0.04 * random.uniform(0.5, 1.5);
    bodies.mass[i] *= random.uniform(0.1, 2);
    if (random.uniform() < odd_share) bodies.radius[i] *= std::pow(10, random.uniform(0, 1));
    if (random.uniform() < odd_share) bodies.velocity[i] *= std::pow(10, random.uniform(0, 4));
    if (random.uniform() < tracers) bodies.mass[i] = 0;
    if (seed % 4 == 1 && i % 2 == 0) bodies.position[i].z = bodies.velocity[i].z = 0;
    if (seed % 4 == 2 && i % 2 == 0) bodies.position[i].x += 3e7, bodies.velocity[i].y += 30;
  }
  bodies.velocity[count / 2] *= 1e9;
  return bodies;
}

// One round, with a look at every pair. Returns whether any bodies merged.
bool merge_by_hand(Snapshot& bodies) {
  const size_t count = bodies.size();
  const collisions::ContactTest test{.mass = bodies.mass.data(),
                                     .position = bodies.position.data(),
                                     .velocity = bodies.velocity.data(),
                                     .radius_of = {bodies.radius.data()},
                                     .gravitational_constant = 1,
                                     .softening = {0.01},
                                     .horizon = kStep};
  std::vector<size_t> group(count);
  std::iota(group.begin(), group.end(), 0);
  for (size_t i = 0; i < count; ++i) {
    for (size_t j = 0; j < i && bodies.mass[i] > 0; ++j) {
      if (bodies.mass[j] > 0 && group[i] != group[j] && test.touch(i, j))
        std::ranges::replace(group, size_t{group[i]}, size_t{group[j]});
    }
  }
  std::vector<uint32_t> kept;
  Snapshot merged = bodies;
  for (size_t i = 0; i < count; ++i) {
    bool survives = true;
    for (size_t j = 0; j < count && survives; ++j)
      survives = bodies.mass[i] > 0 ? group[j] != group[i] || bodies.mass[j] <= bodies.mass[i]
                                    : bodies.mass[j] == 0 || !test.touch(i, j);
    if (!survives) continue;
    kept.push_back(i);
    for (size_t j = 0; j < count; ++j) {
      if (j == i || group[j] != group[i]) continue;
      merged.mass[i] += bodies.mass[j];
      merged.position[i] += (bodies.position[j] - merged.position[i]) * (bodies.mass[j] / merged.mass[i]);
      merged.velocity[i] += (bodies.velocity[j] - merged.velocity[i]) * (bodies.mass[j] / merged.mass[i]);
      merged.radius[i] = std::cbrt(std::pow(merged.radius[i], 3) + std::pow(bodies.radius[j], 3));
    }
  }
  keep_rows(merged, kept);
  bodies = merged;
  return kept.size() < count;
}

SimulationSettings merging_on(const std::string& device, double softening = 0.01) {
  return {.device = device,
          .precision = "double",
          .integrator = "leapfrog",
          .dt = kStep,
          .softening = softening,
          .merge = true};
}

}  // namespace

TEST_CASE("Among bodies of all sizes and speeds, the same ones merge as by a look at every pair",
          "[gpu][sanitize]") {
  const std::string device = each_device();
  const uint64_t seed = GENERATE(range(1, 9));
  CAPTURE(seed);
  Snapshot expected = motley_swarm(seed, 700);
  Simulation simulation(expected, merging_on(device));
  simulation.advance(0);
  while (merge_by_hand(expected)) {
  }
  const Snapshot found = simulation.snapshot();
  CHECK(found.size() < 695);
  REQUIRE(found.id == expected.id);
  CHECK(farthest_apart(found, expected) < 1e-7);
  for (size_t i = 0; i < found.size(); i += 7)
    CHECK_THAT(found.radius[i], WithinRel(expected.radius[i], 1e-12));
}

TEST_CASE("In crowds where each body touches hundreds, the same ones merge as by a look at every pair",
          "[gpu][sanitize]") {
  constexpr double kRadius = 0.05;
  SimulationSettings settings = merging_on(each_device());
  settings.merge_radius = kRadius;
  Random random(GENERATE(1, 2));
  // Three clumps so close that few of their pairs touch, or none, in a haze of strays and tracers.
  Snapshot expected;
  for (int k = 0; k < 2000; ++k) {
    const auto scatter = [&](double size) {
      return Vec3d{random.uniform(-size, size), random.uniform(-size, size), random.uniform(-size, size)};
    };
    const Vec3d position =
        Vec3d{0.125 * (k % 3) + (k % 3 == 2 ? 0.03 : 0), 0, 0} + scatter(k % 20 == 0 ? 0.8 : 0.015);
    expected.add(k % 7 == 0 ? 0 : random.uniform(1e-7, 2e-7), position, scatter(0.1));
  }
  Simulation simulation(expected, settings);
  simulation.advance(0);
  do {
    expected.radius.clear();
    for (const double mass : expected.mass) expected.radius.push_back(mass > 0 ? kRadius : 0);
  } while (merge_by_hand(expected));
  const Snapshot found = simulation.snapshot();
  CHECK(std::ranges::count_if(found.mass, [](double mass) { return mass > 5e-5; }) >= 2);
  REQUIRE(found.id == expected.id);
  CHECK(farthest_apart(found, expected) < 1e-12);
}

TEST_CASE("A pair falls together under the larger of its two softening lengths", "[sanitize]") {
  const std::array mass{1.0, 1.0, 1.0};
  const std::array<Vec3d, 3> position{{{0, 0, 0}, {0.03, 0, 0}, {-0.03, 0, 0}}};
  const std::array<Vec3d, 3> velocity{};
  const std::array lengths{1e-3, 1e-3, 0.5};
  const collisions::ContactTest test{
      .massive_count = 3,
      .mass = mass.data(),
      .position = position.data(),
      .velocity = velocity.data(),
      .radius_of = {nullptr, 1e-3, 3},
      .gravitational_constant = 1,
      .softening = {0, lengths.data(), GENERATE(SofteningKernel::Plummer, SofteningKernel::Spline)},
      .horizon = kStep};
  CHECK(test.touch(0, 1));
  CHECK_FALSE(test.touch(0, 2));
  CHECK_FALSE(test.touch(2, 0));
}

TEST_CASE("The log of mergers names each absorbed body once, and accounts for every survivor's mass",
          "[gpu]") {
  const std::string device = each_device();
  const Snapshot bodies = motley_swarm(GENERATE(4, 7), 1500);
  const Plan plan = Simulation(bodies, merging_on(device)).plan();
  const auto merge = [&](Snapshot& after) {
    after = bodies;
    const auto backend =
        (plan.device.gpu ? if_cuda(make_cuda_backend) : make_cpu_backend)(plan, after, {.time = 2});
    MergerChange change;
    backend->merge_contacts(change);
    backend->download(after, {});
    return change.events;
  };
  Snapshot after;
  const std::vector<MergerEvent> events = merge(after);
  CHECK((merge(after) == events));
  REQUIRE(events.size() == bodies.size() - after.mass.size());

  std::vector<double> mass = bodies.mass;
  const MergerEvent& first = events.at(0);
  CHECK(first.survivor_mass == mass[first.survivor_row]);
  // With what they gain on the way to their contact.
  const auto radius = [&](size_t row) {
    return std::max(bodies.radius[row], mass[row] > 0 ? plan.merge_radius : 0);
  };
  const double contact = radius(first.row) + radius(first.survivor_row);
  const double apart =
      std::max(contact, norm(bodies.position[first.row] - bodies.position[first.survivor_row]));
  const double gain = 2 * (first.mass + first.survivor_mass) *
                      (1 / std::hypot(contact, plan.softening) - 1 / std::hypot(apart, plan.softening));
  CHECK_THAT(
      first.relative_speed,
      WithinRel(std::sqrt(norm2(bodies.velocity[first.row] - bodies.velocity[first.survivor_row]) + gain),
                1e-14));
  constexpr double kGone = -1;
  for (const MergerEvent& event : events) {
    REQUIRE((event.time >= 2 && event.time <= 2 + kStep));
    REQUIRE((event.mass <= event.survivor_mass && mass[event.survivor_row] > 0));
    REQUIRE_THAT(event.mass, WithinRel(mass[event.row], 1e-12));
    mass[event.survivor_row] += std::exchange(mass[event.row], kGone);
  }
  std::erase(mass, kGone);
  for (size_t i = 0; i < mass.size(); ++i) REQUIRE_THAT(mass[i], WithinRel(after.mass[i], 1e-12));
}

TEST_CASE("Mergers that are interrupted anywhere go on to the same bits", "[gpu]") {
  const SimulationSettings settings = merging_on(each_device());
  const Snapshot bodies = motley_swarm(7, 700);
  Simulation unbroken(bodies, settings);
  unbroken.advance(1);
  int stops = 0;
  for (bool was_stopped = true; std::exchange(was_stopped, false);) {
    WorkControl control;
    int reports = 0;
    control.on_report = [&] { control.stop_requested = reports++ == stops; };
    Simulation simulation(bodies, settings);
    simulation.health();
    simulation.set_control(&control);
    try {
      simulation.advance(0);
    } catch (const Cancelled&) {
      was_stopped = true;
      ++stops;
    }
    simulation.set_control(nullptr);
    simulation.advance(1);
    REQUIRE(same_bits(simulation.snapshot(), unbroken.snapshot()));
  }
  CHECK(stops > 3);
}

TEST_CASE("The order of the rows does not change which bodies merge", "[gpu]") {
  const std::string device = each_device();
  Snapshot bodies = motley_swarm(GENERATE(4, 7), 5000);
  const auto survivors = [&] {
    Simulation simulation(bodies, merging_on(device));
    simulation.advance(0);
    std::vector<uint64_t> ids = simulation.labels().id;
    std::ranges::sort(ids);
    return ids;
  };
  const std::vector<uint64_t> forwards = survivors();
  std::vector<uint32_t> backwards(bodies.size());
  std::iota(backwards.rbegin(), backwards.rend(), 0);
  keep_rows(bodies, backwards);
  CHECK((survivors() == forwards));
}

TEST_CASE("What is booked for many mergers is what the energy loses", "[gpu]") {
  SimulationSettings settings = merging_on(each_device(), GENERATE(0.0, 0.02));
  Snapshot bodies = plummer_sphere(8000);
  bodies.radius.assign(bodies.size(), 0.02);
  SECTION("in pairs") {}
  SECTION("with a huge body") { bodies.radius[5] = 0.5, bodies.position[5] = {0.3, 0, 0}; }
  SECTION("with a huge and heavy one") {
    bodies.radius[5] = 0.5, bodies.position[5] = {0.3, 0, 0}, bodies.mass[5] = 0.3;
  }
  SECTION("with a large one that swallows under 1%") {
    bodies.radius[5] = 0.1, bodies.position[5] = {0.3, 0, 0}, bodies.mass[5] = 0.01;
  }
  SECTION("in a potential") { settings.potential = "hernquist(mass=3, radius=0.5, x=0.2)"; }
  Simulation simulation(bodies, settings);
  simulation.advance(0);
  REQUIRE(simulation.size() < 7800);
  const Health health = simulation.health();
  CHECK(std::abs(health.merged_energy) > 1e-3 * std::abs(health.now.energy()));
  CHECK(health.energy_error < 1e-4);
  CHECK(health.angular_momentum_error < 1e-12);
}

TEST_CASE("What is booked for a body that swallows many is good to a millionth of the energy", "[gpu]") {
  const SimulationSettings settings = merging_on(each_device(), GENERATE(0.0, 0.02));
  Snapshot bodies = plummer_sphere(8000);
  bodies.radius.assign(bodies.size(), 1e-6);
  // The smaller one is summed with its neighbours alone, and the larger one with every body.
  bodies.radius[5] = GENERATE(0.16, 0.5), bodies.position[5] = {0.3, 0, 0}, bodies.mass[5] = 0.01;
  bodies.radius[6] = 0.15, bodies.position[6] = {-0.5, 0, 0}, bodies.mass[6] = 0.01;
  Simulation simulation(bodies, settings);
  simulation.advance(0);
  REQUIRE(simulation.size() < 7980);
  CHECK(simulation.health().energy_error < 1e-6);
}

TEST_CASE("Under fmm, a run with mergers in every step keeps its books and restarts with the same bits",
          "[gpu]") {
  const std::string device = each_device();
  Snapshot bodies = plummer_sphere(device == "cpu" ? 32'000 : 150'000);
  bodies.radius.assign(bodies.size(), 0.002);
  bodies.radius[9] = 0.15, bodies.position[9] = {0.5, 0, 0};
  const SimulationSettings settings{.device = device, .merge = true};
  Simulation unbroken(bodies, settings);
  REQUIRE(unbroken.plan().solver->name == "fmm");
  unbroken.advance(3);
  Simulation resumed = resume(unbroken.snapshot(), device);
  const size_t halfway = unbroken.size();
  unbroken.advance(3);
  resumed.advance(3);
  CHECK(unbroken.size() < halfway - 30);
  CHECK(same_bits(resumed.snapshot(), unbroken.snapshot()));
  const Health health = unbroken.health();
  CHECK(health.energy_error < 1e-4);
  CHECK(health.momentum_error < 1e-6);
}

TEST_CASE("A merge radius near the system's size makes one body of all but the outskirts", "[gpu]") {
  SimulationSettings settings{.device = each_device(), .merge = true, .merge_radius = 0.5};
  Simulation simulation(plummer_sphere(settings.device == "cpu" ? 32'000 : 1'000'000), settings);
  simulation.advance(0);
  CHECK(std::ranges::max(simulation.snapshot().mass) > 0.95);
  CHECK(simulation.health().energy_error < 1e-4);
}

TEST_CASE("Ten thousand bodies at one point, or in one chain, become one", "[gpu]") {
  const double spacing = GENERATE(0.0, 1.0);
  Snapshot bodies;
  for (int k = 0; k < 10'000; ++k) bodies.add(1e-12, {spacing * (k * 7919 % 10'000), 0, 0}, {});
  SimulationSettings settings = merging_on(each_device());
  settings.merge_radius = 0.6;
  Simulation simulation(bodies, settings);
  simulation.advance(0);
  REQUIRE(simulation.size() == 1);
  CHECK_THAT(simulation.body(0).position.x, WithinAbs(spacing * 4999.5, 1e-9));
}
