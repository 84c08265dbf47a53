#pragma once

#include "core/image.hpp"
#include "render/viewport.hpp"

namespace orrery {

Image read_framebuffer(unsigned framebuffer, Viewport size);

}  // namespace orrery
