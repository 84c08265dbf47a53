// A catalogue has a hundred thousand rows of their own epochs, far too many for a Simulation to take in the
// time that opening a file may cost. So the planets are simulated once, and each row is followed alone among
// them: along its orbit about the Sun, with two kicks from the planets in each step (Laskar and Robutel
// 2001).
#include "driver/epochs.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/parallel.hpp"
#include "io/orbits/orbit_formats.hpp"
#include "scenes/orbit.hpp"

namespace orrery {
namespace {

constexpr double kDaysPerYear = kYear / kDay;
constexpr double kFurthestYears = 500;

// A step is this fraction of the time in which the pull of the Sun or a planet changes. It grows with the
// work, to keep that under a second of one core; at the coarsest, a body-year takes a few microseconds.
constexpr double kFinest = 0.02, kCoarsest = 0.5;
constexpr double kBodyYearsAtCoarsest = 2e5;
constexpr double kMostBodyYears = 3e6;
constexpr double kLongestTimeScale = 0.2;  // in years: Mercury swings the Sun round in about that
constexpr double kMostStepsPerYear = 20;   // times that of the finest step, for a body that a planet holds
constexpr size_t kRowsToCheck = 32;

// Along a two-body orbit, in universal variables. The series need a small part of a turn.
void drift(Motion& body, double gm, double time) {
  const double r = norm(body.position), radial = dot(body.position, body.velocity);
  const double binding = 2 * gm / r - norm2(body.velocity), excess = gm - binding * r;
  double s = time / r * (1 - radial * time / (2 * r * r)), g1 = 0, g2 = 0, g3 = 0, reached = r;
  for (int turn = 0; turn < 10; ++turn) {
    const double z = binding * s * s;
    g2 = s * s *
         (1. / 2 -
          z * (1. / 24 - z * (1. / 720 - z * (1. / 40320 - z * (1. / 3628800 - z * (1. / 479001600))))));
    g3 = s * s * s * (1. / 6 - z * (1. / 120 - z * (1. / 5040 - z * (1. / 362880 - z * (1. / 39916800)))));
    g1 = s - binding * g3;
    reached = r + radial * g1 + excess * g2;
    const double step = (r * g1 + radial * g2 + gm * g3 - time) / reached;
    if (std::abs(step) <= 1e-13 * std::abs(s)) break;
    s -= step;
  }
  body = {(1 - gm * g2 / r) * body.position + (time - gm * g3) * body.velocity,
          -gm * g1 / (r * reached) * body.position + (1 - gm * g2 / reached) * body.velocity};
}

// The planets relative to the Sun, at each step of a simulation. Times are years from the common epoch, in
// the direction in which it ran.
class Ephemeris {
 public:
  Ephemeris(const Snapshot& planets, double direction, double years) : radius_(planets.radius) {
    for (const double mass : planets.mass) gm_.push_back(planets.units.gravitational_constant() * mass);
    Simulation simulation = exact_simulation(planets, direction);
    std::vector<Vec3d> position(planets.size()), velocity(planets.size());
    for (;; simulation.advance(1)) {
      simulation.copy_bodies({.position = position.data(), .velocity = velocity.data()});
      times_.push_back(simulation.time());
      for (size_t k = 0; k < planets.size(); ++k) {
        const Vec3d place = position[k] - position[0];
        states_.push_back({place, velocity[k] - velocity[0],
                           k == 0 ? Vec3d{} : -(gm_[0] + gm_[k]) / std::pow(norm(place), 3) * place});
      }
      if (simulation.time() > years) break;
    }
  }

  // From `time` back to 0. Empty if the body hits the Sun or a planet, or stays with one.
  std::optional<Motion> follow(Motion body, double gm, double time, double fraction) const {
    constexpr double kFirstKick = 0.5 - std::numbers::sqrt3 / 6;
    size_t sample = std::ranges::upper_bound(times_, time) - times_.begin() - 1;
    const double most_steps = kMostStepsPerYear * (time + 1) / (fraction * kLongestTimeScale);
    double scale = pull_at(body, time, sample).time_scale;
    for (int64_t steps = 0; time > 0; ++steps) {
      if (!(scale > 0) || static_cast<double>(steps) > most_steps) return {};
      const double step = std::min(time, fraction * scale);
      for (const double part : {kFirstKick, 1 - 2 * kFirstKick}) {
        drift(body, gm, -part * step);
        const Pull pull =
            pull_at(body, time - step * (part == kFirstKick ? kFirstKick : 1 - kFirstKick), sample);
        body.velocity -= step / 2 * pull.acceleration;
        scale = pull.time_scale;
      }
      drift(body, gm, -kFirstKick * step);
      time -= step;
    }
    return is_finite(body.position) && is_finite(body.velocity) ? std::optional(body) : std::nullopt;
  }

