#include <array>

#include "cli/commands.hpp"
#include "cli/narration.hpp"
#include "cli/report.hpp"

namespace orrery::cli {
namespace {

struct Totals {
  double mass = 0;
  double kinetic_energy = 0;
  Vec3d moment{};
  Vec3d position{};

  void add(const Totals& other) {
    mass += other.mass;
    kinetic_energy += other.kinetic_energy;
    moment += other.moment;
    position += other.position;
  }
};

// By halves, so that rounding grows only with the logarithm of the count.
Totals sum(const Snapshot& bodies, size_t begin, size_t end) {
  Totals totals;
  if (end - begin > 64) {
    const size_t middle = begin + (end - begin) / 2;
    totals = sum(bodies, begin, middle);
    totals.add(sum(bodies, middle, end));
    return totals;
  }
  for (size_t i = begin; i < end; ++i) {
    const double mass = bodies.mass[i];
    totals.add({mass, mass * norm2(bodies.velocity[i]) / 2, mass * bodies.position[i], bodies.position[i]});
  }
  return totals;
}

Json count_kinds(const Snapshot& bodies) {
  std::array<size_t, kKindCount> counts{};
  for (const Kind kind : bodies.kind) ++counts.at(static_cast<size_t>(kind));
  Json kinds = Json::object();
  for (size_t k = 0; k < counts.size(); ++k) {
    if (counts[k] > 0) kinds[std::string(kind_name(static_cast<Kind>(k)))] = counts[k];
  }
  return kinds;
}

}  // namespace

void info_command(const Invocation& invocation) {
  const Source source = load_and_tell(invocation.arguments, invocation.overrides);
  warn_of_obstacle(source);
  const Snapshot& bodies = source.snapshot;
  const Totals totals = sum(bodies, 0, bodies.size());
  const Vec3d center =
      totals.mass > 0 ? totals.moment / totals.mass : totals.position / static_cast<double>(bodies.size());
  Json info{{"source", source.name},
            {"format", source.format},
            {"units", invocation.json ? units_text(bodies.units) : describe_units(bodies.units)},
            {"gravitational_constant", bodies.units.gravitational_constant()},
            {"time", bodies.time},
            {"bodies", bodies.size()},
            {"kinds", count_kinds(bodies)},
            {"total_mass", totals.mass},
            {"center_of_mass", json_of(center)},
            {"kinetic_energy", totals.kinetic_energy}};
  for (const ExtraColumn& column : bodies.extra) info["other_columns"].push_back(column.info.name);
  if (!bodies.settings.empty()) info["settings"] = bodies.settings;
  if (!invocation.json) return print_members(info);
  info["notes"] = source.notes;
  print_json(info);
}

}  // namespace orrery::cli
