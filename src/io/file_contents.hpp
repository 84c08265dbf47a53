#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/snapshot.hpp"

namespace orrery {

// Sentences for the user.
using Notes = std::vector<std::string>;

enum class UnitsOrigin { File, User, Convention };

struct FileContents {
  Snapshot snapshot;
  std::string_view format;  // its name in the format table
  UnitsOrigin units_origin = UnitsOrigin::Convention;
  Notes notes;
  // Why these bodies can be listed but not simulated; empty if they can be.
  std::optional<Error> obstacle;
  // The epoch, centre and axes of an ephemeris. Files that state different ones must not be put together.
  std::string reference_frame;

  void state_units(const Units& units) {
    snapshot.units = units;
    units_origin = UnitsOrigin::File;
  }
};

}  // namespace orrery
