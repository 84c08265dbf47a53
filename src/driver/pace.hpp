#pragma once

#include "core/view_settings.hpp"
#include "sim/planning/statistics.hpp"

namespace orrery {

// Simulated time in a second of playback: what the scene asks for, else a crossing time in a few seconds.
inline double playback_pace(const ViewSettings& view, const Statistics& statistics) {
  constexpr double kSecondsPerCrossing = 4;
  return view.pace.value_or(statistics.crossing_time / kSecondsPerCrossing);
}

}  // namespace orrery
