#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/units.hpp"

namespace orrery {

// One field of a settings struct, as the panel, the flags, scene files and Python all see it.
// Its default is the field's initializer. An empty optional reads and prints as "auto".
struct Parameter {
  using Field =
      std::variant<bool*, int64_t*, std::optional<int64_t>*, double*, std::optional<double>*, std::string*>;

  std::string_view name;
  std::string_view help;
  Field field;
  Dimension dimension = Dimension::None;
  double min = std::numeric_limits<double>::lowest();
  double max = std::numeric_limits<double>::max();
  bool live = true;                       // may change during a run
  std::vector<std::string_view> choices;  // for text; empty if a table elsewhere decides

  // The one validating setter. Throws a UsageError and leaves the field as it was.
  void set(std::string_view value, const Units& units) const;

  // Text that `set` reads back to the same bits.
  std::string text() const;
};

// The smallest `min` that refuses zero.
inline constexpr double kAboveZero = std::numeric_limits<double>::min();

}  // namespace orrery
