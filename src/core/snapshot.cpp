#include "core/snapshot.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "core/error.hpp"

namespace orrery {

std::string_view kind_name(Kind kind) {
  constexpr std::array<std::string_view, kKindCount> kNames{"gas",  "dark",       "disc",   "bulge",
                                                            "star", "black-hole", "planet", "asteroid"};
  return kNames.at(static_cast<size_t>(kind));
}

void Snapshot::resize(size_t count) {
  const size_t kept = std::min(count, id.size());
  const uint64_t next_id = id.empty() ? 1 : std::ranges::max(id) + 1;
  mass.resize(count);
  position.resize(count);
  velocity.resize(count);
  kind.resize(count, Kind::Star);
  id.resize(count);
  std::iota(id.begin() + static_cast<ptrdiff_t>(kept), id.end(), next_id);
  const auto resize_if_present = [&](auto& column) {
    if (!column.empty()) column.resize(count);
  };
  resize_if_present(name);
  resize_if_present(radius);
  resize_if_present(softening);
  resize_if_present(component);
}

void Snapshot::add(double body_mass, Vec3d body_position, Vec3d body_velocity, Kind body_kind) {
  resize(size() + 1);
  mass.back() = body_mass;
  position.back() = body_position;
  velocity.back() = body_velocity;
  kind.back() = body_kind;
}

std::string Snapshot::describe(size_t index) const {
  if (name.empty() || name[index].empty()) return fmt::format("body {}", index + 1);
  return fmt::format("body {} ({})", index + 1, name[index]);
}

void validate(const Snapshot& snapshot) {
  if (snapshot.size() == 0) throw Error("there are no bodies");
  if (snapshot.size() > kMaxBodies) throw Error(fmt::format("there are more than {} bodies", kMaxBodies));
  for (size_t i = 0; i < snapshot.size(); ++i) {
    const auto require = [&](bool holds, std::string_view problem) {
      if (!holds) throw Error(fmt::format("{} has {}", snapshot.describe(i), problem));
    };
    require(std::isfinite(snapshot.mass[i]), "a mass that is not a finite number");
    require(snapshot.mass[i] >= 0, "a negative mass");
    require(is_finite(snapshot.position[i]), "a position that is not a finite number");
    require(is_finite(snapshot.velocity[i]), "a velocity that is not a finite number");
  }
}

}  // namespace orrery
