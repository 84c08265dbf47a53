#include "io/unit_check.hpp"

#include "io/reading.hpp"
#include "support/shapes.hpp"

using namespace orrery;
using namespace orrery::test;

namespace {

// A bound sphere whose numbers are in `units`, though the snapshot does not say so.
Snapshot sphere_in(const std::string& units, double mass, size_t count = 500) {
  Snapshot bodies = plummer_sphere(count);
  for (double& each : bodies.mass) each *= mass;
  for (Vec3d& velocity : bodies.velocity) velocity *= std::sqrt(parse_units(units).gravitational_constant() * mass);
  return bodies;
}

}  // namespace

TEST_CASE("a bound system in unstated units is refused, and its units are named") {
  const std::string units = GENERATE("galactic", "cluster", "solar", "si", "au,kg,au/day", "km,kg,km/s");
  const size_t count = GENERATE(30, 40000);
  Snapshot bodies = sphere_in(units, 600, count);
  CHECK_THROWS_WITH(require_plausible_units(bodies), ContainsSubstring("--units " + units));
  bodies.units = parse_units(units);
  CHECK_NOTHROW(require_plausible_units(bodies));
}

TEST_CASE("a star and one planet in solar units are refused") {
  Snapshot bodies;
  bodies.add(1, {}, {});
  bodies.add(3e-6, {1, 0, 0}, {0, 6.283, 0});
  CHECK_THROWS_WITH(require_plausible_units(bodies), ContainsSubstring("too fast") && ContainsSubstring("--units solar"));
}

TEST_CASE("N-body numbers in a GADGET file are refused") {
  Snapshot bodies = sphere_in("nbody", 1);
  bodies.units = kGalacticUnits;
  CHECK_THROWS_WITH(require_plausible_units(bodies), ContainsSubstring("too slowly") && ContainsSubstring("--units nbody"));
}

TEST_CASE("cold, drifting, hot and lone systems are not absurd") {
  Snapshot bodies = sphere_in("nbody", 600);
  SECTION("at rest") { std::ranges::fill(bodies.velocity, Vec3d{}); }
  SECTION("drifting as one") { std::ranges::fill(bodies.velocity, Vec3d{0.1, 0.2, 0.3}); }
  SECTION("nearly at rest, with unit mass") {
    bodies = sphere_in("cluster", 1);
  }
  SECTION("unbound") {
    for (Vec3d& velocity : bodies.velocity) velocity *= 4;
  }
  SECTION("massless") { std::ranges::fill(bodies.mass, 0); }
  SECTION("one body") { bodies.resize(1); }
  CHECK_NOTHROW(require_plausible_units(bodies));
}
