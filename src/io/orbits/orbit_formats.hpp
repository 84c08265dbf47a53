#pragma once

// Catalogues of orbital elements about the Sun, in the ecliptic of J2000.

#include <numbers>

#include "io/formats.hpp"

namespace orrery {

bool is_element_table(const InputFile& file);
void read_element_table(InputFile& file, const SourceSettings& settings, FileContents& contents);

bool is_mpcorb(const InputFile& file);
void read_mpcorb(InputFile& file, const SourceSettings& settings, FileContents& contents);

inline constexpr double kRadiansPerDegree = std::numbers::pi / 180;
inline constexpr double kSunsGm = 132712440041.279419;  // km^3/s^2, of DE440

inline void set_about_the_sun(FileContents& contents) {
  contents.state_units(parse_units("solar"));
  contents.centre = {.name = "Sun", .gm = kSunsGm, .is_sun = true};
}

}  // namespace orrery
