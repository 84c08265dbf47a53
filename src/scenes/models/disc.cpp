#include "scenes/models/disc.hpp"

#include <algorithm>
#include <array>

#include "core/parallel.hpp"

namespace orrery {
namespace {

using std::numbers::pi;

constexpr size_t kRadii = 64;
constexpr size_t kHeights = 24;
constexpr double kTop = 5;  // of the table, in scale heights
constexpr size_t kRings = 256;
constexpr size_t kRingPoints = 96;
constexpr size_t kLayers = 160;

using Column = std::array<double, kHeights>;

double middle(size_t k, size_t count) { return (static_cast<double>(k) + 0.5) / static_cast<double>(count); }

// Closer together near the centre, where the rotation changes fastest.
double table_radius(size_t k) { return DiscShape::kEdge * square(middle(k, kRadii)); }
double table_height(size_t k, const DiscShape& shape) { return shape.height * kTop * middle(k, kHeights); }

double mass_share_within(double radius) { return 1 - (1 + radius) * std::exp(-radius); }

double surface_density(const DiscShape& shape, double radius) {
  return shape.mass / mass_share_within(DiscShape::kEdge) * std::exp(-radius) / (2 * pi);
}

double sech_squared(double x) { return 1 / square(std::cosh(x)); }

// The inward and downward accelerations at one radius of the table.
struct Pulls {
  Column inward{};
  Column downward{};
};

// The disc is cut into rings centred on the field point, so that nothing is singular. The potential is then a
// sum over rings of (mass of the ring) × (mean of 1 / distance over the disc's layers), and each acceleration
// is the same sum with the derivative moved onto the density.
class SelfGravity {
 public:
  SelfGravity(const DiscShape& shape, double softening)
      : shape_(shape), nearness_(kRings), nearness_slope_(kRings) {
    constexpr double kLayerSpan = 16;
    for (size_t layer = 0; layer < kLayers; ++layer) {
      const double x = kLayerSpan * (middle(layer, kLayers) - 0.5);
      const double weight = sech_squared(x) / 2 * kLayerSpan / kLayers;
      const double slope = -2 * std::tanh(x) / shape.height;
      for (size_t ring = 0; ring < kRings; ++ring) {
        for (size_t k = 0; k < kHeights; ++k) {
          const double apart = table_height(k, shape) - x * shape.height;
          const double term =
              weight / std::sqrt(square(ring_radius(ring)) + square(apart) + square(softening));
          nearness_[ring][k] += term;
          nearness_slope_[ring][k] += slope * term;
        }
      }
    }
    for (size_t k = 0; k < kRingPoints; ++k) cosines_[k] = std::cos(pi * middle(k, kRingPoints));
  }

  Pulls at(double radius) const {
    Pulls pulls;
    for (size_t ring = 0; ring < kRings; ++ring) {
      const double reach = ring_radius(ring);
      const double area = 2 * pi * reach * (2 * kWidestRing * middle(ring, kRings) / kRings) / kRingPoints;
      double mass = 0;
      double mass_slope = 0;
      for (const double cosine : cosines_) {
        const double from_centre = std::sqrt(square(radius) + square(reach) + 2 * radius * reach * cosine);
        const double piece = area * std::exp(-from_centre);
        mass += piece;
        mass_slope -= piece * (radius + reach * cosine) / from_centre;
      }
      const double central = surface_density(shape_, 0);
      for (size_t k = 0; k < kHeights; ++k) {
        pulls.inward[k] -= central * mass_slope * nearness_[ring][k];
        pulls.downward[k] -= central * mass * nearness_slope_[ring][k];
      }
    }
    return pulls;
  }

 private:
  static constexpr double kWidestRing = 2.5 * DiscShape::kEdge;

  static double ring_radius(size_t ring) { return kWidestRing * square(middle(ring, kRings)); }

