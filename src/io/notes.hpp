#pragma once

#include <fmt/format.h>

#include "io/file_contents.hpp"

namespace orrery {

// What Orrery leaves out of files made for hydrodynamics or cosmology.

inline void note_gas(FileContents& contents, uint64_t count) {
  if (count == 0) return;
  contents.notes.push_back(fmt::format(
      "{} gas particles load as collisionless bodies: they feel gravity, but no pressure.", count));
}

// Such a file's "time" is its scale factor, so the clock starts at zero.
inline void note_cosmology(FileContents& contents, double scale_factor, bool units_have_factors = false) {
  contents.snapshot.time = 0;
  contents.notes.push_back(fmt::format(
      "This cosmological snapshot (a = {:.4g}) loads as an isolated system at time 0: no expansion, "
      "no periodic box, and values as stored, {}.",
      scale_factor,
      units_have_factors ? "in units that hold the factors of a and h which the file states"
                         : "with no factors of a or h"));
}

inline void note_box(FileContents& contents, double size) {
  if (!(size > 0)) return;
  contents.notes.push_back(
      fmt::format("The file's box, of size {:.4g}, is not used: the bodies are isolated.", size));
}

}  // namespace orrery
