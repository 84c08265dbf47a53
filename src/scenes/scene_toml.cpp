// Reads and writes the TOML of scene files. No other file includes toml++.

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <ranges>
#include <sstream>

#include "core/names.hpp"
#include "core/settings.hpp"
#include "scenes/scene_builder.hpp"
#include "scenes/scene_writer.hpp"

namespace orrery {
namespace {

// toml++ recurses once for each dot of a key, so a line's length bounds the stack.
constexpr size_t kLongestLine = 2000;

[[noreturn]] void fail(std::string_view file, const toml::source_region& place, std::string_view problem) {
  throw Error(fmt::format("{}:{}: {}", file, place.begin.line, problem));
}

toml::table parse_toml(const SceneText& scene) {
  size_t number = 0;
  for (const auto line : std::views::split(scene.text, '\n')) {
    ++number;
    if (line.size() > kLongestLine) {
      throw Error(fmt::format("{}:{}: the line is longer than {} bytes", scene.name, number, kLongestLine));
    }
  }
  try {
    return toml::parse(scene.text);
  } catch (const toml::parse_error& error) {
    fail(scene.name, error.source(), error.description());
  }
}

std::string value_text(const Section& section, std::string_view key, const toml::node& node) {
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* whole = node.as_integer()) return fmt::to_string(whole->get());
  if (const auto* real = node.as_floating_point()) return fmt::to_string(real->get());
  if (const auto* flag = node.as_boolean()) return fmt::to_string(flag->get());
  fail(section.file, node.source(), fmt::format("{} must be a number, text in quotes, true or false", key));
}

void add_entry(Section& section, std::string key, const toml::node& node) {
  Section::Entry entry{.key = std::move(key), .is_list = node.is_array(), .line = node.source().begin.line};
  if (entry.is_list) {
    for (const toml::node& item : *node.as_array())
      entry.values.push_back(value_text(section, entry.key, item));
  } else {
    entry.values.push_back(value_text(section, entry.key, node));
  }
  section.entries.push_back(std::move(entry));
}

Section read_section(const std::string& file, std::string_view name, const toml::node& node) {
  if (!node.is_table()) fail(file, node.source(), fmt::format("{} must be a table", name));
  Section section{.file = file, .line = node.source().begin.line};
  for (const auto& [key, value] : *node.as_table()) {
    if (const toml::table* inner = value.as_table()) {
      for (const auto& [part, item] : *inner)
        add_entry(section, fmt::format("{}.{}", key.str(), part.str()), item);
    } else {
      add_entry(section, std::string(key.str()), value);
    }
  }
  std::ranges::stable_sort(section.entries, {}, &Section::Entry::line);
  return section;
}

// A number or a flag is written bare, as a person would write it.
void put(toml::table& table, std::string_view key, const Parameter& parameter) {
  const auto put_value = [&]<class T>(const T* field) {
    if constexpr (requires { field->has_value(); }) {
      if (*field) table.insert_or_assign(key, **field);
    } else {
      table.insert_or_assign(key, *field);
    }
  };
  std::visit(put_value, parameter.field);
}

template <class Group>
void put_changed(Group group, toml::table& settings, toml::table& camera) {
  const SettingsText changed = changed_settings(group);
  for (const Parameter& parameter : group.parameters()) {
    if (!changed.contains(parameter.name)) continue;
    if (parameter.name.starts_with(kCameraPrefix)) {
      put(camera, parameter.name.substr(kCameraPrefix.size()), parameter);
    } else {
      put(settings, parameter.name, parameter);
    }
  }
}

std::string path_from(const std::filesystem::path& folder, const std::filesystem::path& file) {
  return std::filesystem::proximate(file, folder.empty() ? "." : folder).generic_string();
}

toml::table scene_of_scene(std::string_view source, const SourceSettings& settings,
                           const std::filesystem::path& folder) {
  const SceneText original = load_scene_text(source);
  const SceneHeading heading = read_heading(parse_scene(original));
  toml::table scene = parse_toml(original);
  if (settings.n) scene.insert_or_assign("n", *settings.n);
  scene.insert_or_assign("seed", heading.seed_with(settings));
  toml::array* components = scene["component"].as_array();
  if (components == nullptr) return scene;
  for (toml::node& component : *components) {
    if (auto* path = component.as_table()->get_as<std::string>("path")) {
      *path = path_from(folder, original.folder / path->get());
    }
  }
  return scene;
}

toml::table scene_of_file(std::string_view source, const SourceSettings& settings,
                          const std::filesystem::path& folder) {
  toml::table component{{"model", "file"}, {"path", path_from(folder, source)}};
  if (settings.units != SourceSettings().units) component.insert("units", settings.units);
  if (settings.columns != SourceSettings().columns) component.insert("columns", settings.columns);
  toml::table scene;
  scene.insert("component", toml::array{component});
  return scene;
}

// Only a built-in scene can be included, so there can be no cycle.
void prepend_included(SceneDocument& document) {
  const SceneHeading heading = read_heading(document);
  if (heading.include.empty()) return;
  const SceneDocument included =
      document.top.at("include", [&] { return parse_scene(built_in_scene_text(heading.include)); });
  const std::string units = read_heading(included).units;
  if (units != heading.units) {
    document.top.fail("include",
                      units == "auto"
                          ? fmt::format("to include {}, state no units", heading.include)
                          : fmt::format("to include {}, state units = \"{}\"", heading.include, units));
  }
  document.components.insert(document.components.begin(), included.components.begin(),
                             included.components.end());
}

}  // namespace

SceneDocument parse_scene(const SceneText& scene) {
  const Section empty{.file = scene.name};
  SceneDocument document{.folder = scene.folder, .top = empty, .settings = empty, .camera = empty};
  const toml::table table = parse_toml(scene);
  for (const auto& [key, node] : table) {
    if (key == "settings") {
      document.settings = read_section(scene.name, key, node);
    } else if (key == "camera") {
      document.camera = read_section(scene.name, key, node);
    } else if (key == "component") {
      if (!node.is_array()) fail(scene.name, node.source(), "each component starts with [[component]]");
      for (const toml::node& item : *node.as_array()) {
        document.components.push_back(read_section(scene.name, key, item));
      }
    } else if (node.is_table() || node.is_array_of_tables()) {
      fail(scene.name, node.source(),
           unknown_name_message("table", key, {"settings", "camera", "component"}));
    } else {
      add_entry(document.top, std::string(key.str()), node);
    }
  }
  prepend_included(document);
  if (document.components.empty()) {
    throw Error(fmt::format("{}: a scene needs at least one [[component]]", scene.name));
  }
  return document;
}

std::string scene_file_text(std::string_view source, const Settings& settings,
                            const std::filesystem::path& folder) {
  toml::table scene = is_scene(source) ? scene_of_scene(source, settings.source, folder)
                                       : scene_of_file(source, settings.source, folder);
  SimulationSettings portable = settings.simulation;
  portable.device = SimulationSettings().device;
  portable.threads = SimulationSettings().threads;
  toml::table changed;
  toml::table camera;
  put_changed(portable, changed, camera);
  put_changed(settings.view, changed, camera);
  scene.insert_or_assign("settings", changed);
  scene.insert_or_assign("camera", camera);
  std::ostringstream text;
  text << toml::toml_formatter(scene, toml::format_flags::allow_unicode_strings) << '\n';
  return text.str();
}

}  // namespace orrery
