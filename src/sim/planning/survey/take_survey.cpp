#include <map>
#include <numeric>
#include <set>

#include "core/parallel.hpp"
#include "core/quantile.hpp"
#include "sim/diagnostics/mass_radii.hpp"
#include "sim/forces/force_error.hpp"
#include "sim/planning/survey/clumps.hpp"
#include "sim/planning/survey/survey.hpp"

namespace orrery::survey {
namespace {

using Point = BodyTree::Point;
using Indices = std::vector<uint32_t>;

constexpr size_t kSample = 256;
constexpr size_t kProbes = 48;
constexpr size_t kFew = 10;
// Fewer cannot be samples of anything.
constexpr size_t kFewestSamples = Clumps::kNeighbours + 5;
constexpr size_t kMostInUnitlessCluster = 4096;
constexpr double kHeaviestMeanStar = 100 * kSolarMass;
constexpr double kSatelliteMassRatio = 10;

bool is_smooth(Kind kind) { return kind < Kind::Star; }

template <class T>
std::vector<T> thinned(const std::vector<T>& all, size_t most) {
  if (all.size() <= most) return all;
  std::vector<T> some;
  for (const size_t k : sample_indices(all.size(), most)) some.push_back(all[k]);
  return some;
}

// What is known of a population only while the survey is taken.
struct Evidence {
  double island_count = 0;
  double neighbour_speed = 0;
  std::set<uint32_t> hosts;  // of satellites, and in binaries
};

class Surveyor {
 public:
  Surveyor(const Snapshot& bodies, const ForceTerms& terms, bool sets_softening)
      : bodies_(bodies),
        terms_(terms),
        sets_softening_(sets_softening),
        gravitational_constant_(bodies.units.gravitational_constant()),
        classes_(find_classes(bodies)) {}

  Survey finish() {
    const std::vector<Indices> chosen = choose_bodies();
    const BodyTree tree = build_tree(chosen);
    divide_into_populations(chosen);
    const OrbitFinder finder{tree, terms_, gravitational_constant_, bodies_.time};
    find_satellites(finder);
    find_binaries(finder);
    for (size_t p = 0; p < survey_.populations.size(); ++p) read(survey_.populations[p], evidence_[p]);
    find_distant_groups();
    std::erase_if(point_masses_, [&](uint32_t i) {
      const Population& population = survey_.populations[survey_.population_of[i]];
      return !population.is_samples && !population.is_by_count;
    });
    survey_.point_masses.assign(point_masses_.begin(), point_masses_.end());
    keep_bound_parts();
    if (survey_.populations.size() == 1) survey_.population_of = Indices();
    return std::move(survey_);
  }

 private:
  // Samples whose softening is settled need only a glance.
  bool is_settled(const BodyClass& own) const {
    return own.mass == 0 || (is_smooth(own.kind) && (!sets_softening_ || own.least_softening > 0));
  }

  // Some bodies of each class, in order.
  std::vector<Indices> choose_bodies() const {
    std::vector<std::vector<size_t>> ranks;
    ranks.reserve(classes_.list.size());
    for (const BodyClass& own : classes_.list)
      ranks.push_back(sample_indices(own.count, is_settled(own) ? 2048 : kMostInStarCluster));
    std::vector<Indices> chosen(ranks.size());
    std::vector<size_t> seen(ranks.size());
    for (uint32_t i = 0; i < bodies_.size(); ++i) {
      const uint32_t c = classes_.of_body[i];
      if (chosen[c].size() < ranks[c].size() && ranks[c][chosen[c].size()] == seen[c]) chosen[c].push_back(i);
      ++seen[c];
    }
    return chosen;
  }

  Point point_of(uint32_t i, double gain = 1) const {
    return {bodies_.position[i], bodies_.velocity[i], bodies_.mass[i], gain * bodies_.mass[i], i};
  }

