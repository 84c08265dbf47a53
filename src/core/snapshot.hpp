#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/archive.hpp"
#include "core/column.hpp"
#include "core/error.hpp"

namespace orrery {

// The first six are GADGET's particle types, in its order.
enum class Kind : uint8_t { Gas, Dark, Disc, Bulge, Star, BlackHole, Planet, Asteroid };
inline constexpr int kKindCount = 8;
std::string_view kind_name(Kind kind);

// Bodies are indexed with 32 bits.
inline constexpr size_t kMaxBodies = size_t{1} << 30;

// Among softenings, for a body that leaves its own to the plan.
inline constexpr double kUnstatedSoftening = -1;

// Who the bodies are. Each column but `id` and `kind` may be empty, where no body has a value.
struct Labels {
  std::vector<uint64_t> id;
  std::vector<Kind> kind;
  std::vector<std::string> name;
  std::vector<uint16_t> component;  // which galaxy, cluster or file the body came from
  std::vector<ExtraColumn> extra;

  size_t size() const { return id.size(); }

  // An extra column, which is added with zeros if it is not there.
  template <class T>
  std::vector<T>& column(const ColumnOf<T>& info) {
    auto found =
        std::ranges::find_if(extra, [&](const ExtraColumn& one) { return one.info.name == info.name; });
    if (found == extra.end()) found = extra.insert(found, {info, std::vector<T>()});
    auto* values = std::get_if<std::vector<T>>(&found->values);
    if (values == nullptr) throw Error("the column '" + info.name + "' holds values of another type");
    values->resize(size());
    return *values;
  }

  // The body with this name, or this number from 1.
  std::optional<size_t> find(std::string_view word) const;

  // For messages: "body 4 (Earth)", counting from 1.
  std::string describe(size_t index) const;
};

// Bodies on the host at one time.
struct Snapshot : Labels {
  std::vector<double> mass;  // zero for a tracer
  std::vector<Vec3d> position;
  std::vector<Vec3d> velocity;
  std::vector<double> radius;     // may be empty
  std::vector<double> softening;  // may be empty

  double time = 0;
  Units units;
  bool units_are_doubtful = false;  // an absurd guess, which no output may state as a fact
  SettingsText settings;            // what the scene or file asks for; the user's own choices go on top
  Archive restart;                  // lets a run continue with the same bits

  // The id that `add` gave last. While the last body still has it, `add` need not search for the largest.
  std::optional<uint64_t> last_added_id;

  double stated_softening(size_t i) const { return softening.empty() ? kUnstatedSoftening : softening[i]; }

  // New bodies are massless stars at rest at the origin, with ids that no other body has.
  void resize(size_t count);
  void add(double body_mass, Vec3d body_position, Vec3d body_velocity, Kind body_kind = Kind::Star);
  // The newcomers get new ids. A column that only one side has is filled with zeros for the other.
  void append(const Snapshot& others);
};

inline const ColumnOf<double> kMassColumn{{"mass", Dimension::Mass, OnMerge::Sum}};
inline const ColumnOf<Vec3d> kPositionColumn{{"position", Dimension::Length, OnMerge::MassWeighted}};
inline const ColumnOf<Vec3d> kVelocityColumn{{"velocity", Dimension::Velocity, OnMerge::MassWeighted}};
inline const ColumnOf<double> kRadiusColumn{{"radius", Dimension::Length, OnMerge::AddVolumes}};
inline const ColumnOf<double> kSofteningColumn{{"softening", Dimension::Length}};

// Calls visit(info, values) for every column of a Snapshot or of Labels, empty ones too. This is the only
// list of them.
template <class Table, class Visit>
void for_each_column(Table& table, const Visit& visit) {
  visit(ColumnInfo{"id"}, table.id);
  visit(ColumnInfo{"kind"}, table.kind);
  visit(ColumnInfo{"name"}, table.name);
  visit(ColumnInfo{"component"}, table.component);
  if constexpr (std::is_same_v<std::remove_const_t<Table>, Snapshot>) {
    visit(kMassColumn, table.mass);
    visit(kPositionColumn, table.position);
    visit(kVelocityColumn, table.velocity);
    visit(kRadiusColumn, table.radius);
    visit(kSofteningColumn, table.softening);
  }
  for (auto& column : table.extra)
    std::visit([&](auto& values) { visit(column.info, values); }, column.values);
}

// Leaves these rows, in this order. It sorts as well as removes.
template <class Table>
void keep_rows(Table& table, std::span<const uint32_t> rows) {
  for_each_column(table, [&]<class T>(const ColumnInfo& /*info*/, std::vector<T>& values) {
    if (values.empty()) return;
    std::vector<T> kept;
    kept.reserve(rows.size());
    for (const uint32_t row : rows) kept.push_back(values[row]);
    values = std::move(kept);
  });
}

// Throws an Error that names a column of the wrong length, or the first body with a negative mass or a value
// that is not finite.
void validate(const Snapshot& snapshot);

}  // namespace orrery
