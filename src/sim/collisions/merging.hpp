#pragma once

#include <span>

#include "core/snapshot.hpp"

namespace orrery {

inline constexpr uint32_t kNoPartner = ~uint32_t{0};

// Makes each chain of partners one body, with their mass, momentum, centre of mass and volume. It has the
// place in the order, the id and the name of the heaviest.
void merge_partners(Snapshot& bodies, std::span<const uint32_t> partner);

}  // namespace orrery
