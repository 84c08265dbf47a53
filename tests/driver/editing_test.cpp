#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>

#include <algorithm>
#include <set>

#include "driver/editing/inspection.hpp"
#include "driver/editing/throwing.hpp"
#include "driver/source.hpp"

namespace orrery {
namespace {

using Catch::Matchers::WithinAbs;
using Catch::Matchers::WithinRel;

Simulation start(const std::string& scene, SettingsText overrides = {}) {
  overrides["device"] = "cpu";
  Source source = load_source(scene, overrides);
  return {std::move(source.snapshot), source.settings.simulation};
}

Simulation with_edit(Simulation& before, const BodyEdit& edit) {
  return edited(before, edit, {}, before.plan().settings);
}

Inspection inspect_body(Simulation& simulation, size_t index) {
  return inspect(simulation, BodyHandle::of(simulation.labels(), index),
                 find_host(simulation.snapshot(), index))
      .value();
}

AddBodies thrown(const Simulation& scene, size_t projectile, const PointMass& start, double size = 1) {
  return {
      std::make_shared<Snapshot>(make_projectile(scene, {&projectile_table()[projectile], start, size}, 1))};
}

TEST_CASE("a planet goes round the Sun, and a moon round its planet", "[sanitize]") {
  Simulation planets = start("planets");
  const Inspection mars = inspect_body(planets, 4);
  CHECK(mars.name == "Mars");
  CHECK(mars.host == "Sun");
  CHECK_THAT(mars.orbit.semi_major_axis(), WithinRel(1.5237, 1e-3));
  CHECK_THAT(mars.orbit.eccentricity, WithinAbs(0.0934, 1e-3));
  CHECK_THAT(mars.period.value(), WithinRel(1.881, 1e-3));
  CHECK(inspect_body(planets, 0).host.empty());

  const BodyState earth = planets.body(3);
  const PointMass moon{3.7e-8, earth.position + Vec3d{0.00257, 0, 0}, earth.velocity + Vec3d{0, 0.2171, 0}};
  Simulation with_moon = with_edit(planets, thrown(planets, 0, moon));
  const Inspection found = inspect_body(with_moon, 9);
  CHECK(found.host == "Earth");
  CHECK_THAT(found.period.value() * 365.25, WithinRel(27.2, 0.01));
}

TEST_CASE("a star of a disc goes round its own galaxy") {
  Simulation galaxies = start("collision", {{"n", "6000"}});
  int nearly_circular = 0;
  const size_t first =
      std::ranges::find(galaxies.labels().component, 1) - galaxies.labels().component.begin();
  for (size_t index = first; index < first + 20; ++index) {
    const Inspection star = inspect_body(galaxies, index);
    CHECK(star.distance < 25);
    nearly_circular += star.orbit.eccentricity < 0.6 ? 1 : 0;
  }
  CHECK(nearly_circular >= 12);
}

TEST_CASE("a handle finds its body after others have gone", "[sanitize]") {
  Simulation planets = start("planets");
  const BodyHandle mars = BodyHandle::of(planets.labels(), 4);
  Simulation fewer = with_edit(planets, RemoveBody{BodyHandle::of(planets.labels(), 1)});
  CHECK(inspect(fewer, mars, {})->name == "Mars");
  CHECK(inspect(fewer, mars, {})->state.position == planets.body(4).position);
  Simulation without = with_edit(fewer, RemoveBody{mars});
  CHECK(!inspect(without, mars, {}));
}

TEST_CASE("whatever is thrown has the mass, place and velocity that were asked for, and ids of its own",
          "[sanitize]") {
  Simulation galaxy = start("galaxy", {{"n", "1000"}});

  for (size_t k = 0; k < projectile_table().size(); ++k) {
    CAPTURE(projectile_table()[k].name);
    const PointMass start{usual_mass(projectile_table()[k], galaxy.statistics()), {40, 0, 5}, {-100, 50, 0}};
    Snapshot after = with_edit(galaxy, thrown(galaxy, k, start, 20)).snapshot();
    const PointMass added = centre_of_mass({after, 1000, after.size() - 1000});
    CHECK_THAT(added.mass, WithinRel(start.mass, 1e-12));
    CHECK(norm(added.position - start.position) < 0.01);
    CHECK(norm(added.velocity - start.velocity) < 0.5);
    CHECK(std::set(after.id.begin(), after.id.end()).size() == after.size());
    CHECK(after.component.front() != after.component.back());
  }
}

TEST_CASE("the preview is the path that a thrown body then takes") {
  const auto miss = [](Simulation scene, const PointMass& start, double duration) {
    const SceneSketch sketch = sketch_scene(scene);
    const std::vector<Vec3d> path = preview_path(sketch, start, duration);
    Simulation real = with_edit(scene, thrown(scene, 1, start));
    real.advance(Simulation::kAnySteps, duration);
    return norm(real.snapshot(duration).position.back() - path.back());
  };
  // A star that drags the Sun with it, and a black hole that goes half way round a galaxy at 30 kpc.
  CHECK(miss(start("planets"), {0.5, {8, 0, 1}, {0, 2, 0}}, 3) < 1e-3);
  CHECK(miss(start("galaxy", {{"n", "2000"}}), {0.5, {30, 0, 0}, {0, 170, 0}}, 0.4) < 6);
}

}  // namespace
}  // namespace orrery
