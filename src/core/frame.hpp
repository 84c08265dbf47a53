#pragma once

#include <cstdint>
#include <memory>

#include "core/units.hpp"
#include "core/vec3.hpp"

namespace orrery {

// One body as the shaders read it.
struct FrameBody {
  Vec3f offset;  // (position - Frame::origin) / Frame::length_scale
  float mass_fraction;
  float speed;
  uint32_t tag;  // kind | component << 8
};

// What the renderer needs of one moment, in the order of the snapshot's bodies.
struct Frame {
  static constexpr int kHost = -1;

  // Set by whoever asks for the frame: single precision is finest near the origin.
  Vec3d origin{};

  double length_scale = 1;
  double time = 0;
  Units units;
  size_t count = 0;
  int device = kHost;  // the CUDA device that holds `bodies`
  std::shared_ptr<FrameBody> bodies;
};

}  // namespace orrery
