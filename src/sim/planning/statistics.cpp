#include "sim/planning/statistics.hpp"

#include <algorithm>
#include <array>
#include <numbers>

#include "core/arithmetic.hpp"
#include "core/quantile.hpp"
#include "sim/diagnostics/mass_radii.hpp"
#include "sim/forces/force_error.hpp"
#include "sim/forces/pair_law.hpp"
#include "sim/integrators/integrator_info.hpp"

namespace orrery {
namespace {

constexpr size_t kSample = 4096;
constexpr size_t kProbes = 256;
constexpr size_t kNeighbours = 8;
constexpr double kHeavyShare = 0.01;
constexpr double kDominantShare = 0.9;

bool is_usable(double scale) { return scale > 0 && std::isfinite(scale); }

std::vector<uint32_t> sample_of(const std::vector<uint32_t>& indices, size_t wanted) {
  std::vector<uint32_t> sample;
  for (const size_t k : sample_indices(indices.size(), wanted)) sample.push_back(indices[k]);
  return sample;
}

class Sampler {
 public:
  explicit Sampler(const Snapshot& snapshot) : bodies_(snapshot) {
    statistics_.count = snapshot.size();
    statistics_.time = snapshot.time;
    statistics_.units = snapshot.units;
    statistics_.gravitational_constant = snapshot.units.gravitational_constant();
  }

  Statistics measure(const Measurement& how) {
    statistics_.measurement = how;
    statistics_.survey = std::make_shared<survey::Survey>(
        survey::take_survey(bodies_, ForceTerms(how.potential, 0, bodies_.units), how.sets_softening));
    add_up();
    sort_by_weight();
    draw_sample();
    measure_size();
    probe_the_field();
    time_light_bodies();
    if (how.seeks_close_pairs || statistics_.massive_count <= kMostInStarCluster)
      find_close_pairs(bodies_, heavy_, light_, statistics_);
    return statistics_;
  }

 private:
  void add_up() {
    double mass = 0;
    Vec3d moment{};
    Vec3d momentum{};
    for (size_t i = 0; i < bodies_.size(); ++i) {
      const double m = bodies_.mass[i];
      if (m == 0) continue;
      ++statistics_.massive_count;
      mass += m;
      moment += m * bodies_.position[i];
      momentum += m * bodies_.velocity[i];
      statistics_.has_radii |= !bodies_.radius.empty() && bodies_.radius[i] > 0;
    }
    statistics_.total_mass = mass;
    if (mass == 0) return;
    statistics_.center_of_mass = moment / mass;
    drift_ = momentum / mass;
  }

  void sort_by_weight() {
    const bool few = statistics_.massive_count <= kMostPointMasses;
    double graininess = 0;
    double heavy_share = 0;
    for (uint32_t i = 0; i < bodies_.size(); ++i) {
      if (bodies_.mass[i] == 0) continue;
      const double share = bodies_.mass[i] / statistics_.total_mass;
      const bool heavy = few || share >= kHeavyShare;
      (heavy ? heavy_ : light_).push_back(i);
      graininess += share * share;
      heavy_share += heavy ? share : 0;
      if (!heavy) light_mass_ += bodies_.mass[i];
    }
    statistics_.effective_count = graininess > 0 ? 1 / graininess : 0;
    statistics_.has_dominant_masses = few || heavy_share >= kDominantShare;
  }

  // The heavy bodies, and some light ones that carry the mass of them all.
  void draw_sample() {
    sample_ = sample_of(light_, kSample);
    double sampled_mass = 0;
    for (const uint32_t i : sample_) sampled_mass += bodies_.mass[i];
    for (const uint32_t i : sample_)
      points_.push_back({bodies_.position[i], bodies_.mass[i] * (light_mass_ / sampled_mass)});
    for (const uint32_t i : heavy_) points_.push_back({bodies_.position[i], bodies_.mass[i]});
    sample_.insert(sample_.end(), heavy_.begin(), heavy_.end());
  }

  void measure_size() {
    std::vector<double> offsets;
    const std::vector<size_t> chosen = sample_indices(bodies_.size(), kSample);
    const auto add_to_sample = [&](size_t i) {
      statistics_.sample.push_back({bodies_.mass[i], bodies_.position[i], bodies_.velocity[i]});
    };
    for (const size_t i : chosen) {
      offsets.push_back(norm(bodies_.position[i] - statistics_.center_of_mass));
      add_to_sample(i);
    }
    if (chosen.size() < bodies_.size())
      add_to_sample(std::ranges::max_element(bodies_.mass) - bodies_.mass.begin());
    statistics_.typical_offset = quantile(offsets, 0.5);

    double radius = statistics_.has_dominant_masses
                        ? statistics_.typical_offset
                        : mass_radii(points_, statistics_.center_of_mass, std::array{0.5})[0];
    const double rounding = 1e-14 * norm(statistics_.center_of_mass);
    if (!is_usable(radius - rounding)) radius = std::ranges::max(offsets);
    if (!is_usable(radius - rounding)) radius = rounding > 0 ? norm(statistics_.center_of_mass) : 1;
    statistics_.half_mass_radius = radius;
    double time =
        2 * radius * std::sqrt(2 * radius / (statistics_.gravitational_constant * statistics_.total_mass));
    if (!is_usable(time)) {
      std::vector<double> speeds;
      speeds.reserve(statistics_.sample.size());
      for (const BodyState& body : statistics_.sample) speeds.push_back(norm(body.velocity));
      time = 2 * radius / quantile(speeds, 0.5);
    }
    statistics_.crossing_time = is_usable(time) ? time : 1;
  }

