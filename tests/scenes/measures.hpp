#pragma once

// Properties of a scene, worked out plainly, for tests to hold against theory.

#include <functional>
#include <string_view>

#include "core/settings.hpp"
#include "scenes/scene_table.hpp"

namespace orrery::test {

Snapshot scene_from_text(std::string_view text, const SourceSettings& settings = {},
                         const FileReader& read_file = {});

Snapshot select_bodies(const Snapshot& bodies, const std::function<bool(size_t)>& keep);
Snapshot bodies_of_kind(const Snapshot& bodies, Kind kind);

double total_mass(const Snapshot& bodies);
double kinetic_energy(const Snapshot& bodies);

// The value of `measure` below which this share of the mass lies.
double mass_quantile(const Snapshot& bodies, double share, const std::function<double(Vec3d)>& measure);
double lagrangian_radius(const Snapshot& bodies, double share);

struct DiscSize {
  double half_mass_radius;
  double thickness;  // the median distance from the disc's own plane
};

DiscSize disc_size(const Snapshot& galaxy);

// The settings that a scene asks for, on this device.
SimulationSettings own_settings(const Snapshot& scene, std::string_view device = "cpu");

}  // namespace orrery::test
