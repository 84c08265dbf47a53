#pragma once

#include <span>
#include <vector>

#include "core/vec3.hpp"

namespace orrery {

struct MassPoint {
  Vec3d position;
  double mass;
};

// The radii about `center` that hold each of the rising `fractions` of the mass.
std::vector<double> mass_radii(std::span<const MassPoint> points, Vec3d center,
                               std::span<const double> fractions);

// The centre of mass of the inner half, found again and again, so that escapers do not drag it away.
Vec3d inner_center(std::span<const MassPoint> points);

}  // namespace orrery