  const DiscShape& shape_;
  std::vector<Column> nearness_;
  std::vector<Column> nearness_slope_;
  std::array<double, kRingPoints> cosines_{};
};

std::vector<Pulls> total_pulls(const DiscShape& shape, const RadialProfile& pull, double softening) {
  const SelfGravity gravity(shape, softening);
  std::vector<Pulls> pulls(kRadii);
  parallel_tasks(kRadii, [&](size_t i) {
    pulls[i] = gravity.at(table_radius(i));
    for (size_t k = 0; k < kHeights; ++k) {
      const double distance = std::hypot(table_radius(i), table_height(k, shape));
      pulls[i].inward[k] += pull(distance) * table_radius(i) / distance;
      pulls[i].downward[k] += pull(distance) * table_height(k, shape) / distance;
    }
  });
  return pulls;
}

// κ² / Ω² = 3 + d ln(pull) / d ln R, between its values for a point mass and for a uniform sphere.
double epicycle_ratio_squared(const std::vector<Pulls>& pulls, size_t i, size_t k) {
  const size_t inner = i == 0 ? 0 : i - 1;
  const size_t outer = std::min(i + 1, kRadii - 1);
  const double slope = std::log(pulls[outer].inward[k] / pulls[inner].inward[k]) /
                       std::log(table_radius(outer) / table_radius(inner));
  return std::clamp(3 + slope, 1.0, 4.0);
}

// The radial variance follows the surface density, but levels off inside one scale length.
double variance_shape(double radius) { return std::exp(-std::hypot(radius, 1.0)); }

// The nearest entry below a place in a table of middles, and how far on the place is.
std::pair<size_t, double> locate(double share, size_t count) {
  const auto size = static_cast<double>(count);
  const double place = std::fmin(std::fmax(share * size - 0.5, 0.0), size - 1);
  const size_t below = std::min(static_cast<size_t>(place), count - 2);
  return {below, place - static_cast<double>(below)};
}

}  // namespace

double DiscShape::enclosed_mass(double radius) const {
  // Slices of equal thickness through the sphere, as far as the disc reaches.
  const double top = std::min(radius, 2 * kTop * height);
  double share = 0;
  for (size_t layer = 0; layer < kLayers; ++layer) {
    const double z = top * middle(layer, kLayers);
    const double across = std::min(std::sqrt(square(radius) - square(z)), kEdge);
    share += sech_squared(z / height) * mass_share_within(across) * top / height / kLayers;
  }
  return mass * share / mass_share_within(kEdge);
}

Disc::Disc(const DiscShape& shape, const RadialProfile& pull, double softening)
    : shape_(shape), moments_(kRadii * kHeights) {
  const std::vector<Pulls> pulls = total_pulls(shape, pull, softening);
  const size_t reference = locate(std::sqrt(DiscShape::kReferenceRadius / DiscShape::kEdge), kRadii).first;
  const double reference_radius = table_radius(reference);
  const double kappa_squared =
      epicycle_ratio_squared(pulls, reference, 0) * pulls[reference].inward[0] / reference_radius;
  const double variance_scale = square(shape.toomre_q * 3.36 * surface_density(shape, reference_radius)) /
                                kappa_squared / variance_shape(reference_radius);
  const double layer = kTop / kHeights * shape.height;

  for (size_t i = 0; i < kRadii; ++i) {
    const double radius = table_radius(i);
    // The weight of what lies above the table, where the density falls exponentially.
    double pressure = sech_squared(kTop) * pulls[i].downward.back() * shape.height / 2;
    for (size_t k = kHeights; k-- > 0;) {
      const double density = sech_squared(table_height(k, shape) / shape.height);
      const double weight = density * pulls[i].downward[k] * layer;
      const double ratio_squared = epicycle_ratio_squared(pulls, i, k);
      const double circular_squared = std::max(0.0, radius * pulls[i].inward[k]);
      // The radial Jeans equation: <v_φ>² = v_c² - lag σ_R². Too hot a disc is cooled until it can turn.
      const double lag = ratio_squared / 4 - 1 + radius + square(radius) / std::hypot(radius, 1.0);
      double variance = variance_scale * variance_shape(radius);
      if (lag * variance > circular_squared) variance = circular_squared / lag;
      const double angular_speed = std::sqrt(circular_squared) / radius;
      moments_[i * kHeights + k] = {
          .rotation = std::sqrt(std::max(0.0, circular_squared - lag * variance)),
          .radial_spread = std::sqrt(variance),
          .azimuthal_spread = std::sqrt(variance * ratio_squared / 4),
          .vertical_spread = std::sqrt(std::max(0.0, pressure + weight / 2) / density),
          .angular_speed = angular_speed,
          .epicycle_frequency = angular_speed * std::sqrt(ratio_squared),
      };
      pressure += weight;
    }
  }
}

Disc::Moments Disc::moments_at(double radius, double height) const {
  const auto [i, outward] = locate(std::sqrt(radius / DiscShape::kEdge), kRadii);
  const auto [k, upward] = locate(std::abs(height) / (kTop * shape_.height), kHeights);
  const Moments* inner = &moments_[i * kHeights + k];
  const Moments* outer = inner + kHeights;
  const auto blend = [&](double Moments::* field) {
    return (1 - outward) * ((1 - upward) * inner[0].*field + upward * inner[1].*field) +
           outward * ((1 - upward) * outer[0].*field + upward * outer[1].*field);
  };
  return {blend(&Moments::rotation),         blend(&Moments::radial_spread),
          blend(&Moments::azimuthal_spread), blend(&Moments::vertical_spread),
          blend(&Moments::angular_speed),    blend(&Moments::epicycle_frequency)};
}

Motion Disc::draw(Random& random) const {
  double radius = DiscShape::kEdge;
  while (radius >= DiscShape::kEdge) radius = -std::log(random.uniform() * random.uniform());
  const double height = shape_.height * std::atanh(random.uniform(-1, 1));
  double azimuth = random.angle();
  const Moments moments = moments_at(radius, height);
  double outward_speed = moments.radial_spread * random.normal();
  double forward_speed = moments.rotation + moments.azimuthal_spread * random.normal();

  if (shape_.arms > 0 && moments.angular_speed > 0) {
    // A kinematic density wave (Kalnajs 1973): each star starts on an epicycle whose phase follows a trailing
    // spiral. The orbits crowd into arms that outlast arms made of fixed stars.
    const double winding = 1 / std::tan(shape_.arm_pitch);
    const double phase = shape_.arms * (azimuth + winding * std::log(radius));
    const double size =
        shape_.arm_strength / (shape_.arms * winding) * square(radius) / (square(radius) + 0.25);
    const double stretch = 1 + size * std::cos(phase);
    outward_speed -= size * radius * moments.epicycle_frequency * std::sin(phase);
    azimuth -= 2 * moments.angular_speed / moments.epicycle_frequency * size * std::sin(phase);
    radius *= stretch;
    forward_speed /= stretch;
  }
  const Vec3d outward{std::cos(azimuth), std::sin(azimuth), 0};
  const Vec3d forward{-outward.y, outward.x, 0};
  const Vec3d up{0, 0, 1};
  return {radius * outward + height * up,
          outward_speed * outward + forward_speed * forward + moments.vertical_spread * random.normal() * up};
}

}  // namespace orrery
