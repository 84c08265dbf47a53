#pragma once

// A header (time; counts of all bodies, dimensions, gas, dark and star bodies; perhaps four bytes of
// padding), then the three families. Each record starts with mass, position and velocity.

#include <array>

#include "core/snapshot.hpp"

namespace orrery::tipsy {

inline constexpr size_t kShortHeader = 28;
inline constexpr size_t kPaddedHeader = 32;
inline constexpr size_t kRecordsAtOnce = 1 << 15;

// Counted in floats after the velocity.
struct Family {
  Kind kind;
  size_t extra_floats;
  size_t softening_slot;
  std::array<std::string_view, 4> others;  // the names of the other slots, as pynbody has them
};

inline constexpr std::array<Family, 3> kFamilies{{{Kind::Gas, 5, 2, {"rho", "temp", "", "metals"}},
                                                  {Kind::Dark, 2, 0, {}},
                                                  {Kind::Star, 4, 2, {"metals", "tform"}}}};
// Gasoline and ChaNGa mark a black hole as a star that formed at a negative time.
inline constexpr size_t kFormationTimeSlot = 1;

// A record ends with the potential. Orrery writes -0 there, and so knows that its own files have G = 1.
inline constexpr float kOwnPotential = -0.0F;

// ChaNGa can store positions and velocities in double.
struct Widths {
  size_t position = 4;
  size_t velocity = 4;

  size_t extras_offset() const { return 4 + 3 * (position + velocity); }
  size_t record(const Family& family) const { return extras_offset() + 4 * family.extra_floats; }
};

}  // namespace orrery::tipsy
