#pragma once

// A snapshot that falls between two steps also carries the last whole step, from which a restart continues.

#include "core/snapshot.hpp"
#include "exec/devices.hpp"
#include "sim/state/clock.hpp"

namespace orrery {

// The settings that were left on auto, with what they got. See restore_plan.
struct AutomaticChoices {
  SettingsText values;

  static constexpr const char* kSection = "automatic";
  static constexpr int64_t kVersion = 1;
  template <class Self, class Field>
  static void visit(Self& self, Field& field) {
    field("values", self.values);
  }
};

void store_clock(Archive& archive, Clock clock);
// That of the snapshot's last whole step.
Clock stored_clock(const Snapshot& snapshot);

void store_whole_step(Archive& archive, std::vector<Vec3d> position, std::vector<Vec3d> velocity);
// Takes the snapshot back to the last whole step that it carries, and returns the clock there.
Clock rewind_to_whole_step(Snapshot& snapshot);

// Two devices of the same model give the same bits.
std::string device_model(Device device);

}  // namespace orrery
