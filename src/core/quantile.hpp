#pragma once

#include <algorithm>
#include <vector>

namespace orrery {

// The value that this fraction of them are below; 0 if there are none.
inline double quantile(std::vector<double> values, double fraction) {
  if (values.empty()) return 0;
  const auto nth = values.begin() + static_cast<ptrdiff_t>(fraction * static_cast<double>(values.size()));
  std::ranges::nth_element(values, nth);
  return *nth;
}

}  // namespace orrery
