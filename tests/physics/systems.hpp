#pragma once

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "core/arithmetic.hpp"
#include "sim/simulation.hpp"
#include "support/environment.hpp"
#include "support/shapes.hpp"

namespace orrery::test {

using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::WithinAbs;
using Catch::Matchers::WithinRel;

// Runs the test case once for each row of the integrator table.
const IntegratorInfo& each_integrator();

// The same on each device, in double precision.
SimulationSettings each_integrator_and_device();

// The place on an orbit with semi-major axis 1 and period 2 pi, at a time after pericentre.
Vec3d kepler_position(double eccentricity, double time);

// Two bodies of total mass 1 on that orbit, at pericentre.
Snapshot kepler_pair(double eccentricity, double second_mass = 0.25);

inline constexpr double kFigureEightPeriod = 6.32591398;
Snapshot figure_eight();

// A star of mass 1, a giant planet at 5, and asteroids on near-circular orbits between 2 and 3.
Snapshot asteroid_belt(size_t asteroids, double asteroid_mass = 0);

// The state at exactly `time`.
Snapshot run_until(Simulation& simulation, double time);
Health health_at(Simulation& simulation, double time);

// What a user gets who opens a checkpoint with no flags but the device.
Simulation resume(const Snapshot& checkpoint, const std::string& device);

double farthest_apart(const Snapshot& a, const Snapshot& b);
bool same_bits(const Snapshot& a, const Snapshot& b);

}  // namespace orrery::test
