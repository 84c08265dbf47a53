#pragma once

#include "scenes/body_range.hpp"
#include "sim/simulation.hpp"

namespace orrery {

struct ProjectileInfo {
  std::string_view name;
  std::string_view help;
  Kind kind;  // of a single body
  // The usual mass, over that of the whole scene: among a few bodies, and among many.
  double mass_among_few;
  double mass_among_many;
  // The keys of a scene file's component with this mass and size; null for a single body.
  std::string (*model)(double mass, double size);
};

std::span<const ProjectileInfo> projectile_table();

// A scene reduced to a few hundred bodies, on which a throw can be tried many times a second.
struct SceneSketch {
  Snapshot bodies;
  SimulationSettings settings;
  bool is_exact = false;  // it has every body that has mass
};

SceneSketch sketch_scene(Simulation& simulation, Simulation::Moment moment = {});

struct Throw {
  const ProjectileInfo* projectile = nullptr;
  PointMass start;
  double size = 0;  // across which most of a cluster's or a galaxy's light lies
};

double usual_mass(const ProjectileInfo& projectile, const Statistics& scene);

// Where the projectile's centre will be over the coming time. The scene feels its pull too. The path is cut
// short where it would take long to compute.
std::vector<Vec3d> preview_path(const SceneSketch& scene, const PointMass& start, double duration);

// In the scene's units, and in equilibrium at its softening.
Snapshot make_projectile(const Simulation& scene, const Throw& thrown, int64_t seed);

}  // namespace orrery
