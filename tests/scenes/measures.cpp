#include "measures.hpp"

#include <algorithm>
#include <numeric>

#include "scenes/body_range.hpp"
#include "support/environment.hpp"

namespace orrery::test {

Snapshot scene_from_text(std::string_view text, const SourceSettings& settings, const FileReader& read_file) {
  const ScratchFolder folder;
  return make_scene(folder.write("mine.toml", text).string(), settings, read_file);
}

Snapshot select_bodies(const Snapshot& bodies, const std::function<bool(size_t)>& keep) {
  Snapshot chosen;
  chosen.units = bodies.units;
  for (size_t i = 0; i < bodies.size(); ++i) {
    if (!keep(i)) continue;
    chosen.add(bodies.mass[i], bodies.position[i], bodies.velocity[i]);
  }
  return chosen;
}

Snapshot bodies_of_kind(const Snapshot& bodies, Kind kind) {
  return select_bodies(bodies, [&](size_t i) { return bodies.kind[i] == kind; });
}

double total_mass(const Snapshot& bodies) {
  return std::accumulate(bodies.mass.begin(), bodies.mass.end(), 0.0);
}

double kinetic_energy(const Snapshot& bodies) {
  double energy = 0;
  for (size_t i = 0; i < bodies.size(); ++i) energy += bodies.mass[i] * norm2(bodies.velocity[i]) / 2;
  return energy;
}

double mass_quantile(const Snapshot& bodies, double share, const std::function<double(Vec3d)>& measure) {
  std::vector<std::pair<double, double>> sorted(bodies.size());
  for (size_t i = 0; i < bodies.size(); ++i) sorted[i] = {measure(bodies.position[i]), bodies.mass[i]};
  std::sort(sorted.begin(), sorted.end());
  double left = share * total_mass(bodies);
  for (const auto& [value, mass] : sorted) {
    left -= mass;
    if (left <= 0) return value;
  }
  return sorted.back().first;
}

double lagrangian_radius(const Snapshot& bodies, double share) {
  return mass_quantile(bodies, share, norm<double>);
}

DiscSize disc_size(const Snapshot& galaxy) {
  Snapshot disc = bodies_of_kind(galaxy, Kind::Disc);
  move_to_centre({disc, 0, disc.size()});
  Vec3d axis{};
  for (size_t i = 0; i < disc.size(); ++i) axis += cross(disc.position[i], disc.velocity[i]);
  axis = axis / norm(axis);
  return {mass_quantile(disc, 0.5, [&](Vec3d place) { return norm(cross(place, axis)); }),
          mass_quantile(disc, 0.5, [&](Vec3d place) { return std::abs(dot(place, axis)); })};
}

SimulationSettings own_settings(const Snapshot& scene, std::string_view device) {
  Settings settings;
  settings.set(scene.settings, scene.units);
  settings.simulation.device = device;
  return settings.simulation;
}

}  // namespace orrery::test
