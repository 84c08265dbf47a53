#include "driver/editing/inspection.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace orrery {
namespace {

// A body counts by itself if it has this share of the mass, or if few bodies have mass.
constexpr double kDominantShare = 0.01;
constexpr size_t kCentreSample = 20000;

std::string name_of(const Labels& labels, size_t index) {
  if (!labels.name.empty() && !labels.name[index].empty()) return labels.name[index];
  return fmt::format("Body {}", index + 1);
}

PointMass point_of(const Snapshot& bodies, size_t i) {
  return {bodies.mass[i], bodies.position[i], bodies.velocity[i]};
}

// Shrinking spheres (Power et al. 2003), so that tails do not pull the centre out of the core.
PointMass densest_point(std::vector<PointMass> points) {
  const size_t fewest = std::max<size_t>(points.size() / 20, 32);
  while (true) {
    const PointMass centre = std::accumulate(points.begin(), points.end(), PointMass{}, combine);
    const size_t kept = points.size() * 3 / 4;
    if (kept < fewest) return centre;
    std::ranges::nth_element(points, points.begin() + static_cast<ptrdiff_t>(kept), {},
                             [&](const PointMass& point) { return norm2(point.position - centre.position); });
    points.resize(kept);
  }
}

std::optional<Host> own_swarm(const Snapshot& bodies, size_t index) {
  std::vector<size_t> members;
  for (size_t i = 0; i < bodies.size(); ++i) {
    const bool belongs = bodies.component.empty() || bodies.component[i] == bodies.component[index];
    if (belongs && i != index && bodies.mass[i] > 0) members.push_back(i);
  }
  // A body that was thrown in has no swarm of its own, and goes round the others.
  if (members.empty()) {
    for (size_t i = 0; i < bodies.size(); ++i) {
      if (i != index && bodies.mass[i] > 0) members.push_back(i);
    }
  }
  std::vector<PointMass> sample;
  for (size_t k = 0; k < members.size(); k += divide_up(members.size(), kCentreSample)) {
    sample.push_back(point_of(bodies, members[k]));
  }
  PointMass centre = densest_point(std::move(sample));
  centre.mass = 0;
  const double reach = norm2(bodies.position[index] - centre.position);
  for (const size_t i : members)
    centre.mass += norm2(bodies.position[i] - centre.position) < reach ? bodies.mass[i] : 0;
  if (centre.mass == 0) return {};
  return Host{.name = "the mass inside it", .centre = centre, .time = bodies.time};
}

}  // namespace

std::optional<Host> find_host(const Snapshot& bodies, size_t index) {
  const auto tide = [&](const PointMass& host) {
    return host.mass / std::pow(norm(host.position - bodies.position[index]), 3);
  };
  const auto massive =
      static_cast<size_t>(std::ranges::count_if(bodies.mass, [](double mass) { return mass > 0; }));
  const double total = std::reduce(bodies.mass.begin(), bodies.mass.end());
  const double least =
      std::max(bodies.mass[index], massive <= kMostPointMasses ? kAboveZero : kDominantShare * total);

  std::optional<Host> host = massive > kMostPointMasses ? own_swarm(bodies, index) : std::nullopt;
  for (size_t i = 0; i < bodies.size(); ++i) {
    if (i == index || bodies.mass[i] < least) continue;
    if (host && tide(point_of(bodies, i)) <= tide(host->centre)) continue;
    host = Host{name_of(bodies, i), BodyHandle::of(bodies, i), point_of(bodies, i), bodies.time};
  }
  return host;
}

std::optional<Inspection> inspect(Simulation& simulation, BodyHandle body, const std::optional<Host>& host) {
  const Labels& labels = simulation.labels();
  const std::optional<size_t> index = body.find(labels);
  if (!index) return {};
  Inspection found{BodyHandle::of(labels, *index), name_of(labels, *index), labels.kind[*index],
                   simulation.body(*index)};
  if (!host) return found;

  BodyState centre{host->centre.mass,
                   host->centre.position + (simulation.time() - host->time) * host->centre.velocity,
                   host->centre.velocity};
  if (host->body) {
    const std::optional<size_t> host_index = host->body->find(labels);
    if (!host_index) return found;
    centre = simulation.body(*host_index);
  }
  const Motion relative{found.state.position - centre.position, found.state.velocity - centre.velocity};
  const double gm = simulation.units().gravitational_constant() * (centre.mass + found.state.mass);
  found.distance = norm(relative.position);
  if (found.distance == 0 || gm == 0) return found;
  found.host = host->name;
  found.orbit = osculating_orbit(relative, gm);
  if (found.orbit.eccentricity < 1 && found.orbit.pericentre > 0) found.period = found.orbit.period(gm);
  return found;
}

}  // namespace orrery
