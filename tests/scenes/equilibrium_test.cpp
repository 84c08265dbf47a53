#include <fmt/format.h>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>

#include <algorithm>

#include "core/arithmetic.hpp"
#include "measures.hpp"
#include "scenes/orbit.hpp"
#include "sim/simulation.hpp"
#include "support/environment.hpp"

using namespace orrery;
using Catch::Matchers::WithinAbs;
using Catch::Matchers::WithinRel;
using std::numbers::pi;

namespace {

constexpr std::string_view kPlainGalaxy = "units = 'galactic'\n[[component]]\nmodel = 'galaxy'\n";

// Of one component of the velocity, within 5% of a radius.
double dispersion_at(const Snapshot& bodies, double radius) {
  const Snapshot shell = test::select_bodies(
      bodies, [&](size_t i) { return std::abs(norm(bodies.position[i]) / radius - 1) < 0.05; });
  return std::sqrt(2 * test::kinetic_energy(shell) / 3 / test::total_mass(shell));
}

// Σ m v² over -Σ m x·a along the chosen axes, which is 1 for any part of a system in equilibrium.
double virial_balance(const Snapshot& bodies, const Forces& forces, Kind kind,
                      std::initializer_list<int> axes) {
  double motion = 0;
  double pull = 0;
  for (size_t i = 0; i < bodies.size(); ++i) {
    if (bodies.kind[i] != kind) continue;
    for (const int axis : axes) {
      motion += bodies.mass[i] * square(bodies.velocity[i][axis]);
      pull -= bodies.mass[i] * bodies.position[i][axis] * forces.acceleration[i][axis];
    }
  }
  return motion / pull;
}

// Over three rotations at the half-mass radius.
void check_disc_holds(int64_t n, std::string_view device, double radius_tolerance,
                      double thickness_tolerance) {
  const Snapshot start = make_scene("galaxy", {.n = n});
  const test::DiscSize before = test::disc_size(start);
  const double rotation = 2 * pi * before.half_mass_radius / 210;
  Simulation simulation(start, test::own_settings(start, device));
  for (const int turn : {1, 2, 3}) {
    simulation.advance(Simulation::kAnySteps, turn * rotation);
    const test::DiscSize now = test::disc_size(simulation.snapshot());
    CAPTURE(turn);
    CHECK_THAT(now.half_mass_radius / before.half_mass_radius, WithinAbs(1, radius_tolerance));
    CHECK_THAT(now.thickness / before.thickness, WithinAbs(1, thickness_tolerance));
  }
}

}  // namespace

TEST_CASE("The Plummer sphere has its analytic profile, in N-body units") {
  const Snapshot bodies = make_scene("plummer", {.n = 100000});
  const double scale = 3 * pi / 16;
  const auto radius_of = [&](double share) { return scale / std::sqrt(std::pow(share, -2.0 / 3) - 1); };
  CHECK(std::ranges::count(bodies.mass, 1e-5) == 100000);
  CHECK_THAT(test::kinetic_energy(bodies), WithinRel(0.25, 0.01));
  for (const double share : {0.1, 0.5, 0.9}) {
    const double radius = radius_of(0.999 * share);
    CHECK_THAT(test::lagrangian_radius(bodies, share), WithinRel(radius, 0.015));
    CHECK_THAT(dispersion_at(bodies, radius),
               WithinRel(std::sqrt(1 / (6 * std::hypot(radius, scale))), 0.025));
  }
  CHECK_THAT(test::lagrangian_radius(bodies, 1), WithinRel(radius_of(0.999), 0.03));
}

TEST_CASE("The Hernquist sphere has its analytic profile and dispersion") {
  const Snapshot bodies = test::scene_from_text(
      "n = 200000\nsettings.softening = 0\n[[component]]\nmodel = 'hernquist'\nradius = 1\ncutoff = 300");
  const Snapshot inner = test::select_bodies(bodies, [&](size_t i) { return norm(bodies.position[i]) < 1; });
  CHECK_THAT(test::total_mass(inner), WithinRel(0.25, 0.03));
  CHECK_THAT(test::kinetic_energy(bodies), WithinRel(1.0 / 12, 0.03));
  for (const double r : {0.5, 2.0, 8.0}) {
    const double variance = r * std::pow(1 + r, 3) * std::log(1 + 1 / r) -
                            r / (1 + r) * (25 + 52 * r + 42 * r * r + 12 * r * r * r) / 12;
    CHECK_THAT(dispersion_at(bodies, r), WithinRel(std::sqrt(variance), 0.03));
  }
}

TEST_CASE("King spheres have their tabulated shapes") {
  // Radii over the virial radius, from Heggie and Hut (2003), table 8.1.
  const auto [w0, half_mass, tidal] =
      GENERATE(table<double, double, double>({{3, 0.839, 3.131}, {6, 0.804, 5.464}, {9, 0.980, 8.353}}));
  const Snapshot bodies = test::scene_from_text(
      fmt::format("n = 50000\n[[component]]\nmodel = 'king'\nw0 = {}\nradius = {}", w0, half_mass));
  CHECK_THAT(test::kinetic_energy(bodies), WithinRel(0.25, 0.015));
  CHECK_THAT(test::lagrangian_radius(bodies, 0.5), WithinRel(half_mass, 0.02));
  CHECK(test::lagrangian_radius(bodies, 1) < 1.01 * tidal);
  CHECK(test::lagrangian_radius(bodies, 1) > 0.85 * tidal);
}

