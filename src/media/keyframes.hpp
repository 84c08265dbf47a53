#pragma once

#include <map>

#include "core/view_settings.hpp"

namespace orrery {

// Numeric settings of the picture that change smoothly in the course of a video.
class Keyframes {
 public:
  // Reads "0: distance=200kpc elevation=60; 8: distance=60kpc azimuth=90": seconds of video, then settings,
  // whose "camera_" may be left out. One that has no value at 0 starts from `start`. Throws a UsageError.
  Keyframes(std::string_view text, ViewSettings start, const Units& units);

  void apply(double seconds, ViewSettings& view) const;
  double last_second() const;

 private:
  using Track = std::map<double, double>;

  void read_keyframe(std::string_view text, ViewSettings start, const Units& units);

  std::map<std::string_view, Track> tracks_;
};

}  // namespace orrery