  Member member_of(uint32_t i) const {
    return {{bodies_.mass[i], bodies_.position[i], bodies_.velocity[i]},
            i,
            survey_.population_of[i],
            bodies_.stated_softening(i),
            bodies_.radius.empty() ? 0 : bodies_.radius[i]};
  }

  const Population& population_of(uint32_t i) const { return survey_.populations[survey_.population_of[i]]; }

  BodyTree build_tree(const std::vector<Indices>& chosen) const {
    std::vector<Point> points;
    for (size_t c = 0; c < chosen.size(); ++c) {
      if (classes_.list[c].mass == 0) continue;
      const double gain = static_cast<double>(classes_.list[c].count) / static_cast<double>(chosen[c].size());
      for (const uint32_t i : chosen[c]) points.push_back(point_of(i, gain));
    }
    return BodyTree(std::move(points));
  }

  // Adds a population for each clump of the class. Returns the clumps if there are several.
  std::optional<Clumps> add_populations(const BodyClass& own, const Indices& chosen,
                                        std::vector<Indices>& samples) {
    if (own.mass == 0 || own.count < kFewestSamples) {
      survey_.populations.push_back({own});
      evidence_.push_back({static_cast<double>(own.count)});
      samples.push_back(thinned(chosen, kSample));
      return {};
    }
    const Indices some = thinned(chosen, sets_softening_ && own.least_softening < 0 ? 16384 : 2048);
    std::vector<Point> points;
    for (const uint32_t i : some) {
      points.push_back(point_of(i));
      points.back().index = static_cast<uint32_t>(points.size() - 1);
    }
    Clumps clumps(points);
    const double gain = static_cast<double>(own.count) / static_cast<double>(some.size());
    for (const Clumps::Clump& clump : clumps.list()) {
      survey_.populations.push_back({own});
      survey_.populations.back().spacing = clump.spacing / std::cbrt(gain);
      evidence_.push_back({gain * static_cast<double>(clump.island_size), clump.neighbour_speed});
      for (uint32_t& k : samples.emplace_back(thinned(clump.members, kSample))) k = some[k];
    }
    if (gain == 1) {
      for (const uint32_t k : clumps.loners()) point_masses_.insert(some[k]);
    }
    return clumps.list().size() > 1 ? std::optional(std::move(clumps)) : std::nullopt;
  }

  void divide_into_populations(const std::vector<Indices>& chosen) {
    std::vector<Indices> samples;
    Indices first;
    std::vector<std::optional<Clumps>> clumps;
    for (size_t c = 0; c < chosen.size(); ++c) {
      first.push_back(static_cast<uint32_t>(samples.size()));
      clumps.push_back(add_populations(classes_.list[c], chosen[c], samples));
    }
    Indices& numbers = survey_.population_of = std::move(classes_.of_body);
    if (samples.size() > chosen.size()) {
      parallel_chunks(numbers.size(), 4096, [&](size_t begin, size_t end) {
        for (size_t i = begin; i < end; ++i) {
          const std::optional<Clumps>& own = clumps[numbers[i]];
          numbers[i] = first[numbers[i]] + (own ? own->clump_at(bodies_.position[i]) : 0);
        }
      });
      for (Population& population : survey_.populations) population.mass = 0, population.count = 0;
      for (size_t i = 0; i < numbers.size(); ++i) {
        ++survey_.populations[numbers[i]].count;
        survey_.populations[numbers[i]].mass += bodies_.mass[i];
      }
    }
    for (size_t p = 0; p < samples.size(); ++p) describe(survey_.populations[p], samples[p]);
  }

  void describe(Population& population, const Indices& sample) const {
    std::vector<MassPoint> points;
    double mass = 0;
    for (const uint32_t i : sample) {
      const double weight = population.mass > 0 ? bodies_.mass[i] : 1;
      population.sample.push_back(member_of(i));
      points.push_back({bodies_.position[i], weight});
      population.velocity += weight * bodies_.velocity[i];
      mass += weight;
    }
    population.velocity = population.velocity / mass;
    population.sample_gain = population.mass / mass;
    population.center = points.size() > kFew ? inner_center(points) : points[0].position;
    population.radius = mass_radii(points, population.center, std::array{0.5})[0];
  }

