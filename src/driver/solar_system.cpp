#include "driver/solar_system.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numeric>
#include <utility>

#include "core/memory.hpp"
#include "core/text.hpp"
#include "io/orbits/orbit_formats.hpp"
#include "scenes/orbit.hpp"
#include "scenes/scene_table.hpp"
#include "sim/simulation.hpp"

namespace orrery {
namespace {

constexpr double kEpochOfPlanets = 2440400.5;  // of the scene "planets"
constexpr double kDaysPerYear = kYear / kDay;
constexpr double kFurthestYears = 500;
constexpr double kObliquity = 84381.448 / 3600 * kDegree;

// What bringing rows to the common epoch may cost on each side of it: about half a second.
constexpr double kMostBodyYears = 6000;
constexpr double kYearsPerEpoch =
    10;  // starting a simulation costs as much as following a body for this long
constexpr double kStepsPerYear = 2000;

// False if it takes more steps than any ordinary orbit needs. Running backwards is running with reversed
// velocities.
bool integrate(Snapshot& bodies, double days) {
  if (days == 0) return true;
  const double sign = days > 0 ? 1 : -1, years = std::abs(days) / kDaysPerYear;
  Snapshot start = bodies;
  for (Vec3d& velocity : start.velocity) velocity *= sign;
  Simulation simulation(std::move(start), {.device = "cpu",
                                           .precision = "double",
                                           .integrator = std::string(integrator_for(Regime::FewBody).name),
                                           .softening = 0});
  const auto most_steps = static_cast<int64_t>(kStepsPerYear * (years + 1));
  if (simulation.advance(most_steps, years) == most_steps) return false;
  const Snapshot end = simulation.snapshot(years);
  bodies.position = end.position;
  for (size_t i = 0; i < end.size(); ++i) bodies.velocity[i] = sign * end.velocity[i];
  return true;
}

Snapshot planets_at(double epoch, Centre::Plane plane) {
  if (!(std::abs(epoch - kJ2000) < kFurthestYears * kDaysPerYear)) {
    throw Error(
        ErrorCode::TimeOutOfReach,
        fmt::format("its epoch, JD {}, is over {} years from 2000, where the planets are not known. A scene "
                    "file can put its orbits around a Sun of its own",
                    epoch, kFurthestYears));
  }
  Snapshot planets = make_scene("planets");
  planets.component.clear();
  planets.settings.clear();
  if (!integrate(planets, epoch - kEpochOfPlanets))
    throw Error("the planets could not be brought to its epoch");
  if (plane == Centre::Plane::Equator) {
    const Rotation to_equator(kObliquity, 0, 0);
    for (Vec3d& position : planets.position) position = to_equator(position);
    for (Vec3d& velocity : planets.velocity) velocity = to_equator(velocity);
  }
  return planets;
}

void convert(Snapshot& bodies, const Units& units) {
  for_each_column(bodies, [&]<class T>(const ColumnInfo& info, std::vector<T>& values) {
    if constexpr (kIsQuantity<T>) {
      const double factor = conversion_factor(info.dimension, bodies.units, units);
      for (T& value : values) value *= factor;
    }
  });
  bodies.units = units;
}

// Follows rows from their own epochs on one side of `epoch` to it, among the planets, as far as the cost
// allows. Returns how many. `planets` are in solar units, and `bodies` relative to the Sun.
size_t follow_rows(const Snapshot& planets, std::span<const StatedOrbit> orbits, std::vector<uint32_t> rows,
                   double epoch, Snapshot& bodies) {
  const auto years_of = [&](uint32_t row) { return std::abs(orbits[row].epoch - epoch) / kDaysPerYear; };
  std::ranges::stable_sort(rows, {}, years_of);
  size_t count = 0;
  for (double cost = 0; count < rows.size(); ++count) {
    const bool is_new_epoch = count == 0 || orbits[rows[count]].epoch != orbits[rows[count - 1]].epoch;
    cost += years_of(rows[count]) + (is_new_epoch ? kYearsPerEpoch : 0);
    if (cost + 2 * static_cast<double>(planets.size()) * years_of(rows[count]) > kMostBodyYears) break;
  }
  rows.resize(count);
  std::ranges::reverse(rows);

  const double length = conversion_factor(Dimension::Length, bodies.units, planets.units);
  const double speed = conversion_factor(Dimension::Velocity, bodies.units, planets.units);
  const double sun = kSunsGm * 1e9 / kNewtonsConstant / bodies.units.mass_in_kg;
  Snapshot system = planets;
  double now = epoch;
  try {
    for (const uint32_t row : rows) {
      if (!integrate(system, orbits[row].epoch - std::exchange(now, orbits[row].epoch))) return 0;
      const Motion motion = motion_on(
          orbits[row], bodies.units.gravitational_constant() * (sun + bodies.mass[row]), 0, bodies.units);
      system.add(0, system.position[0] + motion.position * length,
                 system.velocity[0] + motion.velocity * speed, Kind::Asteroid);
    }
    if (!integrate(system, epoch - now)) return 0;
  } catch (const Error&) {
    return 0;  // one of them hit a planet or the Sun
  }
  for (size_t k = 0; k < rows.size(); ++k) {
    bodies.position[rows[k]] = (system.position[planets.size() + k] - system.position[0]) / length;
    bodies.velocity[rows[k]] = (system.velocity[planets.size() + k] - system.velocity[0]) / speed;
  }
  return rows.size();
}

// The file's own Jupiter, "Jupiter Barycenter" or "Earth-Moon Barycenter" replaces the built-in one.
void remove_listed_planets(Snapshot& planets, const Snapshot& bodies) {
  std::vector<uint32_t> kept(planets.size());
  std::iota(kept.begin(), kept.end(), 0);
  for (const std::string& name : bodies.name) {
    if (name.empty() || name.front() < 'A') continue;
    const std::string word =
        lower_case(name.ends_with("Barycenter") ? name.substr(0, name.find_first_of(" -")) : name);
    const std::string planet = is_one_of(word, "emb earth-moon") || word == "em bary" ? "earth" : word;
    std::erase_if(kept, [&](uint32_t k) { return k > 0 && lower_case(planets.name[k]) == planet; });
  }
  keep_rows(planets, kept);
}

// The file's bodies keep their ids.
void put_first(Snapshot added, Snapshot& bodies) {
  require_host_memory(static_cast<double>(bodies.size()) * 2 * sizeof(Vec3d), "the bodies and their centre");
  uint64_t next_id = std::ranges::max(bodies.id);
  for (uint64_t& id : added.id) id = ++next_id;
  if (!added.name.empty()) bodies.name.resize(bodies.size());
  if (!added.radius.empty()) bodies.radius.resize(bodies.size());
  for_each_column(bodies, [&]<class T>(const ColumnInfo& info, std::vector<T>& values) {
    if (values.empty()) return;
    std::vector<T> first(added.size());
    if constexpr (std::is_same_v<T, double>) {
      if (info.dimension == Dimension::None) std::ranges::fill(first, NAN);
    }
    for_each_column(added, [&]<class U>(const ColumnInfo& own, const std::vector<U>& stated) {
      if constexpr (std::is_same_v<T, U>) {
        if (own.name == info.name && !stated.empty()) first = stated;
      }
    });
    values.insert(values.begin(), first.begin(), first.end());
  });
}

Snapshot lone_centre(const Centre& centre, const Units& units) {
  Snapshot body;
  body.add(centre.gm * 1e9 / kNewtonsConstant / units.mass_in_kg, {}, {},
           centre.is_sun ? Kind::Star : Kind::Planet);
  body.name = {centre.name};
  return body;
}

}  // namespace

void place_about_centre(FileContents& contents) {
  Snapshot& bodies = contents.snapshot;
  const Centre& centre = *contents.centre;
  const std::vector<StatedOrbit> orbits = std::exchange(contents.orbits, {});
  if (!(centre.gm > 0))
    throw Error(
        fmt::format("the mass of its centre, {}, is not known; ask Horizons for vectors", centre.name));
  const double epoch = commonest_epoch(orbits);
  std::array<std::vector<uint32_t>, 2> sides;
  for (size_t i = 0; i < orbits.size(); ++i) {
    if (orbits[i].epoch != epoch) sides[orbits[i].epoch > epoch].push_back(i);
  }

  Snapshot added = lone_centre(centre, bodies.units);
  place_on_orbits(bodies, orbits, added.mass[0], epoch);
  size_t followed = 0;
  if (centre.is_sun && centre.plane != Centre::Plane::Other) {
    added = planets_at(epoch, centre.plane);
    remove_listed_planets(added, bodies);
    for (const std::vector<uint32_t>& rows : sides)
      followed += follow_rows(added, orbits, rows, epoch, bodies);
    for (size_t k = added.size(); k-- > 0;) {
      added.position[k] -= added.position[0];
      added.velocity[k] -= added.velocity[0];
    }
    convert(added, bodies.units);
  }
  contents.notes.push_back(fmt::format(
      "The orbits are placed about {}{} at JD {}, which becomes time 0. A scene file can name "
      "another centre.",
      centre.is_sun ? "the Sun" : centre.name, added.size() > 1 ? ", among the planets," : "", epoch));
  if (const size_t others = sides[0].size() + sides[1].size(); others > 0) {
    contents.notes.push_back(
        fmt::format("{} rows have other epochs: {} were integrated to that one among the planets, and {} "
                    "moved along two-body orbits.",
                    others, followed, others - followed));
  }
  contents.reference_frame = fmt::format("epoch JD {} TDB, centre {}, from elements", epoch, centre.name);
  put_first(std::move(added), bodies);
}

void supply_centre(FileContents& contents) {
  Snapshot& bodies = contents.snapshot;
  const Centre& centre = *contents.centre;
  const auto has = [&](const std::string& name) {
    return std::ranges::count(bodies.name, name) + std::ranges::count(bodies.name, name + " Barycenter") > 0;
  };
  if (has(centre.name)) return;
  if (centre.gm > 0) {
    put_first(lone_centre(centre, bodies.units), bodies);
    contents.notes.push_back(fmt::format("The tables' centre, {}, is added at the origin.", centre.name));
  } else if (!has("Sun") && (centre.name.starts_with("Solar System") || bodies.size() == 1)) {
    contents.notes.push_back(
        fmt::format("Warning: no body stands at the tables' centre, {}{}. Add a table for the Sun, or for "
                    "the body that they orbit.",
                    centre.name, bodies.size() == 1 ? ", so this one flies in a straight line" : ""));
  }
}

}  // namespace orrery
