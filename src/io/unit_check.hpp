#pragma once

#include <optional>

#include "core/snapshot.hpp"

namespace orrery {

// An error if, in the snapshot's own units, the bodies move absurdly fast or slowly for their gravity. Bodies
// at rest say nothing about G, and pass. It names other units if just one set fits: one of `likely`, or
// without those, of the common ones.
std::optional<Error> doubt_about_units(const Snapshot& snapshot,
                                       std::span<const std::string_view> likely = {});

}  // namespace orrery
