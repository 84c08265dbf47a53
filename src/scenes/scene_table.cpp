#include "scenes/scene_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <fstream>

#include "core/embedded_file.hpp"
#include "core/memory.hpp"
#include "core/names.hpp"
#include "core/text.hpp"
#include "scenes/scene_builder.hpp"

namespace orrery {

std::span<const EmbeddedFile> embedded_scenes();

namespace {

constexpr std::string_view kExtension = ".toml";
constexpr size_t kLargestSceneFile = size_t{4} << 20;

// The files of assets/scenes, in the gallery's order.
constexpr auto kSceneNames = std::to_array<std::string_view>({
    "collision",
    "antennae",
    "andromeda",
    "ring-galaxy",
    "galaxy",  //
    "plummer",
    "king",
    "hernquist",
    "stream",  //
    "cold-collapse",
    "shell",
    "random",
    "expand",  //
    "solar-system",
    "planets",
    "figure-eight",
    "pythagorean",
    "kozai-lidov",
});

bool is_scene_file(std::string_view source) { return lower_case(source).ends_with(kExtension); }

SceneText read_scene_file(const std::filesystem::path& path) {
  std::error_code error;
  const uintmax_t size = std::filesystem::file_size(path, error);
  if (error) throw Error(fmt::format("cannot open {}: {}", path.string(), error.message()));
  if (size > kLargestSceneFile) {
    throw Error(
        fmt::format("{}: a scene file is at most {}", path.string(), format_bytes(kLargestSceneFile)));
  }
  SceneText scene{path.string(), path.parent_path(), std::string(size, '\0')};
  if (!std::ifstream(path, std::ios::binary).read(scene.text.data(), static_cast<std::streamsize>(size))) {
    throw Error(fmt::format("cannot read {}", path.string()));
  }
  return scene;
}

}  // namespace

SceneText built_in_scene_text(std::string_view name) {
  if (std::ranges::count(kSceneNames, name) == 0) {
    throw UsageError(unknown_name_message("scene", name, {kSceneNames.begin(), kSceneNames.end()}));
  }
  const std::span<const EmbeddedFile> files = embedded_scenes();
  const std::string file_name = fmt::format("{}{}", name, kExtension);
  return {std::string(name), {}, std::string(find_by_name(files, file_name, "scene").contents)};
}

SceneText load_scene_text(std::string_view source) {
  return is_scene_file(source) ? read_scene_file(source) : built_in_scene_text(source);
}

std::span<const SceneInfo> scene_table() {
  static const std::vector<SceneInfo> table = [] {
    std::vector<SceneInfo> rows;
    for (const std::string_view name : kSceneNames) {
      const SceneHeading heading = read_heading(parse_scene(load_scene_text(name)));
      rows.push_back({std::string(name), heading.title, heading.description, heading.group, heading.reference,
                      heading.n.value_or(0)});
    }
    return rows;
  }();
  return table;
}

bool is_scene(std::string_view source) {
  return is_scene_file(source) || std::ranges::count(kSceneNames, source) > 0;
}

Snapshot make_scene(std::string_view source, const SourceSettings& settings, const FileReader& read_file) {
  return build_scene(parse_scene(load_scene_text(source)), settings, read_file);
}

}  // namespace orrery
