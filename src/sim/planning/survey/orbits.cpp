#include "sim/planning/survey/orbits.hpp"

#include <algorithm>

#include "core/parallel.hpp"

namespace orrery::survey {
namespace {

using Point = BodyTree::Point;
using Found = BodyTree::Found;

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// What lies round a host, inside and outside an orbit.
struct Surroundings {
  BodyState inside;  // sums, not yet divided by the mass
  double smooth_mass = 0;
  double tide = 0;  // the sum of mass / distance^3
};

// Empty if the host holds too little of what is inside.
std::optional<Surroundings> look_round(const BodyTree& tree, const Point& body, const Point& host) {
  const double radius2 = norm2(body.position - host.position);
  const double heavy = host.mass / 100;
  Surroundings found{{host.mass}};
  const auto is_outweighed = [&] { return found.inside.mass > 4 * host.mass; };
  const auto add = [&](const Point& point) {
    const Vec3d offset = point.position - host.position;
    const double distance2 = norm2(offset);
    if (distance2 > radius2) {
      found.tide += point.weight / (distance2 * std::sqrt(distance2));
      return;
    }
    found.inside.mass += point.weight;
    found.inside.position += point.weight * offset;
    found.inside.velocity += point.weight * (point.velocity - host.velocity);
    if (point.mass < heavy || point.weight > point.mass) found.smooth_mass += point.weight;
  };
  const auto opens = [&](const BodyTree::Cell& cell) {
    if (is_outweighed()) return false;
    const double distance2 = cell.distance2(host.position);
    const double reach2 = cell.whole.mass < heavy ? std::max(distance2, radius2) : distance2 - 4 * radius2;
    if (!(2 * norm2(cell.high - cell.low) < reach2)) return true;
    add(cell.whole);
    return false;
  };
  tree.walk(host.position, opens, [&](const Point& point) {
    if (point.index != body.index && point.index != host.index) add(point);
  });
  return is_outweighed() ? std::nullopt : std::optional(found);
}

// How likely a body among these neighbours is to have, by chance, a partner as tight as its nearest.
double chance_of_pair(const Point& body, std::span<const Found> nearest, double gm, double apocenter) {
  double speed2 = 0;
  for (const Found& other : nearest.subspan(1)) speed2 += norm2(other.point->velocity - body.velocity);
  const auto others = static_cast<double>(nearest.size() - 1);
  const double in_space = std::pow(square(apocenter) / nearest.back().cost, 1.5);
  return others * in_space * std::fmin(1, std::pow(2 * gm / apocenter * others / speed2, 1.5));
}

double pericenter_of(Vec3d x, Vec3d v, double gm) {
  const double latus = norm2(cross(x, v)) / gm;
  const double eccentricity = norm(cross(v, cross(x, v)) / gm - x / norm(x));
  return std::fmin(latus / (1 + eccentricity), norm(x));
}

}  // namespace

std::optional<Orbit> OrbitFinder::orbit_about(const Point& body, const Point& host) const {
  const std::optional<Surroundings> around = look_round(tree, body, host);
  if (!around) return {};
  const BodyState& inside = around->inside;
  const BodyState center{inside.mass, host.position + inside.position / inside.mass,
                         host.velocity + inside.velocity / inside.mass};
  const Vec3d x = body.position - center.position;
  const Vec3d v = body.velocity - center.velocity;
  const double distance = norm(x);
  const double mass = center.mass + body.mass;
  const double gm = gravitational_constant * mass;
  const double binding = 2 * gm / distance - norm2(v);
  if (!std::isfinite(binding)) return {};

  Orbit orbit{body.index, host.index, center, binding > 0};
  orbit.size = orbit.is_bound ? gm / binding : distance;
  orbit.pericenter = pericenter_of(x, v, gm);
  orbit.time = orbit.is_bound ? orbit.size * std::sqrt(orbit.size / gm) : distance / norm(v);
  const Vec3d by_terms =
      terms.acceleration_at(body.position, time) - terms.acceleration_at(center.position, time);
  orbit.perturbation = (around->smooth_mass + around->tide * distance * square(distance)) / mass +
                       norm(by_terms) * square(distance) / gm;
  return orbit;
}

std::vector<Found> OrbitFinder::strongest_tides(const Point& body, double least_mass) const {
  const auto cost = [&](double distance2, double mass) {
    return mass >= least_mass ? distance2 * std::sqrt(distance2) / mass : kInfinity;
  };
  std::vector<Found> found;
  tree.find(body.position, body.index, 4, cost, found);
  return found;
}

std::optional<Orbit> OrbitFinder::orbit_of(const Point& body) const {
  std::vector<Found> hosts = strongest_tides(body, body.mass);
  // In a dense disc the tides of neighbours can hide the star, which still pulls hardest.
  std::vector<Found> hardest;
  const auto cost = [&](double distance2, double mass) {
    return mass > 10 * body.mass ? distance2 / mass : kInfinity;
  };
  tree.find(body.position, body.index, 1, cost, hardest);
  if (!hardest.empty() && std::ranges::count(hosts, hardest[0].point, &Found::point) == 0)
    hosts.push_back(hardest[0]);
  std::optional<Orbit> best;
  for (const Found& host : hosts) {
    const std::optional<Orbit> orbit = orbit_about(body, *host.point);
    if (orbit && orbit->is_tight()) return orbit;
    if (orbit && (!best || orbit->perturbation < best->perturbation)) best = orbit;
  }
  return best;
}

std::vector<Orbit> OrbitFinder::find_binaries(std::span<const Point* const> candidates) const {
  constexpr size_t kNeighbours = 9;
  struct Pair {
    double chance = kInfinity;
    const Point* body = nullptr;
    const Point* host = nullptr;
  };
  std::vector<Pair> pairs(candidates.size());
  parallel_chunks(candidates.size(), 1024, [&](size_t begin, size_t end) {
    std::vector<Found> nearest;
    for (size_t k = begin; k < end; ++k) {
      const Point& body = *candidates[k];
      tree.find_nearest(body.position, body.index, 1, nearest);
      if (nearest.empty()) continue;
      const Point& host = *nearest[0].point;
      if (std::pair(host.mass, body.index) < std::pair(body.mass, host.index)) continue;
      const Vec3d x = body.position - host.position;
      const Vec3d v = body.velocity - host.velocity;
      const double gm = gravitational_constant * (body.mass + host.mass);
      const double width = 2 * gm / (2 * gm / norm(x) - norm2(v));
      // Neighbours in a cold flow are bound too, but fall straight at each other.
      if (!(width > 0) || !(pericenter_of(x, v, gm) > 1e-3 * width)) continue;
      tree.find_nearest(body.position, body.index, kNeighbours, nearest);
      if (nearest.size() == kNeighbours)
        pairs[k] = {chance_of_pair(body, nearest, gm, width - pericenter_of(x, v, gm)), &body, &host};
    }
  });
  std::erase_if(pairs, [](const Pair& pair) { return !(pair.chance < 0.05); });
  std::ranges::stable_sort(pairs, {}, &Pair::chance);

  // Benjamini and Hochberg's rule, made far stricter where the pairs are few.
  size_t real = 0;
  for (size_t k = 0; k < pairs.size(); ++k) {
    const auto rank = static_cast<double>(k + 1);
    if (pairs[k].chance * static_cast<double>(candidates.size()) <= rank * std::min(0.05, 1e-4 * rank))
      real = k + 1;
  }
  constexpr size_t kMostListed = 256;
  std::vector<Orbit> orbits;
  for (size_t k = 0; k < real && orbits.size() < kMostListed; ++k) {
    const std::optional<Orbit> orbit = orbit_about(*pairs[k].body, *pairs[k].host);
    if (orbit && orbit->is_tight()) orbits.push_back(*orbit);
  }
  return orbits;
}

}  // namespace orrery::survey
