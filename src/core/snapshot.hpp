#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/units.hpp"
#include "core/vec3.hpp"

namespace orrery {

// The first six are GADGET's particle types, in its order.
enum class Kind : uint8_t { Gas, Dark, Disc, Bulge, Star, BlackHole, Planet, Asteroid };
inline constexpr int kKindCount = 8;
std::string_view kind_name(Kind kind);

// Bodies are indexed with 32 bits.
inline constexpr size_t kMaxBodies = size_t{1} << 30;

// Parameters as the user would type them, by key.
using SettingsText = std::map<std::string, std::string, std::less<>>;

// Named arrays that let a run continue with the same bits. Formats store them without looking inside.
using RestartState = std::map<std::string, std::vector<double>, std::less<>>;

// Bodies on the host at one time.
struct Snapshot {
  std::vector<double> mass;  // zero for a tracer
  std::vector<Vec3d> position;
  std::vector<Vec3d> velocity;
  std::vector<uint64_t> id;
  std::vector<Kind> kind;

  // Each of these is empty, or has one entry for every body.
  std::vector<std::string> name;
  std::vector<double> radius;
  std::vector<double> softening;
  std::vector<uint16_t> component;  // which galaxy, cluster or file the body came from

  double time = 0;
  Units units;
  bool units_are_doubtful = false;  // an absurd guess, which no output may state as a fact
  SettingsText settings;            // what the scene or file asks for; the user's own choices go on top
  RestartState restart;

  size_t size() const { return mass.size(); }

  // New bodies are massless stars at rest at the origin, with ids that no other body has.
  void resize(size_t count);
  void add(double body_mass, Vec3d body_position, Vec3d body_velocity, Kind body_kind = Kind::Star);

  // For messages: "body 4 (Earth)", counting from 1.
  std::string describe(size_t index) const;
};

// Throws an Error that names the first body with a negative mass or a value that is not finite.
void validate(const Snapshot& snapshot);

}  // namespace orrery
