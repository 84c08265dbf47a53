#pragma once

#include <array>
#include <memory>

#include "core/snapshot.hpp"

namespace orrery {

// One body as the shaders read it: see shaders/common.glsl.
struct alignas(16) FrameBody {
  static constexpr uint8_t kIsMarker = 0x80;
  // The two logarithmic codes cover these many octaves, about Frame::mass_scale and Frame::speed_scale.
  static constexpr double kMassOctaves = 32;
  static constexpr double kSpeedOctaves = 8;

  Vec3f offset;  // (position - Frame::origin) / Frame::length_scale
  uint8_t kind;  // with kIsMarker
  uint8_t component;
  uint8_t mass_code;
  uint8_t speed_code;
};

// One of the few bodies that are drawn one by one, from double precision.
struct FrameMarker {
  size_t index = 0;
  std::string name;
  Kind kind = Kind::Star;
  double radius = 0;
  double mass = 0;
  Vec3d position{};
  Vec3d velocity{};
};

// What the renderer needs of one moment, in the order of the snapshot's bodies.
struct Frame {
  static constexpr int kHost = -1;
  static constexpr size_t kMostMarkers = 64;

  // These two are set by whoever asks for the frame. Single precision is finest near the origin, which moves
  // to whatever is followed: see ViewSettings::follow.
  Vec3d origin{};
  std::string follow = "none";

  double time = 0;
  Units units;
  Vec3d center{};  // of mass, when the bodies were loaded
  double length_scale = 1;
  double visible_radius = 1;  // the geometric mean distance from the centre of all but dark matter, then
  double mass_scale = 1;
  double speed_scale = 1;
  std::array<double, 2> mass_range{};  // of the bodies with mass
  std::array<size_t, kKindCount> kind_counts{};
  int components = 1;
  std::vector<FrameMarker> markers;

  size_t count = 0;
  int device = kHost;  // the CUDA device that holds `bodies`
  std::shared_ptr<FrameBody> bodies;

  size_t count_of(Kind kind) const { return kind_counts.at(static_cast<size_t>(kind)); }
};

}  // namespace orrery