  bool is_satellite(const Orbit& orbit) const {
    return orbit.is_tight() && bodies_.mass[orbit.host] >= kSatelliteMassRatio * bodies_.mass[orbit.body];
  }

  void find_satellites(const OrbitFinder& finder) {
    std::vector<std::pair<double, double>> times;  // and how many bodies each stands for
    for (Population& population : survey_.populations) {
      const std::vector<Member> probes = thinned(population.sample, kProbes);
      std::vector<Orbit> orbits;
      for (const Member& probe : probes) {
        if (const auto orbit = finder.orbit_of(point_of(probe.index))) orbits.push_back(*orbit);
      }
      const auto satellites =
          std::ranges::count_if(orbits, [&](const Orbit& one) { return is_satellite(one); });
      population.is_satellites = 2 * satellites > std::ssize(probes);
      if (population.is_satellites && population.mass > 0) add_innermost(finder, orbits);
      for (const Orbit& orbit : orbits) {
        const bool counts = is_satellite(orbit) && (population.is_satellites || population.mass == 0);
        // A few bodies that rule each other's motion need not be bound, or even a pair.
        const bool is_among_few = (population.count <= kFew || population.mass == 0) &&
                                  population_of(orbit.host).count <= kFew &&
                                  orbit.perturbation < (population.mass == 0 ? 0.25 : 4);
        const bool is_listed = !survey_.orbits.empty() && survey_.orbits.back().body == orbit.host &&
                               survey_.orbits.back().host == orbit.body;
        if (counts || (is_among_few && !is_listed)) list(finder, orbit, counts);
        if (!counts) continue;
        times.emplace_back(orbit.time,
                           static_cast<double>(population.count) / static_cast<double>(probes.size()));
        if (population.mass > 0) add_host(orbit.host);
      }
    }
    std::ranges::sort(times);
    double left = 0;
    for (const auto& [time, count] : times) left += count / 2;
    for (const auto& [time, count] : times) {
      if (left >= 0) survey_.typical_orbit_time = time;
      left -= count;
    }
  }

  // A sample is unlikely to hold the tightest orbit.
  void add_innermost(const OrbitFinder& finder, std::vector<Orbit>& orbits) const {
    const Orbit known = *std::ranges::find_if(orbits, [&](const Orbit& one) { return is_satellite(one); });
    std::vector<BodyTree::Found> nearest;
    finder.tree.find_nearest(bodies_.position[known.host], known.host, kFew, nearest);
    for (const BodyTree::Found& found : nearest) {
      const uint32_t i = found.point->index;
      if (&population_of(i) != &population_of(known.body) || std::ranges::count(orbits, i, &Orbit::body) > 0)
        continue;
      if (const auto orbit = finder.orbit_of(*found.point)) orbits.push_back(*orbit);
    }
  }

  void find_binaries(const OrbitFinder& finder) {
    std::vector<const Point*> candidates;
    for (const Point& point : finder.tree.points()) {
      const Population& population = population_of(point.index);
      if (!is_settled(population) && !population.is_satellites && population.count > kFew)
        candidates.push_back(&point);
    }
    for (const Orbit& orbit : finder.find_binaries(candidates)) {
      // Samples cannot help being near a black hole.
      if (is_satellite(orbit) && population_of(orbit.host).count <= kFew &&
          population_of(orbit.body).count > kMostPointMasses)
        continue;
      list(finder, orbit, false);
      survey_.orbits.back().is_among_many = true;
      add_host(orbit.host);
      point_masses_.insert(orbit.body);
    }
  }

  void add_host(uint32_t i) {
    evidence_[survey_.population_of[i]].hosts.insert(i);
    point_masses_.insert(i);
  }

