#pragma once

// What a file says of its bodies that Orrery has no use for, and hands on to its outputs.

#include <limits>

#include "io/file_contents.hpp"

namespace orrery {

inline constexpr size_t kMostOtherColumns = 1024;

// Stands in a column of real numbers for a body that has no value.
inline constexpr double kNoValue = std::numeric_limits<double>::quiet_NaN();

// An id that is no plain whole number, and a kind that Orrery does not have. Empty for the other bodies.
inline const ColumnOf<std::string> kGivenId{{"given_id"}};
inline const ColumnOf<std::string> kGivenKind{{"given_kind"}};

// `wanted`, with a number after it if a column of the bodies has that name.
std::string free_column_name(const Snapshot& bodies, const std::string& wanted);

// The column of that name, which is added with no values if it is not there. Null if it has another type.
template <class T>
std::vector<T>* other_column(Snapshot& bodies, const std::string& name) {
  auto found = std::ranges::find_if(bodies.extra, [&](const auto& one) { return one.info.name == name; });
  if (found == bodies.extra.end()) {
    T none{};
    if constexpr (std::is_same_v<T, double>) none = kNoValue;
    if constexpr (std::is_same_v<T, Vec3d>) none = {kNoValue, kNoValue, kNoValue};
    found = bodies.extra.insert(found, {{name}, std::vector<T>(bodies.size(), none)});
  }
  return std::get_if<std::vector<T>>(&found->values);
}

// For a note: "'a', 'b' and 20 more".
std::string listed(const std::vector<std::string>& names);

void note_other_columns(FileContents& contents);

}  // namespace orrery
