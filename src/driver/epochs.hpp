#pragma once

#include "io/file_contents.hpp"
#include "sim/simulation.hpp"

namespace orrery {

// A few bodies in solar units, moved as exactly as can be. With a `direction` of -1 they run backwards, which
// is with reversed velocities.
Simulation exact_simulation(Snapshot bodies, double direction);

// Moves each body whose orbit has another epoch to `epoch`, under the pull of the Sun and the planets, and
// says how exactly. `planets` are in solar units at `epoch`, with the Sun first. `bodies` are relative to the
// Sun, and those that cannot be moved in a few seconds stay as they are.
Notes bring_to_epoch(const Snapshot& planets, std::span<const StatedOrbit> orbits, double epoch,
                     Snapshot& bodies);

}  // namespace orrery