  void list(const OrbitFinder& finder, const Orbit& orbit, bool is_satellite) {
    const Member body = member_of(orbit.body);
    Member center = member_of(orbit.host);
    const Member host = center;
    static_cast<BodyState&>(center) = orbit.center;
    std::vector<Member> bodies{center, body};
    for (const BodyTree::Found& found : finder.strongest_tides(point_of(orbit.body), 0)) {
      const Member other = member_of(found.point->index);
      if (other.index == host.index || found.point->weight > other.mass) continue;
      // One that circles much faster would cost many steps, and acts as part of what it circles.
      const auto is_fast_round = [&](const Member& middle) {
        const double distance = norm(other.position - middle.position);
        const double gm = gravitational_constant_ * (other.mass + middle.mass);
        return norm2(other.velocity - middle.velocity) * distance < 2 * gm &&
               distance * square(distance) < gm * square(orbit.time / 16);
      };
      if (std::ranges::any_of(bodies, is_fast_round)) continue;
      if (norm2(other.position - host.position) <= norm2(body.position - host.position)) {
        Member& rest = bodies[0];
        if (rest.mass - other.mass < host.mass / 2) continue;
        rest.mass -= other.mass;
        rest.position += (other.mass / rest.mass) * (rest.position - other.position);
        rest.velocity += (other.mass / rest.mass) * (rest.velocity - other.velocity);
      }
      bodies.push_back(other);
    }
    survey_.orbits.push_back({orbit, std::move(bodies), is_satellite});
  }

  // Whether its own pull is more than a tenth of the differences in the pull of everything else across it.
  bool holds_itself_together(const Population& population) const {
    std::vector<Vec3d> fields;
    Vec3d mean{};
    for (const Member& probe : thinned(population.sample, 16)) {
      const auto length = [&](const Member& /*source*/) { return population.radius / 4; };
      mean += fields.emplace_back(gravitational_constant_ *
                                      survey_.field_at(probe.position, &population, length) +
                                  terms_.acceleration_at(probe.position, bodies_.time));
    }
    std::vector<double> differences;
    differences.reserve(fields.size());
    for (const Vec3d field : fields)
      differences.push_back(norm(field - mean / static_cast<double>(fields.size())));
    return gravitational_constant_ * population.mass / 2 >=
           0.1 * quantile(differences, 0.5) * square(population.radius);
  }

  void read(Population& population, const Evidence& evidence) const {
    constexpr size_t kFewestBinaries = 5;
    const auto take = [&](bool is_samples, std::string_view reason, bool is_by_count = false) {
      population.is_samples = is_samples;
      population.is_by_count = is_by_count;
      population.reason = reason;
    };
    if (population.is_satellites) return take(false, "they orbit much heavier bodies");
    if (population.mass == 0 || population.count < kFewestSamples) return take(false, "they are few");
    population.is_self_gravitating = holds_itself_together(population);
    if (evidence.hosts.size() >= kFewestBinaries)
      return take(false, "there are binaries or planets among them");
    if (is_smooth(population.kind) && count_where(is_smooth) > kMostPointMasses)
      return take(true, "gas, dark matter, discs and bulges are smooth");

    const double count = evidence.island_count;
    if (count <= kMostPointMasses) return take(false, "they are few");
    if (population.kind != Kind::Star && count <= kMostInUnitlessCluster)
      return take(false, "black holes, planets and asteroids are compact");
    const bool has_a_crowd_beside = std::ranges::any_of(survey_.populations, [&](const Population& other) {
      return other.mass > population.mass && other.count > kMostPointMasses;
    });
    if (!population.is_self_gravitating && (count <= kMostInUnitlessCluster || !has_a_crowd_beside))
      return take(false, "each follows its own orbit, and hardly feels the others");
    const double speed = std::sqrt(gravitational_constant_ * population.mass / (2 * population.radius));
    if (evidence.neighbour_speed < 0.1 * speed)
      return take(true, "neighbours move together, and would meet head on as point masses");
    if (bodies_.units.is_physical()) {
      if (population.mass * bodies_.units.mass_in_kg >
          kHeaviestMeanStar * static_cast<double>(population.count))
        return take(true, "each is far heavier than a star");
      if (count <= kMostInStarCluster) return take(false, "they have the masses of stars");
    }
    if (count <= kMostInUnitlessCluster)
      return take(false, "taken for a star cluster, by their number", true);
    take(true, "taken for a galaxy, by their number", true);
  }

