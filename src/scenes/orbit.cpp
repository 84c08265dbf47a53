#include "scenes/orbit.hpp"

#include <fmt/format.h>

#include "core/arithmetic.hpp"
#include "core/parallel.hpp"

namespace orrery {
namespace {

// Nearer to 1 than this, an eccentricity gives a better place as a parabola's than by Kepler's equation.
constexpr double kParabolic = 1e-9;

double mean_anomaly_of(double anomaly, double e) {
  const double half = std::sqrt(std::abs(1 - e) / (1 + e)) * std::tan(anomaly / 2);
  const double eccentric = 2 * (e < 1 ? std::atan(half) : std::atanh(half));
  return e < 1 ? eccentric - e * std::sin(eccentric) : e * std::sinh(eccentric) - eccentric;
}

// Newton's method, from a start beyond the root, where it converges from one side.
double hyperbolic_true_anomaly(double mean, double e) {
  double eccentric = std::min(std::cbrt(6 * std::abs(mean)), std::asinh(std::abs(mean) / (e - 1)));
  for (int turn = 0; turn < 200; ++turn) {
    const double step =
        (e * std::sinh(eccentric) - eccentric - std::abs(mean)) / (e * std::cosh(eccentric) - 1);
    eccentric -= step;
    if (!(std::abs(step) > 1e-12 * eccentric)) break;
  }
  return std::copysign(2 * std::atan(std::sqrt((e + 1) / (e - 1)) * std::tanh(eccentric / 2)), mean);
}

double true_anomaly_after(const StatedOrbit& stated, double gm, double time) {
  const double e = stated.eccentricity, q = stated.pericentre;
  const bool has_true = stated.phase_is == StatedOrbit::Phase::TrueAnomaly;
  if (has_true && time == 0) return stated.phase;
  if (std::abs(e - 1) < kParabolic) {
    // Barker's equation. A parabola has no mean anomaly, so such a phase leads to an error.
    const double start = has_true ? std::tan(stated.phase / 2) : 0;
    if (stated.phase_is == StatedOrbit::Phase::MeanAnomaly) return NAN;
    const double barker = start + start * start * start / 3 + time * std::sqrt(gm / (2 * q * q * q));
    return 2 * std::atan(2 * std::sinh(std::asinh(1.5 * barker) / 3));
  }
  const double axis = q / std::abs(1 - e);
  double mean = time * std::sqrt(gm / (axis * axis * axis));
  if (has_true) mean += mean_anomaly_of(stated.phase, e);
  if (stated.phase_is == StatedOrbit::Phase::MeanAnomaly) mean += stated.phase;
  return e < 1 ? true_anomaly(mean, e) : hyperbolic_true_anomaly(mean, e);
}

}  // namespace

Rotation::Rotation(double inclination, double node, double argument) {
  const Vec3d to_node{std::cos(node), std::sin(node), 0};
  z_ = {std::sin(inclination) * to_node.y, -std::sin(inclination) * to_node.x, std::cos(inclination)};
  x_ = std::cos(argument) * to_node + std::sin(argument) * cross(z_, to_node);
  y_ = cross(z_, x_);
}

double Orbit::period(double gm) const {
  return 2 * std::numbers::pi * std::sqrt(std::pow(semi_major_axis(), 3) / gm);
}

Motion Orbit::motion(double gm) const {
  const double semi_latus_rectum = pericentre * (1 + eccentricity);
  const Vec3d outward{std::cos(anomaly), std::sin(anomaly), 0};
  const Motion in_plane{semi_latus_rectum / (1 + eccentricity * outward.x) * outward,
                        std::sqrt(gm / semi_latus_rectum) * Vec3d{-outward.y, eccentricity + outward.x, 0}};
  return Rotation(inclination, node, argument)(in_plane);
}

Orbit osculating_orbit(const Motion& motion, double gm) {
  const Vec3d spin = cross(motion.position, motion.velocity);
  const Vec3d to_pericentre = cross(motion.velocity, spin) / gm - motion.position / norm(motion.position);
  Orbit orbit;
  orbit.eccentricity = norm(to_pericentre);
  orbit.pericentre = norm2(spin) / gm / (1 + orbit.eccentricity);
  orbit.inclination = std::atan2(std::hypot(spin.x, spin.y), spin.z);
  if (spin.x != 0 || spin.y != 0) orbit.node = std::atan2(spin.x, -spin.y);
  const Rotation plane(orbit.inclination, orbit.node, 0);
  const auto angle_from_node = [&](Vec3d v) {
    return std::atan2(dot(v, plane(Vec3d{0, 1, 0})), dot(v, plane(Vec3d{1, 0, 0})));
  };
  orbit.argument = angle_from_node(to_pericentre);
  orbit.anomaly = std::remainder(angle_from_node(motion.position) - orbit.argument, 2 * std::numbers::pi);
  return orbit;
}

double true_anomaly(double mean_anomaly, double eccentricity) {
  const double mean = std::remainder(mean_anomaly, 2 * std::numbers::pi);
  // Newton's method from Danby's start, which converges for every ellipse.
  double eccentric = mean + std::copysign(0.85 * eccentricity, mean);
  for (int turn = 0; turn < 50; ++turn) {
    const double step =
        (eccentric - eccentricity * std::sin(eccentric) - mean) / (1 - eccentricity * std::cos(eccentric));
    eccentric -= step;
    if (std::abs(step) < 1e-9) break;
  }
  return std::atan2(std::sqrt(1 - square(eccentricity)) * std::sin(eccentric),
                    std::cos(eccentric) - eccentricity);
}

Motion motion_on(const StatedOrbit& stated, double gm, double days, const Units& units) {
  if (stated.phase_is == StatedOrbit::Phase::DaysSincePericentre) days += stated.phase;
  const double anomaly = true_anomaly_after(stated, gm, days * kDay / units.in_si(Dimension::Time));
  if (!(1 + stated.eccentricity * std::cos(anomaly) > 0)) return {{NAN, NAN, NAN}};
  return Orbit{stated.pericentre, stated.eccentricity, stated.inclination,
               stated.node,       stated.argument,     anomaly}
      .motion(gm);
}

double commonest_epoch(std::span<const StatedOrbit> orbits) {
  std::map<double, size_t> counts;
  size_t most = 0;
  for (const StatedOrbit& orbit : orbits) most = std::max(most, ++counts[orbit.epoch]);
  std::erase_if(counts, [&](const auto& entry) { return entry.second < most; });
  return std::next(counts.begin(), std::ssize(counts) / 2)->first;
}

void place_on_orbits(Snapshot& bodies, std::span<const StatedOrbit> orbits, double central_mass,
                     double epoch) {
  const double g = bodies.units.gravitational_constant();
  parallel_chunks(orbits.size(), 4096, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) {
      const Motion motion =
          motion_on(orbits[i], g * (central_mass + bodies.mass[i]), epoch - orbits[i].epoch, bodies.units);
      bodies.position[i] = motion.position;
      bodies.velocity[i] = motion.velocity;
    }
  });
  for (size_t i = 0; i < orbits.size(); ++i) {
    if (!is_finite(bodies.position[i]) || !is_finite(bodies.velocity[i]))
      throw Error(
          fmt::format("the elements of {} give no place on an orbit; a parabola needs its time of pericentre",
                      bodies.describe(i)));
  }
}

}  // namespace orrery
