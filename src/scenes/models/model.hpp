#pragma once

#include <memory>

#include "core/parameter.hpp"
#include "core/random.hpp"
#include "scenes/body_range.hpp"
#include "scenes/orbit.hpp"
#include "scenes/scene_table.hpp"

namespace orrery {

// A component that is already in the scene.
struct Placed {
  std::string name;
  PointMass centre;
};

// The bodies that a model is to fill in, and what it may know of the scene round them.
struct Slot {
  BodyRange bodies;
  uint64_t seed;
  double softening;
  std::span<const Placed> earlier;

  double gravitational_constant() const { return bodies.scene.units.gravitational_constant(); }

  // The earlier component of this name, or with no name, all of them together. It has to have mass.
  PointMass host(std::string_view name) const;

  // Bodies of equal mass, each from a random stream of its own: draw(Random&) gives its Motion.
  template <class Draw>
  void fill(const BodyRange& range, double total_mass, Kind kind, const Draw& draw) const {
    Snapshot& scene = range.scene;
    const double mass = total_mass / static_cast<double>(range.count);
    range.for_each([&](size_t i) {
      Random random(seed, i - bodies.begin);
      const Motion motion = draw(random);
      scene.mass[i] = mass;
      scene.position[i] = motion.position;
      scene.velocity[i] = motion.velocity;
      scene.kind[i] = kind;
    });
  }
};

// Makes the bodies of one component, round the origin. Its parameters are its keys in a scene file.
class Model {
 public:
  virtual ~Model() = default;

  virtual std::vector<Parameter> parameters() = 0;

  // Called once the parameters are set. Throws if they do not go together.
  virtual void prepare(const Units& /*units*/) {}

  // Empty if any number of bodies will do.
  virtual std::optional<size_t> fixed_count() const { return {}; }

  // The softening that suits this many bodies, if its equilibrium depends on one.
  virtual std::optional<double> softening(size_t /*count*/) const { return {}; }

  // True if it gives its bodies names or radii.
  virtual bool labels_bodies() const { return false; }

  // Where the bodies of its particle file go, if it has one.
  virtual ParticleFile* file() { return nullptr; }

  virtual void generate(const Slot& slot) const = 0;
};

struct ModelInfo {
  std::string_view name;
  std::unique_ptr<Model> (*make)();
};

std::span<const ModelInfo> model_table();

// The keys that most models have.
Parameter mass_key(std::string_view name, double& field, double least = kAboveZero);
Parameter length_key(std::string_view name, double& field, double least = kAboveZero);

}  // namespace orrery