 private:
  struct State {
    Vec3d position, velocity;
    Vec3d acceleration;  // by the Sun alone, which is near enough to interpolate with
  };

  struct Pull {
    Vec3d acceleration{};  // by the planets, less theirs on the Sun
    double time_scale = 0;
  };

  // `sample` is the last one before the time of the call before, which was no earlier.
  Pull pull_at(const Motion& body, double time, size_t& sample) const {
    // Counts a planet's escape speed this many times over, since a bend needs shorter steps than a fly-by.
    constexpr double kBending = 1000;
    while (sample > 0 && times_[sample] > time) --sample;
    const double span = times_[sample + 1] - times_[sample], t = (time - times_[sample]) / span;
    // Hermite's polynomial of the fifth degree.
    const double u = 1 - t, blend = t * t * t * (10 - t * (15 - 6 * t));
    const double early = span * t * u * u * u * (1 + 3 * t), late = -span * u * t * t * t * (1 + 3 * u);
    const double bend = square(span * t * u) / 2;
    const State *from = &states_[sample * gm_.size()], *to = from + gm_.size();
    const double r = norm(body.position);
    if (r < radius_[0]) return {};
    double rate2 = std::max(1 / square(kLongestTimeScale), (norm2(body.velocity) + gm_[0] / r) / (r * r));
    Vec3d acceleration{};
    for (size_t k = 1; k < gm_.size(); ++k) {
      const Vec3d planet = from[k].position + blend * (to[k].position - from[k].position) +
                           early * from[k].velocity + late * to[k].velocity +
                           bend * u * from[k].acceleration + bend * t * to[k].acceleration;
      const double nearness = 1 / norm(planet - body.position), from_sun2 = norm2(planet);
      if (nearness * radius_[k] > 1) return {};
      acceleration += gm_[k] * nearness * square(nearness) * (planet - body.position) -
                      gm_[k] / (from_sun2 * std::sqrt(from_sun2)) * planet;
      rate2 = std::max(
          rate2, (norm2(body.velocity - from[k].velocity) + kBending * gm_[k] * nearness) * square(nearness));
    }
    return {acceleration, 1 / std::sqrt(rate2)};
  }

  std::vector<double> gm_, radius_;
  std::vector<double> times_;
  std::vector<State> states_;
};

class Rows {
 public:
  Rows(const Snapshot& planets, std::span<const StatedOrbit> orbits, double epoch, Snapshot& bodies)
      : planets_(planets),
        orbits_(orbits),
        epoch_(epoch),
        bodies_(bodies),
        length_(conversion_factor(Dimension::Length, bodies.units, planets.units)),
        speed_(conversion_factor(Dimension::Velocity, bodies.units, planets.units)),
        sun_(kSunsGm * 1e9 / kNewtonsConstant / bodies.units.mass_in_kg) {}

  double years_of(uint32_t row) const { return std::abs(orbits_[row].epoch - epoch_) / kDaysPerYear; }

  void simulate_planets_for(std::span<const uint32_t> rows) {
    std::array<double, 2> years{};
    for (const uint32_t row : rows) years[side_of(row)] = std::max(years[side_of(row)], years_of(row));
    for (const size_t side : {0, 1}) sides_.emplace_back(planets_, direction_of(side), years[side]);
  }

  bool move(uint32_t row, double fraction) {
    const std::optional<Motion> motion = follow(row, fraction);
    if (motion)
      std::tie(bodies_.position[row], bodies_.velocity[row]) = std::pair(motion->position, motion->velocity);
    return motion.has_value();
  }

