#pragma once

#include "render/overlay.hpp"
#include "render/shot.hpp"

namespace orrery {

// The clock, the scale bar and the legend of the colours.
void draw_captions(const Shot& shot, Overlay& overlay);

}  // namespace orrery
