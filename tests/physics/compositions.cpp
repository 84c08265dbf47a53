#include "physics/compositions.hpp"

#include <numbers>

#include "core/quantile.hpp"

namespace orrery::test {
namespace {

double log_uniform(Random& random, double low, double high) {
  return std::exp(random.uniform(std::log(low), std::log(high)));
}

// At the apocentre or the pericentre of an orbit near the x-y plane.
void add_orbiter(Composition& system, Random& random, size_t host, double mass, double distance, Kind kind,
                 double eccentricity) {
  Snapshot& bodies = system.bodies;
  const double angle = random.uniform(0, 2 * std::numbers::pi);
  const double speed =
      std::sqrt((bodies.mass[host] + mass) / distance * (1 + eccentricity * random.uniform(-1, 1)));
  const Vec3d along{-std::sin(angle), std::cos(angle), random.uniform(-0.05, 0.05)};
  bodies.add(mass, bodies.position[host] + Vec3d{std::cos(angle), std::sin(angle), 0} * distance,
             bodies.velocity[host] + along * speed, kind);
  system.host.push_back(host);
}

// Plummer's density, with a Maxwellian of the local dispersion.
void add_sphere(Composition& system, Random& random, size_t count, double mass, double radius, Kind kind) {
  for (size_t k = 0; k < count; ++k) {
    const double r = 1 / std::sqrt(std::pow(random.uniform(0.002, 0.95), -2.0 / 3) - 1);
    const Vec3d place = random.direction() * (r * radius);
    const double speed = std::sqrt(mass / radius / 2 / std::sqrt(1 + r * r)) * random.uniform(0.5, 1.4);
    system.host.push_back(system.bodies.size());
    system.bodies.add(mass / static_cast<double>(count), place, random.direction() * speed, kind);
  }
}

void add_centre(Composition& system, Kind kind) {
  system.host.push_back(system.bodies.size());
  system.bodies.add(1, {}, {}, kind);
}

struct Rates {
  std::vector<Vec3d> velocity;
  std::vector<Vec3d> acceleration;
  double fastest2 = 0;
};

Rates rates_of(const Snapshot& bodies, const std::vector<double>& softening, const Rates* along, double h) {
  std::vector<Vec3d> x = bodies.position;
  Rates rates{bodies.velocity, std::vector<Vec3d>(bodies.size())};
  for (size_t i = 0; along != nullptr && i < x.size(); ++i) {
    x[i] += along->velocity[i] * h;
    rates.velocity[i] += along->acceleration[i] * h;
  }
  for (size_t j = 0; j < x.size(); ++j) {
    for (size_t i = 0; i < x.size() && bodies.mass[j] > 0; ++i) {
      if (i <= j && bodies.mass[i] > 0) continue;
      const Vec3d apart = x[j] - x[i];
      const double inverse2 = 1 / (norm2(apart) + square(std::max(softening[i], softening[j])));
      const double inverse3 = inverse2 * std::sqrt(inverse2);
      rates.acceleration[i] += apart * (bodies.mass[j] * inverse3);
      rates.acceleration[j] -= apart * (bodies.mass[i] * inverse3);
      if (along != nullptr) continue;
      rates.fastest2 = std::max({rates.fastest2, 40 * (bodies.mass[i] + bodies.mass[j]) * inverse3,
                                 norm2(rates.velocity[j] - rates.velocity[i]) * inverse2});
    }
  }
  return rates;
}

}  // namespace

void Composition::add(PartType type, Random& random, Vec3d place, Vec3d velocity, size_t crowd) {
  const size_t begin = bodies.size();
  if (type == PartType::Cluster) {
    add_sphere(*this, random, crowd, log_uniform(random, 0.03, 0.1), 1, Kind::Star);
  } else if (type == PartType::Halo) {
    add_sphere(*this, random, crowd, log_uniform(random, 1e3, 1e4), 300, Kind::Dark);
  } else if (type == PartType::BlackHoles) {
    add_centre(*this, Kind::BlackHole);
    add_orbiter(*this, random, begin, random.uniform(0.2, 1), random.uniform(1, 2), Kind::BlackHole, 0.6);
  } else {
    add_centre(*this, Kind::Star);
    for (const double distance : {1.0, 2.1, 6.0})
      add_orbiter(*this, random, begin, log_uniform(random, 1e-7, 1e-4), distance, Kind::Planet, 0.1);
  }
  if (type == PartType::Moons) {
    bodies.mass[begin + 3] = 1e-3;
    add_orbiter(*this, random, begin + 3, 1e-8, random.uniform(0.05, 0.1), Kind::Planet, 0.1);
  }
  for (size_t k = 0; k < crowd && (type == PartType::Disc || type == PartType::Tracers); ++k) {
    add_orbiter(*this, random, begin, type == PartType::Disc ? 1e-10 : 0, random.uniform(2.8, 4.5),
                Kind::Star, 0.1);
  }
  for (size_t i = begin; i < bodies.size(); ++i) {
    bodies.position[i] += place;
    bodies.velocity[i] += velocity;
  }
  parts.push_back({type, begin, bodies.size()});
}

Composition random_composition(uint64_t seed) {
  Random random(seed);
  Composition system;
  for (uint64_t left = 2 + random.bits() % 2; left > 0; --left) {
    const PartType type = kPartTypes.at(random.bits() % kPartTypes.size());
    const double distance =
        type == PartType::Halo && system.parts.empty() ? 0 : log_uniform(random, 200, 3e4);
    const Vec3d place = random.direction() * distance;
    system.add(type, random, place, random.direction() * random.uniform(0, 3));
  }
  return system;
}

Snapshot brute_force(Snapshot bodies, const std::vector<double>& softening, double time) {
  for (double left = time; left > 0;) {
    const Rates a = rates_of(bodies, softening, nullptr, 0);
    const double h = std::min(left, 0.2 / std::sqrt(a.fastest2));
    const Rates b = rates_of(bodies, softening, &a, h / 2);
    const Rates c = rates_of(bodies, softening, &b, h / 2);
    const Rates d = rates_of(bodies, softening, &c, h);
    for (size_t i = 0; i < bodies.size(); ++i) {
      bodies.position[i] += (a.velocity[i] + 2 * (b.velocity[i] + c.velocity[i]) + d.velocity[i]) * (h / 6);
      bodies.velocity[i] +=
          (a.acceleration[i] + 2 * (b.acceleration[i] + c.acceleration[i]) + d.acceleration[i]) * (h / 6);
    }
    left -= h;
  }
  return bodies;
}

double miss_of(const Composition& system, const Snapshot& found, const Snapshot& right, size_t parts) {
  double worst = 0;
  for (const Composition::Part& part : std::span(system.parts).first(std::min(parts, system.parts.size()))) {
    const bool is_crowd = part.type == PartType::Cluster || part.type == PartType::Halo;
    std::vector<double> misses;
    for (size_t i = part.begin; i < part.end; ++i) {
      const size_t host = system.host[i];
      const Vec3d off = found.position[i] - right.position[i];
      if (is_crowd) misses.push_back(norm(off) / (part.type == PartType::Halo ? 300 : 1));
      if (host == i) continue;
      const double size = std::max(norm(right.position[i] - right.position[host]),
                                   norm(system.bodies.position[i] - system.bodies.position[host]));
      worst = std::max(worst, norm(off - (found.position[host] - right.position[host])) / size);
    }
    worst = std::max(worst, quantile(misses, 0.5));
  }
  return worst;
}

std::vector<double> softenings_in(Simulation& simulation) {
  if (simulation.plan().has_own_softenings) return simulation.snapshot().softening;
  return std::vector(simulation.size(), simulation.plan().softening);
}

}  // namespace orrery::test
