#pragma once

namespace orrery {

// A body's orbital elements as a file gives them. Angles are in radians.
struct StatedOrbit {
  enum class Phase { TrueAnomaly, MeanAnomaly, DaysSincePericentre };

  double pericentre = 0;  // in the units of the file's bodies
  double eccentricity = 0;
  double inclination = 0;
  double node = 0;
  double argument = 0;
  double phase = 0;
  Phase phase_is = Phase::MeanAnomaly;
  double epoch = 0;  // a Julian date
};

inline constexpr double kJ2000 = 2451545;

}  // namespace orrery
