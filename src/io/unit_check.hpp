#pragma once

#include "core/snapshot.hpp"

namespace orrery {

// Throws an Error that names the likely units if, in the snapshot's own, the bodies move absurdly fast or
// slowly for their gravity. Bodies at rest say nothing about G, and pass.
void require_plausible_units(const Snapshot& snapshot);

}  // namespace orrery
