#pragma once

#include "scenes/scene_document.hpp"
#include "scenes/scene_table.hpp"

namespace orrery {

// A key of [camera] is the setting of this name, followed by the key.
inline constexpr std::string_view kCameraPrefix = "camera_";

// The keys at the top of a scene file.
struct SceneHeading {
  std::string title;
  std::string description;
  std::string group;
  std::string reference;
  std::string include;  // a built-in scene whose components come first
  std::string units = "auto";
  std::string time;  // read once the units are known
  std::optional<int64_t> n;
  int64_t seed = 1;
  bool barycentric = false;

  // The user's seed counts on from the file's, so that the default leaves the scene as it was saved.
  int64_t seed_with(const SourceSettings& settings) const;
};

SceneHeading read_heading(const SceneDocument& document);

Snapshot build_scene(const SceneDocument& document, const SourceSettings& settings,
                     const FileReader& read_file);

}  // namespace orrery
