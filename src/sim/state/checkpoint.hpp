#pragma once

// A snapshot that falls between two steps also carries the last whole step, from which a restart continues.

#include "core/snapshot.hpp"
#include "exec/devices.hpp"
#include "sim/state/clock.hpp"

namespace orrery {

void store_clock(RestartState& state, Clock clock);
void store_whole_step(RestartState& state, const Snapshot& whole_step);

// Two devices of the same model give the same bits.
std::string device_model(Device device);
void store_device_model(RestartState& state, std::string_view model);
// Empty if there is none.
std::string stored_device_model(const RestartState& state);

// Takes the snapshot back to the last whole step that it carries, and returns the clock there.
Clock rewind_to_whole_step(Snapshot& snapshot);

}  // namespace orrery
