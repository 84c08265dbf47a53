#pragma once

#include <filesystem>
#include <functional>
#include <span>

#include "core/snapshot.hpp"
#include "core/source_settings.hpp"
#include "core/stated_orbit.hpp"

namespace orrery {

// One built-in scene.
struct SceneInfo {
  std::string name;
  std::string title;
  std::string description;
  std::string group;      // the heading that it stands under in a gallery
  std::string reference;  // its source in the literature
  int64_t default_n = 0;  // zero if its bodies are fixed, so that `n` and `seed` do not apply
};

// In the order of a gallery, with the opening scene first.
std::span<const SceneInfo> scene_table();

// True for a built-in scene's name, and for a path that ends in .toml.
bool is_scene(std::string_view source);

// The bodies of a particle file. If it gives orbital elements and the scene names their centre, they come
// with those, and have no positions or velocities yet.
struct ParticleFile {
  Snapshot bodies;
  std::vector<StatedOrbit> orbits;

  ParticleFile(Snapshot read = {}, std::vector<StatedOrbit> stated = {})
      : bodies(std::move(read)), orbits(std::move(stated)) {}
};

// Reads a particle file that a scene file lists among its components.
using FileReader = std::function<ParticleFile(const std::filesystem::path&, const SourceSettings&)>;

// Generates a built-in scene or a scene file: the same bits at any number of threads. The scene's own
// settings and camera are in Snapshot::settings. An unknown name is a UsageError that suggests the nearest.
Snapshot make_scene(std::string_view source, const SourceSettings& settings = {},
                    const FileReader& read_file = {});

}  // namespace orrery
