#pragma once

// A column holds one value for each body. To add one, declare it, and read it from any Snapshot:
//
//   const ColumnOf<double> kMetallicity{{.name = "metallicity", .on_merge = OnMerge::MassWeighted}};
//   snapshot.column(kMetallicity)[i] = 0.02;
//
// From then on it follows its bodies through sorting, merging, editing, rewinding and HDF5.

#include <cstdint>
#include <string>
#include <type_traits>
#include <variant>
#include <vector>

#include "core/units.hpp"
#include "core/vec3.hpp"

namespace orrery {

// What the body that results from a merger gets. Whole numbers and text always keep the heaviest body's.
enum class OnMerge { KeepHeaviest, Sum, MassWeighted, AddVolumes };

struct ColumnInfo {
  std::string name;
  Dimension dimension = Dimension::None;
  OnMerge on_merge = OnMerge::KeepHeaviest;

  bool operator==(const ColumnInfo&) const = default;
};

template <class T>
struct ColumnOf : ColumnInfo {};

// Real numbers are quantities, which go to the device. Whole numbers and text are labels.
template <class T>
inline constexpr bool kIsQuantity = std::is_same_v<T, double> || std::is_same_v<T, Vec3d>;

// A column that is not one of Snapshot's own members.
struct ExtraColumn {
  ColumnInfo info;
  std::variant<std::vector<double>, std::vector<Vec3d>, std::vector<int64_t>, std::vector<std::string>>
      values;

  bool operator==(const ExtraColumn&) const = default;
};

}  // namespace orrery
