#pragma once

#include "sim/plan.hpp"

namespace orrery {

// Which run a checkpoint belongs to. It travels in the restart state.
struct Provenance {
  // Of the bodies that the run began with, however often it has been continued since.
  double start_time = 0;
  std::vector<double> start_sums;

  double every = 0;    // zero if it wrote no numbered snapshots
  std::string device;  // empty if it has not run yet

  // What the snapshot carries, or else that of a run which starts with it.
  static Provenance of(const Snapshot& snapshot);
  void store(RestartState& state) const;

  bool has_run() const { return !device.empty(); }
  // Allows for rounding, since another machine may generate a scene with other last bits.
  bool has_start_of(const Provenance& other) const;
};

// Two devices with the same name give the same bits.
std::string device_model(Device device);

}  // namespace orrery