  // How far some of these rows now lie from where finer steps take them.
  std::string error_of(std::span<const uint32_t> rows, double fraction) const {
    std::vector<double> errors(std::min(rows.size(), kRowsToCheck));
    parallel_tasks(errors.size(), [&](size_t k) {
      const uint32_t row = rows[(2 * k + 1) * rows.size() / (2 * errors.size())];
      const std::optional<Motion> motion = follow(row, fraction / 4);
      errors[k] =
          motion ? norm(motion->position - bodies_.position[row]) * bodies_.units.length_in_m / 1e3 : -1;
    });
    std::erase(errors, -1);
    if (errors.empty()) return {};
    std::ranges::sort(errors);
    return fmt::format(
        " Of {} that were checked, half are within {:.0f} km of their path, and all within {:.0f} km.",
        errors.size(), std::ceil(errors[errors.size() / 2]), std::ceil(errors.back()));
  }

 private:
  size_t side_of(uint32_t row) const { return orbits_[row].epoch > epoch_ ? 1 : 0; }
  static double direction_of(size_t side) { return side == 1 ? 1 : -1; }

  std::optional<Motion> follow(uint32_t row, double fraction) const {
    const Units& units = bodies_.units;
    const double mass = bodies_.mass[row] * conversion_factor(Dimension::Mass, units, planets_.units);
    const double gm = planets_.units.gravitational_constant() * (planets_.mass[0] + mass);
    const double speed = direction_of(side_of(row)) * speed_;
    const Motion stated =
        motion_on(orbits_[row], units.gravitational_constant() * (sun_ + bodies_.mass[row]), 0, units);
    const std::optional<Motion> end = sides_[side_of(row)].follow(
        {stated.position * length_, stated.velocity * speed}, gm, years_of(row), fraction);
    return end ? std::optional(Motion{end->position / length_, end->velocity / speed}) : std::nullopt;
  }

  const Snapshot& planets_;
  std::span<const StatedOrbit> orbits_;
  double epoch_;
  Snapshot& bodies_;
  double length_, speed_;  // into the planets' units
  double sun_;             // the mass that elements are stated for
  std::vector<Ephemeris> sides_;
};

}  // namespace

Simulation exact_simulation(Snapshot bodies, double direction) {
  for (Vec3d& velocity : bodies.velocity) velocity *= direction;
  return {std::move(bodies),
          {.device = "cpu",
           .precision = "double",
           .integrator = std::string(integrator_for(Regime::FewBody).name),
           .softening = 0}};
}

Notes bring_to_epoch(const Snapshot& planets, std::span<const StatedOrbit> orbits, double epoch,
                     Snapshot& bodies) {
  Rows rows(planets, orbits, epoch, bodies);
  std::vector<uint32_t> others;
  for (uint32_t row = 0; row < orbits.size(); ++row) {
    if (orbits[row].epoch != epoch) others.push_back(row);
  }
  const size_t count = others.size();
  if (count == 0) return {};
  std::erase_if(others, [&](uint32_t row) { return rows.years_of(row) > kFurthestYears; });
  std::ranges::stable_sort(others, {}, [&](uint32_t row) { return rows.years_of(row); });
  rows.simulate_planets_for(others);

  size_t afforded = 0;
  double body_years = 0;
  while (afforded < others.size() && body_years < kMostBodyYears)
    body_years += rows.years_of(others[afforded++]);
  const double fraction = std::clamp(kCoarsest * body_years / kBodyYearsAtCoarsest, kFinest, kCoarsest);
  std::vector<char> has_moved(others.size());
  parallel_chunks(afforded, 64, [&](size_t begin, size_t end) {
    for (size_t k = begin; k < end; ++k) has_moved[k] = static_cast<char>(rows.move(others[k], fraction));
  });

  std::vector<uint32_t> moved, left;
  for (size_t k = 0; k < others.size(); ++k) (has_moved[k] != 0 ? moved : left).push_back(others[k]);
  Notes notes;
  if (!moved.empty()) {
    notes.push_back(fmt::format("{} rows of other epochs were integrated to that one among the planets.{}",
                                moved.size(), rows.error_of(moved, fraction)));
  }
  if (moved.size() < count) {
    notes.push_back(
        fmt::format("Warning: {} rows were moved to that epoch without the planets' pull, since theirs are "
                    "too far from it or they "
                    "meet a planet.{}",
                    count - moved.size(), rows.error_of(left, fraction)));
  }
  return notes;
}

}  // namespace orrery