  // A sample may miss a few bodies that hold each other, far from the rest of their population.
  void find_distant_groups() {
    std::vector<double> outskirts2;
    for (const Population& population : survey_.populations) {
      std::vector<double> distances2;
      distances2.reserve(population.sample.size());
      for (const Member& member : population.sample)
        distances2.push_back(norm2(member.position - population.center));
      const bool matters =
          sets_softening_ && !population.is_stated() && (population.is_samples || population.is_by_count);
      outskirts2.push_back(matters ? 100 * quantile(std::move(distances2), 0.9) : INFINITY);
    }
    const auto distance2 = [&](uint32_t i) { return norm2(bodies_.position[i] - population_of(i).center); };
    if (std::ranges::all_of(outskirts2, [](double limit) { return std::isinf(limit); })) return;
    std::vector<Point> points;
    for (uint32_t i = 0; i < bodies_.size(); ++i) {
      if (distance2(i) > outskirts2[survey_.population_of[i]]) points.push_back(point_of(i));
    }
    const BodyTree tree(std::move(points));
    std::vector<BodyTree::Found> nearest;
    for (const Point& point : tree.points()) {
      tree.find_nearest(point.position, point.index, 1, nearest);
      if (nearest.empty() || !(nearest[0].cost > 0 && 1e5 * nearest[0].cost < distance2(point.index)))
        continue;
      const Point& other = *nearest[0].point;
      const double depth = gravitational_constant_ * (point.mass + other.mass) / std::sqrt(nearest[0].cost);
      // A cold flow's neighbours move together too, but their gaps are not so much smaller than its size.
      if (norm2(point.velocity - other.velocity) < 100 * depth) point_masses_.insert(point.index);
    }
  }

  size_t count_where(bool (*has_kind)(Kind)) const {
    size_t count = 0;
    for (const Population& one : survey_.populations)
      count += has_kind(one.kind) && one.mass > 0 && !one.is_satellites ? one.count : 0;
    return count;
  }

  // The verdict may have to run such a part alone. The densest are the likeliest to need that.
  void keep_bound_parts() {
    std::vector<Population*> parts;
    for (Population& population : survey_.populations) {
      if (population.is_self_gravitating && population.radius > 0) parts.push_back(&population);
    }
    if (survey_.populations.size() == 1 && terms_.count() == 0) return;
    std::ranges::stable_sort(parts, {}, &Population::sparseness);
    if (parts.size() > kMostParts) parts.resize(kMostParts);
    size_t room = kMostInStarCluster;
    for (Population* part : parts) {
      if (part->count > room) continue;
      room -= part->count;
      part->whole.reserve(part->count);
      for (const Population& other : survey_.populations) {
        if (other.count > kFew || other.is_satellites) continue;
        for (const Member& guest : other.sample) {
          if (guest.mass > 0 && norm(guest.position - part->center) < part->radius)
            part->whole.push_back(guest);
        }
      }
    }
    if (room == kMostInStarCluster) return;
    for (uint32_t i = 0; i < bodies_.size(); ++i) {
      std::vector<Member>& whole = survey_.populations[survey_.population_of[i]].whole;
      if (whole.capacity() > 0) whole.push_back(member_of(i));
    }
  }

  const Snapshot& bodies_;
  const ForceTerms& terms_;
  bool sets_softening_;
  double gravitational_constant_;
  Classes classes_;
  Survey survey_;
  std::vector<Evidence> evidence_;  // for each population
  std::set<uint32_t> point_masses_;
};

}  // namespace

Survey take_survey(const Snapshot& bodies, const ForceTerms& terms, bool sets_softening) {
  return Surveyor(bodies, terms, sets_softening).finish();
}

}  // namespace orrery::survey
