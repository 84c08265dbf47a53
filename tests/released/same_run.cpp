#include "released/same_run.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>

namespace orrery::test {
namespace {

using Catch::Matchers::WithinRel;

// The greatest miss, in units of the spread about the mean.
double worst_miss(const std::vector<Vec3d>& found, const std::vector<Vec3d>& expected) {
  const auto count = static_cast<double>(expected.size());
  Vec3d mean{};
  for (const Vec3d& value : expected) mean += value / count;
  double variance = 0;
  double worst = 0;
  for (size_t i = 0; i < expected.size(); ++i) {
    variance += norm2(expected[i] - mean) / count;
    worst = std::max(worst, norm(found[i] - expected[i]));
  }
  return worst / std::sqrt(variance);
}

void check_close(const std::vector<double>& found, const std::vector<double>& expected) {
  REQUIRE(found.size() == expected.size());
  for (size_t i = 0; i < found.size(); ++i) REQUIRE_THAT(found[i], WithinRel(expected[i], 1e-12));
}

Settings settings_of(const Snapshot& snapshot) {
  Settings settings;
  settings.set(snapshot.settings, snapshot.units);
  return settings;
}

void check_same_settings(const Settings& found, const Settings& expected) {
  const SimulationSettings& ours = found.simulation;
  const SimulationSettings& theirs = expected.simulation;
  CHECK(ours.integrator == theirs.integrator);
  CHECK(ours.precision == theirs.precision);
  CHECK(ours.accuracy == theirs.accuracy);
  CHECK_THAT(ours.dt.value_or(0), WithinRel(theirs.dt.value_or(0), 1e-9));
  CHECK_THAT(ours.softening.value_or(0), WithinRel(theirs.softening.value_or(0), 1e-9));
  CHECK(ours.damping == theirs.damping);
  CHECK(ours.potential == theirs.potential);
  CHECK(ours.merge == theirs.merge);
  CHECK(ours.merge_radius == theirs.merge_radius);
  CHECK(found.view.camera_distance == expected.view.camera_distance);
  CHECK(found.view.camera_elevation == expected.view.camera_elevation);
}

}  // namespace

Source open_on_cpu(const std::filesystem::path& file) {
  Source source = load_source(file, {{"device", "cpu"}});
  require_runnable(source);
  return source;
}

void check_same_run(const Snapshot& found, const Snapshot& expected, double tolerance) {
  validate(found);
  REQUIRE(found.id == expected.id);
  CHECK(found.kind == expected.kind);
  CHECK(found.name == expected.name);
  CHECK(found.component == expected.component);
  CHECK(found.units == expected.units);
  CHECK_THAT(found.time, WithinRel(expected.time, 1e-14));
  check_close(found.mass, expected.mass);
  check_close(found.radius, expected.radius);
  check_close(found.softening, expected.softening);
  check_same_settings(settings_of(found), settings_of(expected));
  CHECK(worst_miss(found.position, expected.position) < tolerance);
  CHECK(worst_miss(found.velocity, expected.velocity) < tolerance);
}

}  // namespace orrery::test
