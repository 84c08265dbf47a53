#pragma once

// The datasets of a /PartTypeK that Orrery has no use for, as extra columns.

#include <set>

#include "io/hdf5/hdf5_objects.hpp"

namespace orrery::hdf5 {

// `rows` has the body of each row in the group. What cannot be kept is added to `left_out`.
void read_other_datasets(const Group& group, std::span<const uint32_t> rows, Snapshot& bodies,
                         std::set<std::string>& left_out);

// Copies the numeric extra columns of one type's bodies to where other programs look for them, if the group
// is in the bodies' own units. A copy is read back only if it was edited, since /Orrery/Columns has the same
// values.
void write_other_datasets(Group& group, size_t type, const Snapshot& bodies);

}  // namespace orrery::hdf5
