#include "core/snapshot.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <numeric>
#include <set>

#include "core/error.hpp"

namespace orrery {

std::string_view kind_name(Kind kind) {
  constexpr std::array<std::string_view, kKindCount> kNames{"gas",  "dark",       "disc",   "bulge",
                                                            "star", "black-hole", "planet", "asteroid"};
  return kNames.at(static_cast<size_t>(kind));
}

namespace {

uint64_t unused_id(const Snapshot& bodies) { return bodies.id.empty() ? 1 : std::ranges::max(bodies.id) + 1; }

void resize_with_ids_from(Snapshot& bodies, size_t count, uint64_t first_id) {
  const size_t kept = std::min(count, bodies.size());
  bodies.id.resize(count);
  std::iota(bodies.id.begin() + static_cast<ptrdiff_t>(kept), bodies.id.end(), first_id);
  bodies.kind.resize(count, Kind::Star);
  bodies.mass.resize(count);
  bodies.position.resize(count);
  bodies.velocity.resize(count);
  for_each_column(bodies, [&](const ColumnInfo& /*info*/, auto& values) {
    if (!values.empty()) values.resize(count);
  });
}

}  // namespace

void Snapshot::resize(size_t count) {
  resize_with_ids_from(*this, count, unused_id(*this));
  last_added_id.reset();
}

void Snapshot::add(double body_mass, Vec3d body_position, Vec3d body_velocity, Kind body_kind) {
  last_added_id = !id.empty() && id.back() == last_added_id ? id.back() + 1 : unused_id(*this);
  resize_with_ids_from(*this, size() + 1, *last_added_id);
  mass.back() = body_mass;
  position.back() = body_position;
  velocity.back() = body_velocity;
  kind.back() = body_kind;
}

void Snapshot::append(const Snapshot& others) {
  const auto first = static_cast<ptrdiff_t>(size());
  resize(size() + others.size());
  for (const ExtraColumn& added : others.extra)
    std::visit([&]<class T>(const std::vector<T>& /*values*/) { column(ColumnOf<T>{added.info}); },
               added.values);
  for_each_column(others, [&]<class T>(const ColumnInfo& from, const std::vector<T>& added) {
    if (added.empty() || from.name == "id") return;
    for_each_column(*this, [&]<class U>(const ColumnInfo& to, std::vector<U>& values) {
      if constexpr (std::is_same_v<T, U>) {
        if (to.name != from.name) return;
        values.resize(size());
        std::ranges::copy(added, values.begin() + first);
      }
    });
  });
}

std::optional<size_t> Labels::find(std::string_view word) const {
  const auto named = std::ranges::find(name, word);
  if (named != name.end()) return named - name.begin();
  size_t number = 0;
  const char* end = word.data() + word.size();
  if (std::from_chars(word.data(), end, number).ptr != end || number < 1 || number > size()) return {};
  return number - 1;
}

std::string Labels::describe(size_t index) const {
  if (name.empty() || name[index].empty()) return fmt::format("body {}", index + 1);
  return fmt::format("body {} ({})", index + 1, name[index]);
}

void validate(const Snapshot& snapshot) {
  if (snapshot.size() == 0) throw Error("there are no bodies");
  if (snapshot.size() > kMaxBodies) throw Error(fmt::format("there are more than {} bodies", kMaxBodies));
  const auto require_length = [&](std::string_view name, size_t length) {
    if (length == snapshot.size()) return;
    throw Error(fmt::format("the column '{}' has {} values for {} bodies", name, length, snapshot.size()));
  };
  require_length("kind", snapshot.kind.size());
  require_length("mass", snapshot.mass.size());
  require_length("position", snapshot.position.size());
  require_length("velocity", snapshot.velocity.size());
  std::set<std::string> names;
  for_each_column(snapshot, [&](const ColumnInfo& info, const auto& values) {
    if (!values.empty()) require_length(info.name, values.size());
    if (!names.insert(info.name).second) throw Error(fmt::format("two columns are named '{}'", info.name));
  });
  for (size_t i = 0; i < snapshot.size(); ++i) {
    const auto require = [&](bool holds, std::string_view problem) {
      if (!holds) throw Error(fmt::format("{} has {}", snapshot.describe(i), problem));
    };
    require(std::isfinite(snapshot.mass[i]), "a mass that is not a finite number");
    require(snapshot.mass[i] >= 0, "a negative mass");
    require(is_finite(snapshot.position[i]), "a position that is not a finite number");
    require(is_finite(snapshot.velocity[i]), "a velocity that is not a finite number");
    const double softening = snapshot.stated_softening(i);
    require((softening >= 0 && std::isfinite(softening)) || softening == kUnstatedSoftening,
            "a softening that is not a length");
  }
}

}  // namespace orrery
