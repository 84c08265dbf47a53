#include "sim/state/checkpoint.hpp"

#include <cstring>

#include "core/error.hpp"

namespace orrery {
namespace {

std::vector<double> flatten(const std::vector<Vec3d>& vectors) {
  std::vector<double> numbers(3 * vectors.size());
  std::memcpy(numbers.data(), vectors.data(), vectors.size() * sizeof(Vec3d));
  return numbers;
}

void take_vectors(RestartState& state, const char* key, std::vector<Vec3d>& vectors) {
  const auto saved = state.find(key);
  if (saved == state.end()) return;
  if (saved->second.size() != 3 * vectors.size())
    throw Error("the restart state does not match the number of bodies");
  std::memcpy(vectors.data(), saved->second.data(), vectors.size() * sizeof(Vec3d));
  state.erase(saved);
}

}  // namespace

void store_clock(RestartState& state, Clock clock) {
  state["clock"] = {clock.time, static_cast<double>(clock.steps), clock.damped_energy};
}

void store_whole_step(RestartState& state, const Snapshot& whole_step) {
  state["position"] = flatten(whole_step.position);
  state["velocity"] = flatten(whole_step.velocity);
}

std::string device_model(Device device) {
  return device.gpu ? gpu_survey().gpus.at(*device.gpu).name
                    : "a CPU with " + cpu_properties().vector_instructions;
}

// A restart state holds only numbers, so each is one letter.
void store_device_model(RestartState& state, std::string_view model) {
  state["device"] = std::vector<double>(model.begin(), model.end());
}

std::string stored_device_model(const RestartState& state) {
  std::string model;
  if (const auto saved = state.find("device"); saved != state.end()) {
    for (const double letter : saved->second)
      model += letter >= ' ' && letter <= '~' ? static_cast<char>(letter) : '?';
  }
  return model;
}

Clock rewind_to_whole_step(Snapshot& snapshot) {
  const auto saved = snapshot.restart.find("clock");
  if (saved == snapshot.restart.end()) return {snapshot.time, 0};
  const std::vector<double> clock = saved->second;
  if (clock.size() != 3 || !std::isfinite(clock[0]) || !(clock[1] >= 0 && clock[1] <= 0x1p53)) {
    throw Error("the restart state's clock is damaged");
  }
  take_vectors(snapshot.restart, "position", snapshot.position);
  take_vectors(snapshot.restart, "velocity", snapshot.velocity);
  snapshot.time = clock[0];
  return {clock[0], static_cast<int64_t>(clock[1]), clock[2]};
}

}  // namespace orrery
