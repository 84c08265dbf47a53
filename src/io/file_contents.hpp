#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/snapshot.hpp"
#include "core/stated_orbit.hpp"

namespace orrery {

// Sentences for the user.
using Notes = std::vector<std::string>;

enum class UnitsOrigin { File, User, Convention };

// The body that an ephemeris or a catalogue of orbits is given about.
struct Centre {
  enum class Plane { Ecliptic, Equator, Other };  // of J2000

  std::string name;
  double gm = 0;  // in km^3/s^2; zero if it is not known, or the centre is no body
  bool is_sun = false;
  Plane plane = Plane::Ecliptic;
};

struct FileContents {
  Snapshot snapshot;
  std::string_view format;  // its name in the format table
  UnitsOrigin units_origin = UnitsOrigin::Convention;
  Notes notes;
  // Why these bodies can be listed but not simulated; empty if they can be.
  std::optional<Error> obstacle;
  // The epoch, centre and axes of an ephemeris. Files that state different ones must not be put together.
  std::string reference_frame;
  std::optional<Centre> centre;
  // One for each body, if the file gives elements. The bodies then have no positions or velocities yet.
  std::vector<StatedOrbit> orbits;
  std::vector<std::string> without_mass;  // the names of bodies whose mass has to be supplied

  // For units that are not stated: what shows the snapshot's to be right, or else the only ones to suggest.
  std::string evidence_for_units;
  std::vector<std::string_view> likely_units;

  void state_units(const Units& units) {
    snapshot.units = units;
    units_origin = UnitsOrigin::File;
  }
};

}  // namespace orrery
