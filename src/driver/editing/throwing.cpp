#include "driver/editing/throwing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "scenes/scene_builder.hpp"

namespace orrery {
namespace {

constexpr size_t kSketchSize = 400;
constexpr int kPathPoints = 300;
constexpr int64_t kMostPathSteps = 6000;
constexpr double kFewestThrown = 2000;
constexpr double kMostThrown = 1 << 21;

std::string cluster_model(double mass, double size) {
  return fmt::format("model = 'king'\nw0 = 5\nmass = {:e}\nradius = {:e}\n", mass, size / 8);
}

std::string galaxy_model(double mass, double size) {
  return fmt::format(
      "model = 'galaxy'\ninclination = 25\n"
      "disc = {{ mass = {:e}, radius = {:e}, height = {:e}, arms = 2 }}\n"
      "bulge = {{ mass = {:e}, radius = {:e} }}\n"
      "halo = {{ mass = {:e}, radius = {:e} }}\n",
      0.135 * mass, size / 8, size / 48, 0.035 * mass, size / 35, 0.83 * mass, size / 2);
}

// Each body is kept with a chance in proportion to its mass, and then stands for those that were not.
void add_sample(SceneSketch& sketch, const Snapshot& bodies) {
  struct Tally {
    Vec3d momentum{};
    double mass = 0;
    std::vector<size_t> kept;
  };
  std::map<uint16_t, Tally> components;
  const double share = std::reduce(bodies.mass.begin(), bodies.mass.end()) / kSketchSize;
  double owed = share / 2;
  for (size_t i = 0; i < bodies.size(); ++i) {
    if (bodies.mass[i] >= share) {
      sketch.bodies.add(bodies.mass[i], bodies.position[i], bodies.velocity[i]);
      continue;
    }
    Tally& tally = components[bodies.component.empty() ? 0 : bodies.component[i]];
    tally.momentum += bodies.mass[i] * bodies.velocity[i];
    tally.mass += bodies.mass[i];
    owed += bodies.mass[i];
    if (owed < share) continue;
    owed -= share;
    tally.kept.push_back(i);
  }
  // So few would drift by chance, so each galaxy's are given its true mean velocity.
  for (const auto& [component, tally] : components) {
    Vec3d drift = -tally.momentum / tally.mass;
    for (const size_t i : tally.kept) drift += bodies.velocity[i] / static_cast<double>(tally.kept.size());
    for (const size_t i : tally.kept)
      sketch.bodies.add(share, bodies.position[i], bodies.velocity[i] - drift);
  }
}

}  // namespace

std::span<const ProjectileInfo> projectile_table() {
  static constexpr auto kTable = std::to_array<ProjectileInfo>({
      {"Star", "One star", Kind::Star, 0.5, 0, nullptr},
      {"Black hole", "One heavy point", Kind::BlackHole, 3, 0.05, nullptr},
      {"Cluster", "A round swarm of stars", Kind::Star, 1, 0.03, cluster_model},
      {"Galaxy", "A spiral, with its bulge and dark halo", Kind::Disc, 1, 0.35, galaxy_model},
  });
  return kTable;
}

SceneSketch sketch_scene(Simulation& simulation, Simulation::Moment moment) {
  const Snapshot bodies = simulation.snapshot(moment);
  const Plan& plan = simulation.plan();
  SceneSketch sketch{.is_exact = simulation.statistics().massive_count < kMostPointMasses};
  sketch.bodies.units = bodies.units;
  sketch.bodies.time = bodies.time;
  sketch.settings = {
      .device = "cpu", .threads = 1, .softening = plan.softening, .damping = plan.settings.damping};
  sketch.settings.potential = plan.settings.potential;
  if (sketch.is_exact) {
    for (size_t i = 0; i < bodies.size(); ++i) {
      if (bodies.mass[i] > 0) sketch.bodies.add(bodies.mass[i], bodies.position[i], bodies.velocity[i]);
    }
  } else {
    add_sample(sketch, bodies);
    sketch.settings.integrator = integrator_for(Regime::Collisionless).name;
    sketch.settings.softening = std::max(plan.softening, 0.12 * plan.scales.length);
  }
  return sketch;
}

double usual_mass(const ProjectileInfo& projectile, const Statistics& scene) {
  const double whole = scene.total_mass > 0 ? scene.total_mass : 1;
  if (scene.massive_count <= kMostPointMasses) return whole * projectile.mass_among_few;
  return whole * std::max(projectile.mass_among_many, 1 / static_cast<double>(scene.massive_count));
}

std::vector<Vec3d> preview_path(const SceneSketch& scene, const PointMass& start, double duration) {
  Snapshot bodies = scene.bodies;
  const size_t projectile = bodies.size();
  bodies.add(start.mass, start.position, start.velocity);
  SimulationSettings settings = scene.settings;
  if (!scene.is_exact) settings.dt = duration / kPathPoints;

  std::vector<Vec3d> path{start.position};
  try {
    Simulation trial(std::move(bodies), settings);
    for (int point = 1; point <= kPathPoints; ++point) {
      const double time = scene.bodies.time + duration * point / kPathPoints;
      trial.advance(kMostPathSteps - trial.steps(), time);
      if (trial.steps() == kMostPathSteps) break;
      path.push_back(scene.is_exact ? trial.snapshot(time).position[projectile]
                                    : trial.body(projectile).position);
    }
  } catch (const Error&) {
    // It ran into a body, and so the path ends there.
    return path;
  }
  return path;
}

Snapshot make_projectile(const Simulation& scene, const Throw& thrown, int64_t seed) {
  const Statistics& statistics = scene.statistics();
  const ProjectileInfo& projectile = *thrown.projectile;
  Snapshot bodies;
  if (projectile.model == nullptr) {
    bodies.add(thrown.start.mass, {}, {}, projectile.kind);
    bodies.name = {std::string(projectile.name)};
  } else {
    const std::string softening =
        scene.plan().softening > 0 ? fmt::format("settings.softening = {:e}\n", scene.plan().softening) : "";
    const std::string text = fmt::format("units = '{}'\n{}[[component]]\n{}", units_text(statistics.units),
                                         softening, projectile.model(thrown.start.mass, thrown.size));
    // Its bodies weigh about as much as the scene's.
    const double in_proportion = static_cast<double>(statistics.massive_count) *
                                 std::min(1.0, thrown.start.mass / statistics.total_mass);
    const auto count = static_cast<int64_t>(std::clamp(in_proportion, kFewestThrown, kMostThrown));
    bodies = build_scene(parse_scene({.name = std::string(projectile.name), .text = text}),
                         {.n = count, .seed = seed}, {});
    if (scene.plan().softening > 0 && !scene.plan().settings.softening)
      bodies.softening.assign(bodies.size(), scene.plan().softening);
  }
  for (Vec3d& position : bodies.position) position += thrown.start.position;
  for (Vec3d& velocity : bodies.velocity) velocity += thrown.start.velocity;
  return bodies;
}

}  // namespace orrery
