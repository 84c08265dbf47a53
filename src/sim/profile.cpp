#include "sim/profile.hpp"

#include <algorithm>

#include "sim/forces/force_error.hpp"

namespace orrery {
namespace {

double half_mass_radius(const Snapshot& snapshot, Vec3d center) {
  std::vector<std::pair<double, double>> shells;
  double mass = 0;
  for (const size_t i : sample_indices(snapshot.size(), 1 << 14)) {
    shells.emplace_back(norm(snapshot.position[i] - center), snapshot.mass[i]);
    mass += snapshot.mass[i];
  }
  std::ranges::sort(shells);
  double inside = 0;
  for (const auto& [radius, shell_mass] : shells) {
    inside += shell_mass;
    if (inside > mass / 2 && radius > 0) return radius;
  }
  return 1;
}

}  // namespace

Profile measure_profile(const Snapshot& snapshot) {
  Profile profile{.count = snapshot.size(),
                  .gravitational_constant = snapshot.units.gravitational_constant()};
  Vec3d moment{};
  double softening_moment = 0;
  for (size_t i = 0; i < snapshot.size(); ++i) {
    profile.total_mass += snapshot.mass[i];
    moment += snapshot.mass[i] * snapshot.position[i];
    if (!snapshot.softening.empty()) softening_moment += snapshot.mass[i] * snapshot.softening[i];
  }
  const double mass = profile.total_mass > 0 ? profile.total_mass : 1;
  profile.center_of_mass = moment / mass;
  if (softening_moment > 0) profile.stated_softening = softening_moment / mass;
  const double radius = half_mass_radius(snapshot, profile.center_of_mass);
  profile.half_mass_radius = radius;
  profile.crossing_time = 2 * radius * std::sqrt(2 * radius / (profile.gravitational_constant * mass));
  return profile;
}

}  // namespace orrery
