#include "driver/run/provenance.hpp"

#include <algorithm>

namespace orrery {
namespace {

constexpr const char* kTimes = "run_times";
constexpr const char* kStartSums = "run_start_sums";

// Sums of positive terms, which rounding cannot disturb much.
std::vector<double> sums_of(const Snapshot& snapshot) {
  double mass = 0, distance = 0, speed = 0;
  for (size_t i = 0; i < snapshot.size(); ++i) {
    mass += snapshot.mass[i];
    distance += norm(snapshot.position[i]);
    speed += norm(snapshot.velocity[i]);
  }
  return {static_cast<double>(snapshot.size()), mass, distance, speed,
          snapshot.units.gravitational_constant()};
}

}  // namespace

Provenance Provenance::of(const Snapshot& snapshot) {
  const RestartState& state = snapshot.restart;
  if (!state.contains(kTimes) || !state.contains(kStartSums) || state.at(kTimes).size() != 2) {
    return {snapshot.time, sums_of(snapshot)};
  }
  return {state.at(kTimes)[0], state.at(kStartSums), state.at(kTimes)[1]};
}

void Provenance::store(RestartState& state) const {
  state[kTimes] = {start_time, every.value_or(0)};
  state[kStartSums] = start_sums;
}

bool Provenance::has_start_of(const Provenance& other) const {
  const auto close = [](double a, double b) { return a == b || std::abs(a - b) <= 1e-12 * std::abs(a); };
  return start_time == other.start_time && std::ranges::equal(start_sums, other.start_sums, close);
}

}  // namespace orrery
