#pragma once

// The columns of a table of orbital elements: their titles, units and values.

#include "io/other_columns.hpp"
#include "io/text/table_layout.hpp"

namespace orrery::elements {

inline constexpr double kGaussConstant = 0.01720209895;
inline constexpr double kNearlyOpen = 0.98;  // an eccentricity

// Angles come first.
enum Element : size_t {
  kInclination,
  kNode,
  kArgument,
  kPericentreLongitude,
  kMeanAnomaly,
  kTrueAnomaly,
  kMeanLongitude,
  kAxis,
  kPericentre,
  kEccentricity,
  kEpoch,
  kPericentreTime,
  kElementCount
};

Columns read_titles(const Row& titles);
bool names_elements(const Row& titles);

// Each element's values, in radians, au and Julian days. Empty where the table has no such column.
class Elements {
 public:
  // Takes its columns out of the bodies.
  Elements(const Columns& columns, Snapshot& bodies);

  bool has(Element element) const { return !values_[element].empty(); }
  double at(Element element, size_t i) const { return has(element) ? values_[element][i] : kNoValue; }

 private:
  void convert(Element element, std::string_view title, std::string_view unit);
  void require_degrees(const std::vector<Element>& unlabelled, size_t fewest) const;

  std::array<std::vector<double>, kElementCount> values_;
};

// Throws an Error if an element is missing, or a column may mean something else. Needs the orbits.
void require_clear_columns(const Columns& columns, const Elements& elements, bool is_about_sun,
                           FileContents& contents);

// J2000 must not stand in for an epoch that the table has under another title, or in a remark among `lines`.
void require_no_unread_epoch(const TableLayout& layout, std::span<const Line> lines,
                             const Elements& elements);

}  // namespace orrery::elements
