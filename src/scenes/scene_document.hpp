#pragma once

// A scene file as keys and values that remember their lines. What they mean is up to scene_builder.

#include <filesystem>

#include "core/error.hpp"
#include "core/parameter.hpp"
#include "core/vec3.hpp"

namespace orrery {

// A key whose value is three numbers.
struct VectorParameter {
  std::string_view name;
  Vec3d* field;
  Dimension dimension;
};

// One table of a scene file. The keys of tables inside it are joined with a dot, as in "disc.mass".
struct Section {
  struct Entry {
    std::string key;
    std::vector<std::string> values;
    bool is_list = false;
    size_t line = 0;
  };

  std::string file;
  size_t line = 1;
  std::vector<Entry> entries;

  const Entry* find(std::string_view key) const;

  // Sets the parameters from the entries. An entry that none of them takes is an error.
  void read(const std::vector<Parameter>& parameters, const Units& units,
            const std::vector<VectorParameter>& vectors = {}) const;

  // Runs `work`, and starts the message of any Error from it with the file and the line of `key`.
  template <class Work>
  decltype(auto) at(std::string_view key, const Work& work) const {
    try {
      return work();
    } catch (const Error& error) {
      fail(key, error.what());
    }
  }

  // Names the line of `key`, or the section's own if it has no such key.
  [[noreturn]] void fail(std::string_view key, std::string_view problem) const;
};

struct SceneDocument {
  std::filesystem::path folder;  // that the paths of its files start from
  Section top;
  Section settings;
  Section camera;
  std::vector<Section> components;
};

// The text of a scene file, and where it came from.
struct SceneText {
  std::string name;
  std::filesystem::path folder;
  std::string text;
};

SceneText built_in_scene_text(std::string_view name);

// Of a built-in scene's name, or the path of a scene file.
SceneText load_scene_text(std::string_view source);

SceneDocument parse_scene(const SceneText& scene);

}  // namespace orrery
