#pragma once

#include "io/file_contents.hpp"

namespace orrery {

// Gives bodies that have orbital elements their positions and velocities at one epoch, which becomes time 0.
// Their centre is added at the origin: the Sun with the planets of that date, or another body alone.
void place_about_centre(FileContents& contents);

// Adds the body that Horizons' vectors are given about, if it is not among them, or else asks for it.
void supply_centre(FileContents& contents);

}  // namespace orrery