  struct Probe {
    double spacing = 0;
    double acceleration = 0;
    double depth = 0;
  };

  // The field is smoothed over the distance to the sample's own neighbours, which hides its noise.
  Probe probe(size_t self) const {
    const Vec3d place = points_[self].position;
    std::vector<double> distances2;
    distances2.reserve(points_.size());
    for (const MassPoint& point : points_) distances2.push_back(norm2(point.position - place));
    const size_t neighbours = std::min(kNeighbours, points_.size() - 1);
    std::ranges::partial_sort(distances2, distances2.begin() + static_cast<ptrdiff_t>(neighbours + 1));
    const double reach2 = distances2[neighbours];
    if (!is_usable(reach2)) return {};
    Vec3d acceleration{};
    double potential = 0;
    for (size_t k = 0; k < points_.size(); ++k) {
      if (k == self) continue;
      const Pair<double> pair(place, points_[k].position, reach2 / 4);
      potential += pair.potential(points_[k].mass);
      acceleration += pair.acceleration(points_[k].mass);
    }
    const double bodies_within = static_cast<double>(neighbours * statistics_.massive_count) / points_.size();
    return {std::sqrt(reach2) * std::cbrt(4 * std::numbers::pi / 3 / bodies_within),
            statistics_.gravitational_constant * norm(acceleration),
            -statistics_.gravitational_constant * potential};
  }

  void probe_the_field() {
    std::vector<double> spacings;
    std::vector<double> accelerations;
    std::vector<double> depths;
    double mass = 0;
    double speed2 = 0;
    double depth = 0;
    for (const size_t k : sample_indices(points_.size(), kProbes)) {
      const Probe found = probe(k);
      if (found.spacing > 0) spacings.push_back(found.spacing);
      accelerations.push_back(found.acceleration);
      depths.push_back(found.depth);
      mass += points_[k].mass;
      speed2 += points_[k].mass * norm2(bodies_.velocity[sample_[k]] - drift_);
      depth += points_[k].mass * found.depth;
    }
    statistics_.spacing = spacings.empty() ? statistics_.half_mass_radius : quantile(spacings, 0.25);
    statistics_.high_acceleration = quantile(accelerations, 0.95);
    if (mass > 0)
      statistics_.speed = std::sqrt(std::max({speed2 / mass, depth / mass / 2, quantile(depths, 0.95) / 3}));
    if (depth > 0) statistics_.virial_ratio = 2 * speed2 / depth;
  }

  void time_light_bodies() {
    std::vector<double> rates2;
    for (const size_t i : sample_indices(bodies_.size(), kProbes)) {
      double rate2 = 0;
      for (const size_t j : heavy_) {
        if (i == j) continue;
        rate2 = std::max(rate2, pair_rate2(norm2(bodies_.position[j] - bodies_.position[i]),
                                           norm2(bodies_.velocity[j] - bodies_.velocity[i]),
                                           statistics_.gravitational_constant * bodies_.mass[j]));
      }
      if (is_usable(rate2)) rates2.push_back(rate2);
    }
    if (!rates2.empty()) statistics_.light_body_time = 1 / std::sqrt(quantile(rates2, 0.5));
    // Bodies that are just leaving a planet will soon be on longer orbits.
    statistics_.light_body_time =
        std::max(statistics_.light_body_time, statistics_.survey->typical_orbit_time / std::numbers::sqrt2);
  }

  const Snapshot& bodies_;
  Statistics statistics_;
  Vec3d drift_{};
  std::vector<uint32_t> heavy_;
  std::vector<uint32_t> light_;
  double light_mass_ = 0;
  std::vector<uint32_t> sample_;
  std::vector<MassPoint> points_;  // of the sample
};

}  // namespace

Measurement Measurement::suited_to(const SimulationSettings& settings) {
  const IntegratorInfo* named = named_integrator(settings);
  return {settings.softening == 0 || (named != nullptr && named->is_for_point_masses), !settings.softening,
          settings.potential};
}

Statistics measure_statistics(const Snapshot& snapshot, const SimulationSettings& settings) {
  return Sampler(snapshot).measure(Measurement::suited_to(settings));
}

}  // namespace orrery
