#include "scenes/component.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/names.hpp"

namespace orrery {
namespace {

std::vector<std::string_view> kind_names() {
  std::vector<std::string_view> names(kKindCount);
  for (int kind = 0; kind < kKindCount; ++kind) names[kind] = kind_name(static_cast<Kind>(kind));
  return names;
}

std::string text_of(const Section& section, std::string_view key, std::string_view otherwise) {
  const Section::Entry* entry = section.find(key);
  return std::string(entry == nullptr || entry->is_list ? otherwise : entry->values[0]);
}

ParticleFile read_particle_file(const Section& section, const std::filesystem::path& folder,
                                const FileReader& read_file) {
  const std::string path = text_of(section, "path", "");
  if (path.empty()) section.fail("path", "a file needs a path, such as path = \"galaxy.hdf5\"");
  if (!read_file) section.fail("path", "particle files cannot be read here");
  SourceSettings settings;
  for (const Parameter& parameter : settings.parameters()) {
    const std::string text = text_of(section, parameter.name, "");
    if (!text.empty()) section.at(parameter.name, [&] { parameter.set(text, {}); });
  }
  settings.has_own_centre = section.find("around") != nullptr;
  return section.at("path", [&] { return read_file(folder / path, settings); });
}

}  // namespace

Component::Component(const Section& section, const std::filesystem::path& folder, const FileReader& read_file)
    : section_(&section) {
  const std::string name = text_of(section, "model", "");
  if (name.empty()) section.fail("model", "a component needs a model, such as model = \"plummer\"");
  model_ = section.at("model", [&] { return find_by_name(model_table(), name, "model").make(); });
  if (ParticleFile* file = model_->file()) *file = read_particle_file(section, folder, read_file);
}

std::vector<Parameter> Component::parameters() {
  constexpr Dimension kLength = Dimension::Length;
  std::vector<Parameter> all = model_->parameters();
  all.insert(
      all.end(),
      {
          {.name = "model", .field = &model_name_},
          {.name = "name", .field = &name_},
          {.name = "kind", .field = &kind_, .choices = kind_names()},
          {.name = "softening", .field = &softening_, .dimension = kLength, .min = 0},
          {.name = "inclination", .field = &inclination_},
          {.name = "node", .field = &node_},
          {.name = "argument", .field = &argument_},
          {.name = "orbit.around", .field = &orbit_.around},
          {.name = "orbit.pericentre", .field = &orbit_.pericentre, .dimension = kLength, .min = kAboveZero},
          {.name = "orbit.semi_major_axis",
           .field = &orbit_.semi_major_axis,
           .dimension = kLength,
           .min = kAboveZero},
          {.name = "orbit.distance", .field = &orbit_.distance, .dimension = kLength, .min = kAboveZero},
          {.name = "orbit.eccentricity", .field = &orbit_.eccentricity, .min = 0},
          {.name = "orbit.inclination", .field = &orbit_.inclination},
          {.name = "orbit.node", .field = &orbit_.node},
          {.name = "orbit.argument", .field = &orbit_.argument},
          {.name = "orbit.anomaly", .field = &orbit_.anomaly},
      });
  if (!model_->fixed_count()) {
    all.push_back({.name = "share", .field = &share_, .min = kAboveZero, .max = 1e9});
    all.push_back({.name = "count", .field = &count_, .min = 1, .max = kMaxBodies});
  }
  return all;
}

void Component::read(const Units& units) {
  section_->read(parameters(), units,
                 {{"position", &offset_.position, Dimension::Length},
                  {"velocity", &offset_.velocity, Dimension::Velocity}});
  section_->at({}, [&] { model_->prepare(units); });
}

std::optional<size_t> Component::fixed_count() const {
  return count_ ? std::optional<size_t>(*count_) : model_->fixed_count();
}

Orbit Component::orbit() const {
  const double e = orbit_.eccentricity;
  if (orbit_.pericentre.has_value() == orbit_.semi_major_axis.has_value()) {
    throw Error("an orbit needs either a pericentre or a semi_major_axis");
  }
  if (orbit_.semi_major_axis && e >= 1) throw Error("an orbit that is not an ellipse needs a pericentre");
  Orbit orbit{.pericentre = orbit_.pericentre ? *orbit_.pericentre : *orbit_.semi_major_axis * (1 - e),
              .eccentricity = e,
              .inclination = orbit_.inclination * kDegree,
              .node = orbit_.node * kDegree,
              .argument = orbit_.argument * kDegree,
              .anomaly = orbit_.anomaly * kDegree};
  if (orbit_.distance) {
    if (orbit_.anomaly != 0) throw Error("an orbit takes a distance or an anomaly, not both");
    const double cosine = (orbit.pericentre * (1 + e) / *orbit_.distance - 1) / e;
    if (!(std::abs(cosine) <= 1 + 1e-12)) {
      throw Error(fmt::format("the orbit never reaches a distance of {}", *orbit_.distance));
    }
    orbit.anomaly = -std::acos(std::clamp(cosine, -1.0, 1.0));
  }
  if (1 + e * std::cos(orbit.anomaly) <= 0) throw Error("the orbit never reaches that anomaly");
  return orbit;
}

// Where the model's own origin goes, given its centre of mass about that origin.
Motion Component::origin(const Slot& slot, const PointMass& own) const {
  const auto first = std::ranges::find_if(
      section_->entries, [](const Section::Entry& entry) { return entry.key.starts_with("orbit."); });
  if (first == section_->entries.end()) return offset_;
  return section_->at(first->key, [&] {
    const PointMass host = slot.host(orbit_.around);
    const Motion relative = orbit().motion(slot.gravitational_constant() * (host.mass + own.mass));
    return Motion{host.position + relative.position + offset_.position - own.position,
                  host.velocity + relative.velocity + offset_.velocity - own.velocity};
  });
}

Placed Component::generate(const Slot& slot) const {
  const BodyRange& bodies = slot.bodies;
  if (bodies.count == 0) return {name_, {}};
  Snapshot& scene = bodies.scene;
  section_->at({}, [&] { model_->generate(slot); });

  const Rotation turn(inclination_ * kDegree, node_ * kDegree, argument_ * kDegree);
  const PointMass upright = centre_of_mass(bodies);
  const PointMass own{upright.mass, turn(upright.position), turn(upright.velocity)};
  const Motion shift = origin(slot, own);
  section_->at({}, [&] {
    bodies.for_each([&](size_t i) {
      scene.position[i] = turn(scene.position[i]) + shift.position;
      scene.velocity[i] = turn(scene.velocity[i]) + shift.velocity;
      if (!is_finite(scene.position[i]) || !is_finite(scene.velocity[i]) || !std::isfinite(scene.mass[i])) {
        throw Error("the component's numbers are too large or too small to compute with");
      }
    });
  });

  if (!kind_.empty()) {
    const std::vector<std::string_view> names = kind_names();
    std::ranges::fill(bodies.of(scene.kind),
                      static_cast<Kind>(std::ranges::find(names, kind_) - names.begin()));
  }
  if (!name_.empty() && model_->fixed_count() == 1U) {
    scene.name.resize(scene.size());
    scene.name[bodies.begin] = name_;
  }
  return {name_, {own.mass, own.position + shift.position, own.velocity + shift.velocity}};
}

}  // namespace orrery
