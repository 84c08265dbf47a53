#include "driver/solar_system.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <numeric>
#include <utility>

#include "core/memory.hpp"
#include "core/text.hpp"
#include "driver/epochs.hpp"
#include "io/orbits/orbit_formats.hpp"
#include "scenes/orbit.hpp"
#include "scenes/scene_table.hpp"

namespace orrery {
namespace {

constexpr double kEpochOfPlanets = 2440400.5;  // of the scene "planets"
constexpr double kDaysPerYear = kYear / kDay;
constexpr double kFurthestYears = 500;
constexpr double kObliquity = 84381.448 / 3600 * kDegree;

void integrate(Snapshot& bodies, double days) {
  if (days == 0) return;
  const double direction = days > 0 ? 1 : -1, years = std::abs(days) / kDaysPerYear;
  Simulation simulation = exact_simulation(bodies, direction);
  simulation.advance(Simulation::kAnySteps, years);
  const Snapshot end = simulation.snapshot(years);
  bodies.position = end.position;
  for (size_t i = 0; i < end.size(); ++i) bodies.velocity[i] = direction * end.velocity[i];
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
  integrate(planets, epoch - kEpochOfPlanets);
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

// Returns the words for what the row lacked.
std::vector<std::string_view> inherit(const Snapshot& planets, size_t k, Snapshot& bodies, size_t i) {
  std::vector<std::string_view> taken;
  if (bodies.mass[i] == 0) {
    bodies.mass[i] = planets.mass[k] * conversion_factor(Dimension::Mass, planets.units, bodies.units);
    taken.emplace_back("mass");
  }
  if (bodies.kind[i] == Kind::Asteroid) {
    bodies.kind[i] = planets.kind[k];
    taken.emplace_back("kind");
  }
  bodies.radius.resize(bodies.size());
  if (bodies.radius[i] == 0) {
    bodies.radius[i] = planets.radius[k] * conversion_factor(Dimension::Length, planets.units, bodies.units);
    taken.emplace_back("radius");
  }
  return taken;
}

// The file's own Jupiter, "Jupiter Barycenter" or "Earth-Moon Barycenter" replaces the built-in one.
void replace_listed_planets(Snapshot& planets, Snapshot& bodies, Notes& notes) {
  std::vector<uint32_t> kept(planets.size());
  std::iota(kept.begin(), kept.end(), 0);
  for (size_t i = 0; i < bodies.name.size(); ++i) {
    const std::string& name = bodies.name[i];
    if (name.empty() || name.front() < 'A') continue;
    const std::string word =
        lower_case(name.ends_with("Barycenter") ? name.substr(0, name.find_first_of(" -")) : name);
    const std::string planet = is_one_of(word, "emb earth-moon") || word == "em bary" ? "earth" : word;
    const auto found = std::find_if(kept.begin() + 1, kept.end(),
                                    [&](uint32_t k) { return lower_case(planets.name[k]) == planet; });
    if (found == kept.end()) continue;
    const std::vector<std::string_view> taken = inherit(planets, *found, bodies, i);
    notes.push_back(fmt::format("The row {} replaces the built-in planet{}{}.", name,
                                taken.empty() ? "" : ", and takes its ", fmt::join(taken, ", ")));
    kept.erase(found);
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

// As the Earth and the Moon do, which someone may well want to run alone.
bool hold_together(const Snapshot& bodies) {
  const size_t heaviest = std::ranges::max_element(bodies.mass) - bodies.mass.begin();
  for (size_t i = 0; i < bodies.size(); ++i) {
    const double gm = bodies.units.gravitational_constant() * (bodies.mass[heaviest] + bodies.mass[i]);
    if (norm2(bodies.velocity[i] - bodies.velocity[heaviest]) *
            norm(bodies.position[i] - bodies.position[heaviest]) >
        2 * gm)
      return false;
  }
  return bodies.size() > 1;
}

}  // namespace

void place_about_centre(FileContents& contents) {
  Snapshot& bodies = contents.snapshot;
  const Centre& centre = *contents.centre;
  const std::vector<StatedOrbit> orbits = std::exchange(contents.orbits, {});
  if (!(centre.gm > 0))
    throw Error(
        ErrorCode::BodyNeeded,
        fmt::format("the mass of its centre, {}, is not known; ask Horizons for vectors", centre.name));
  const double epoch = commonest_epoch(orbits);

  Snapshot added = lone_centre(centre, bodies.units);
  const double central_mass = added.mass[0];
  const bool has_planets = centre.is_sun && centre.plane != Centre::Plane::Other;
  if (has_planets) {
    added = planets_at(epoch, centre.plane);
    replace_listed_planets(added, bodies, contents.notes);
  }
  place_on_orbits(bodies, orbits, central_mass, epoch);
  Notes of_epochs;
  if (has_planets) {
    of_epochs = bring_to_epoch(added, orbits, epoch, bodies);
    for (size_t k = added.size(); k-- > 0;) {
      added.position[k] -= added.position[0];
      added.velocity[k] -= added.velocity[0];
    }
    convert(added, bodies.units);
  } else if (const auto own = std::ranges::count(orbits, epoch, &StatedOrbit::epoch);
             own < std::ssize(orbits)) {
    of_epochs = {fmt::format("{} rows of other epochs were moved to that one along two-body orbits.",
                             std::ssize(orbits) - own)};
  }
  contents.notes.push_back(fmt::format(
      "The orbits are placed about {}{} at JD {}, which becomes time 0. A scene file can name "
      "another centre.",
      centre.is_sun ? "the Sun" : centre.name, added.size() > 1 ? ", among the planets," : "", epoch));
  contents.notes.insert(contents.notes.end(), of_epochs.begin(), of_epochs.end());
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
    return;
  }
  const bool is_barycentre = centre.name.ends_with("Barycenter");
  const bool is_of_sun = centre.name.starts_with("Solar System");
  const std::string main_body =
      is_of_sun ? "Sun"
                : centre.name.substr(0, is_barycentre ? centre.name.find_first_of(" -") : std::string::npos);
  if (has("Sun") || has(main_body) || (!is_barycentre && bodies.size() > 1)) return;
  const std::string lack = fmt::format("the centre is {}, but no table is for {}, whose pull is missing",
                                       centre.name, is_of_sun ? "the Sun" : main_body);
  if (hold_together(bodies)) {
    contents.notes.push_back(
        fmt::format("Warning: {}. These bodies orbit each other, so they run alone.", lack));
  } else if (!contents.obstacle) {
    contents.obstacle.emplace(ErrorCode::BodyNeeded,
                              lack +
                                  ". Ask Horizons for one with the same centre and date, and name it too. To "
                                  "run without it, name the files in a scene file");
  }
}

}  // namespace orrery
