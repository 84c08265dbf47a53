#pragma once

#include <optional>

#include "core/snapshot.hpp"

namespace orrery {

// An error that suggests the likely units if, in the snapshot's own, the bodies move absurdly fast or slowly
// for their gravity. Bodies at rest say nothing about G, and pass.
std::optional<Error> doubt_about_units(const Snapshot& snapshot);

}  // namespace orrery
