#pragma once

#include <optional>

#include "core/snapshot.hpp"

namespace orrery {

// Which run a checkpoint belongs to. It travels in the restart state.
struct Provenance {
  // Of the bodies that the run began with, however often it has been continued since.
  double start_time = 0;
  std::vector<double> start_sums;

  // The time between its numbered snapshots: zero if it wrote none, and empty if it has not run yet.
  std::optional<double> every;

  // What the snapshot carries, or else that of a run which starts with it.
  static Provenance of(const Snapshot& snapshot);
  void store(Archive& archive) const;
  static void remove_from(Archive& archive);

  // Allows for rounding, since another machine may generate a scene with other last bits.
  bool has_start_of(const Provenance& other) const;
};

}  // namespace orrery
