#include "engine/run/provenance.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace orrery {
namespace {

constexpr const char* kTimes = "run_times";
constexpr const char* kStartSums = "run_start_sums";
constexpr const char* kDevice = "run_device";  // one letter in each number

// Sums of positive terms, which rounding cannot disturb much.
std::vector<double> sums_of(const Snapshot& snapshot) {
  double mass = 0, distance = 0, speed = 0;
  for (size_t i = 0; i < snapshot.size(); ++i) {
    mass += snapshot.mass[i];
    distance += std::hypot(snapshot.position[i].x, snapshot.position[i].y, snapshot.position[i].z);
    speed += std::hypot(snapshot.velocity[i].x, snapshot.velocity[i].y, snapshot.velocity[i].z);
  }
  return {static_cast<double>(snapshot.size()), mass, distance, speed, snapshot.units.gravitational_constant()};
}

}  // namespace

Provenance Provenance::of(const Snapshot& snapshot) {
  const RestartState& state = snapshot.restart;
  const bool stored = state.contains(kTimes) && state.contains(kStartSums) && state.contains(kDevice);
  if (!stored || state.at(kTimes).size() != 2) return {snapshot.time, sums_of(snapshot)};
  Provenance provenance{state.at(kTimes)[0], state.at(kStartSums), state.at(kTimes)[1]};
  for (const double letter : state.at(kDevice)) {
    provenance.device += letter >= ' ' && letter <= '~' ? static_cast<char>(letter) : '?';
  }
  return provenance;
}

void Provenance::store(RestartState& state) const {
  state[kTimes] = {start_time, every};
  state[kStartSums] = start_sums;
  state[kDevice] = {device.begin(), device.end()};
}

bool Provenance::has_start_of(const Provenance& other) const {
  const auto close = [](double a, double b) { return a == b || std::abs(a - b) <= 1e-12 * std::abs(a); };
  return start_time == other.start_time && std::ranges::equal(start_sums, other.start_sums, close);
}

std::string device_model(Device device) {
  if (device.gpu) return gpu_survey().gpus.at(*device.gpu).name;
  return fmt::format("a CPU with {}", cpu_properties().vector_instructions);
}

}  // namespace orrery