TEST_CASE("A mass function has its slope and keeps the total mass") {
  // The share of stars under 0.5 solar masses, of those from 0.1 to 10, by integrating each law.
  const auto [law, light_share] =
      GENERATE(table<std::string, double>({{"salpeter", 0.8879}, {"kroupa", 0.7329}}));
  const Snapshot bodies = test::scene_from_text(
      fmt::format("n = 50000\n[[component]]\nmodel = 'plummer'\nmass_function = '{}'", law));
  const double lightest = std::ranges::min(bodies.mass);
  const auto light = std::ranges::count_if(bodies.mass, [&](double mass) { return mass < 5 * lightest; });
  CHECK_THAT(static_cast<double>(light) / 50000, WithinAbs(light_share, 0.006));
  CHECK_THAT(std::ranges::max(bodies.mass) / lightest, WithinRel(100, 0.05));
  CHECK_THAT(test::total_mass(bodies), WithinRel(1, 1e-10));
}

TEST_CASE("Spheres keep their Lagrangian radii") {
  const std::string name = GENERATE("plummer", "king", "hernquist");
  const Snapshot start = make_scene(name, {.n = 3000});
  Simulation simulation(start, {.device = "cpu", .integrator = "leapfrog", .dt = 0.04, .softening = 0.035});
  simulation.advance(75);
  const Snapshot end = simulation.snapshot();
  for (const double share : {0.25, 0.5, 0.75}) {
    CAPTURE(name, share);
    CHECK_THAT(test::lagrangian_radius(end, share), WithinRel(test::lagrangian_radius(start, share), 0.1));
  }
}

TEST_CASE("Each part of a galaxy is in balance with the forces on it") {
  const Snapshot galaxy = test::scene_from_text(kPlainGalaxy, {.n = 30000});
  const Forces forces = Simulation(galaxy, test::own_settings(galaxy)).forces();
  CHECK_THAT(virial_balance(galaxy, forces, Kind::Disc, {0, 1}), WithinAbs(1, 0.04));
  CHECK_THAT(virial_balance(galaxy, forces, Kind::Disc, {2}), WithinAbs(1, 0.05));
  CHECK_THAT(virial_balance(galaxy, forces, Kind::Bulge, {0, 1, 2}), WithinAbs(1, 0.06));
  CHECK_THAT(virial_balance(galaxy, forces, Kind::Dark, {0, 1, 2}), WithinAbs(1, 0.04));
}

TEST_CASE("A disc has the Toomre Q that it was given") {
  const double q = GENERATE(1.0, 2.0);
  const Snapshot galaxy =
      test::scene_from_text(fmt::format("{}disc.toomre_q = {}", kPlainGalaxy, q), {.n = 100000});
  const Snapshot disc = test::bodies_of_kind(galaxy, Kind::Disc);
  const double radius = 7.5;
  const double g = galaxy.units.gravitational_constant();
  const auto pull_at = [&, softening = *test::own_settings(galaxy).softening](double r) {
    double pull = 0;
    for (int k = 0; k < 12; ++k) {
      const Vec3d outward{std::cos(k * pi / 6), std::sin(k * pi / 6), 0};
      for (size_t i = 0; i < galaxy.size(); ++i) {
        const Vec3d apart = r * outward - galaxy.position[i];
        pull +=
            g * galaxy.mass[i] * dot(apart, outward) / std::pow(norm2(apart) + square(softening), 1.5) / 12;
      }
    }
    return pull;
  };
  const double kappa =
      std::sqrt((std::pow(9, 3) * pull_at(9) - std::pow(6, 3) * pull_at(6)) / 3 / std::pow(radius, 3));
  double mass = 0;
  double outward_motion = 0;
  for (size_t i = 0; i < disc.size(); ++i) {
    const Vec3d flat{disc.position[i].x, disc.position[i].y, 0};
    if (std::abs(norm(flat) - radius) > 0.5) continue;
    mass += disc.mass[i];
    outward_motion += disc.mass[i] * square(dot(disc.velocity[i], flat)) / norm2(flat);
  }
  const double surface_density = mass / (2 * pi * radius);
  CHECK_THAT(std::sqrt(outward_motion / mass) * kappa / (3.36 * g * surface_density), WithinRel(q, 0.08));
}

TEST_CASE("A disc of a million bodies keeps its size and thickness for three rotations", "[gpu]") {
  test::require_gpu();
  check_disc_holds(1 << 20, "gpu", 0.05, 0.2);
}

TEST_CASE("A small disc keeps its size, though its few bodies heat it") {
  check_disc_holds(4000, "cpu", 0.08, 0.8);
}
