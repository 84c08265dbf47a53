#pragma once

// Other tools may reorder, remove and add the rows of the PartType groups, and know nothing of /Orrery. This
// finds which of the saved labels belong to which row.

#include "io/file_contents.hpp"
#include "io/hdf5/hdf5_objects.hpp"

namespace orrery::hdf5 {

// For each row of the PartType groups, its place among the saved labels, or kNewBody.
using Match = std::vector<uint32_t>;
inline constexpr uint32_t kNewBody = UINT32_MAX;

bool has_same_types(const Labels& saved, const Labels& bodies);

// Each type keeps its bodies in their own order, so the list of kinds is enough to interleave them again.
Match rows_as_written(const Labels& saved);

// Clears the saved columns that cannot be matched with certainty, and says so.
Match match_edited_rows(const Group& own, Snapshot& saved, FileContents& contents);

// Puts the bodies in the saved order, with new ones last, and moves their labels to them. Returns the body
// that each row became.
std::vector<uint32_t> take_labels(const Match& match, Snapshot& saved, Snapshot& bodies);
// The same, and quicker, for a file that was not edited.
std::vector<uint32_t> take_labels_as_written(Snapshot& saved, Snapshot& bodies);

}  // namespace orrery::hdf5
