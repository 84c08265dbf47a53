#pragma once

// A snapshot that falls between two steps also carries the last whole step, from which a restart continues.

#include "core/snapshot.hpp"
#include "sim/clock.hpp"

namespace orrery {

void store_clock(RestartState& state, Clock clock);
void store_whole_step(RestartState& state, const Snapshot& whole_step);

// Takes the snapshot back to the last whole step that it carries, and returns the clock there.
Clock rewind_to_whole_step(Snapshot& snapshot);

}  // namespace orrery
