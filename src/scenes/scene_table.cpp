#include "scenes/scene_table.hpp"

#include <algorithm>

#include "core/memory.hpp"
#include "core/names.hpp"
#include "core/parallel.hpp"
#include "core/random.hpp"

namespace orrery {
namespace {

template <class Draw>
void draw_bodies(Snapshot& bodies, size_t count, uint64_t seed, const Draw& draw) {
  require_host_memory(67.0 * static_cast<double>(count), "the scene");
  bodies.resize(count);
  parallel_chunks(count, 4096, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) {
      Random random(seed, i);
      draw(i, random);
    }
  });
}

// Aarseth, Hénon and Wielen (1974).
void draw_plummer(Snapshot& bodies, size_t i, Random& random, double gm, double scale) {
  const double radius = 1 / std::sqrt(std::pow(0.999 * random.uniform(), -2.0 / 3) - 1);
  double q = random.uniform();
  while (0.1 * random.uniform() > q * q * std::pow(1 - q * q, 3.5)) q = random.uniform();
  bodies.position[i] = scale * radius * random.direction();
  bodies.velocity[i] = q * std::sqrt(2 * gm / scale / std::hypot(1, radius)) * random.direction();
}

Snapshot plummer(size_t count, uint64_t seed) {
  Snapshot bodies;
  draw_bodies(bodies, count, seed, [&](size_t i, Random& random) {
    bodies.mass[i] = 1.0 / static_cast<double>(count);
    draw_plummer(bodies, i, random, 1, 3 * std::numbers::pi / 16);
  });
  return bodies;
}

Snapshot collision(size_t count, uint64_t seed) {
  Snapshot bodies;
  bodies.units = parse_units("galactic");
  bodies.component.resize(count);
  const double gm = 10 * bodies.units.gravitational_constant();
  draw_bodies(bodies, count, seed, [&](size_t i, Random& random) {
    const double side = i < count / 2 ? 1 : -1;
    bodies.component[i] = i < count / 2 ? 0 : 1;
    bodies.mass[i] = (i % 4 == 0 ? 64.0 : 5.3) / static_cast<double>(count);
    if (i % 4 == 0) {
      draw_plummer(bodies, i, random, gm, 6);
      bodies.kind[i] = norm(bodies.position[i]) < 2.5 ? Kind::Bulge : Kind::Dark;
    } else {
      const double radius = -3 * std::log(random.uniform() * random.uniform());
      const double phi = random.angle();
      const double speed = radius * std::sqrt(gm / std::pow(radius * radius + 36, 1.5));
      bodies.position[i] = {radius * std::cos(phi), radius * std::sin(phi), 0.3 * random.normal()};
      bodies.velocity[i] = {-speed * std::sin(phi), speed * std::cos(phi), 10 * random.normal()};
      bodies.kind[i] = Kind::Disc;
    }
    bodies.position[i] += side * Vec3d{20, -8, 0};
    bodies.velocity[i] += side * Vec3d{-40, 65, 10};
  });
  bodies.settings = {{"camera_distance", "110"}, {"camera_elevation", "55"}};
  return bodies;
}

Snapshot figure_eight() {
  const Vec3d position{0.97000436, -0.24308753, 0};
  const Vec3d velocity{-0.93240737, -0.86473146, 0};
  Snapshot bodies;
  bodies.add(1, position, -0.5 * velocity);
  bodies.add(1, -position, -0.5 * velocity);
  bodies.add(1, {}, velocity);
  return bodies;
}

}  // namespace

std::span<const SceneInfo> scene_table() {
  static const std::vector<SceneInfo> table{
      {"collision", "Collision", "Two spiral galaxies meet", "Galaxies", "Toomre and Toomre (1972)", 32768},
      {"plummer", "Plummer sphere", "A star cluster in equilibrium", "Clusters", "Plummer (1911)", 16384},
      {"figure-eight", "Figure eight", "Three stars on one curve", "Few bodies", "Moore (1993)", 0},
  };
  return table;
}

bool is_scene(std::string_view source) {
  return source.ends_with(".toml") || std::ranges::count(scene_table(), source, &SceneInfo::name) > 0;
}

Snapshot make_scene(std::string_view source, const SourceSettings& settings,
                    const FileReader& /*read_file*/) {
  const SceneInfo& scene = find_by_name(scene_table(), source, "scene");
  const auto count = static_cast<size_t>(settings.n.value_or(scene.default_n));
  if (scene.name == "plummer") return plummer(count, settings.seed);
  return scene.name == "collision" ? collision(count, settings.seed) : figure_eight();
}

}  // namespace orrery
