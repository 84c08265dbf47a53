#include "sim/state/checkpoint.hpp"

namespace orrery {
namespace {

struct WholeStep {
  std::vector<Vec3d> position;
  std::vector<Vec3d> velocity;

  static constexpr int64_t kVersion = 1;
  template <class Self, class Field>
  static void visit(Self& self, Field& field) {
    field("position", self.position);
    field("velocity", self.velocity);
  }
};

}  // namespace

void store_clock(Archive& archive, Clock clock) { archive.put("clock", clock); }

Clock stored_clock(const Snapshot& snapshot) {
  const Clock clock = snapshot.restart.get<Clock>("clock").value_or(Clock{snapshot.time});
  require_sound_state(std::isfinite(clock.time) && clock.steps >= 0 && clock.steps <= int64_t{1} << 53,
                      "clock", "its time or its count of steps is out of range");
  return clock;
}

void store_whole_step(Archive& archive, std::vector<Vec3d> position, std::vector<Vec3d> velocity) {
  archive.put("whole_step", WholeStep{std::move(position), std::move(velocity)});
}

Clock rewind_to_whole_step(Snapshot& snapshot) {
  const Clock clock = stored_clock(snapshot);
  if (auto whole = snapshot.restart.take<WholeStep>("whole_step")) {
    require_sound_state(
        whole->position.size() == snapshot.size() && whole->velocity.size() == snapshot.size(), "whole_step",
        "it does not match the number of bodies");
    snapshot.position = std::move(whole->position);
    snapshot.velocity = std::move(whole->velocity);
  }
  snapshot.time = clock.time;
  // A Simulation writes both of these anew.
  snapshot.restart.sections.erase("clock");
  snapshot.restart.sections.erase("device");
  return clock;
}

std::string device_model(Device device) {
  return device.gpu ? gpu_survey().gpus.at(*device.gpu).name
                    : "a CPU with " + cpu_properties().vector_instructions;
}

}  // namespace orrery
