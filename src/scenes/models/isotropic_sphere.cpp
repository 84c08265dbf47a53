#include "scenes/models/isotropic_sphere.hpp"

#include <algorithm>
#include <numeric>

#include "core/arithmetic.hpp"

namespace orrery {
namespace {

constexpr size_t kSize = RadialGrid::kSize;

double cube(double x) { return x * x * x; }

// An index, with the chances that the running sums give.
size_t pick(const std::vector<double>& running_sum, Random& random) {
  const auto found = std::ranges::lower_bound(running_sum, random.uniform() * running_sum.back());
  return std::min<size_t>(found - running_sum.begin(), running_sum.size() - 1);
}

}  // namespace

RadialGrid::RadialGrid(double inner, double outer)
    : step_(std::log(outer / inner) / (kSize - 1)), radii_(kSize) {
  for (size_t k = 0; k < kSize; ++k) radii_[k] = inner * std::exp(step_ * static_cast<double>(k));
}

RadialGrid::Values RadialGrid::shell_masses(const RadialProfile& density, double total_mass) const {
  Values masses(kSize);
  for (size_t k = 0; k < kSize; ++k) {
    const double inner = k == 0 ? 0 : radii_[k - 1];
    masses[k] = density((inner + radii_[k]) / 2) * (cube(radii_[k]) - cube(inner));
  }
  const double factor = total_mass / std::accumulate(masses.begin(), masses.end(), 0.0);
  for (double& mass : masses) mass *= factor;
  return masses;
}

RadialGrid::Values RadialGrid::well_depth(const Values& shell_masses, double softening) const {
  Values depth(kSize);
  const double to_middle = std::exp(-step_ / 2);
  for (size_t k = 0; k < kSize; ++k) {
    for (size_t shell = 0; shell < kSize; ++shell) {
      // The mean of 1 / sqrt(d² + ε²) over a thin shell.
      const double middle = radii_[shell] * to_middle;
      depth[k] += 2 * shell_masses[shell] /
                  (std::sqrt(square(radii_[k] + middle) + square(softening)) +
                   std::sqrt(square(radii_[k] - middle) + square(softening)));
    }
  }
  return depth;
}

double RadialGrid::pull(const Values& depth, double radius) const {
  // The slope across a shell belongs to its middle.
  const double place = std::fmin(std::fmax(std::log(radius / radii_[0]) / step_ - 0.5, 0.0), kSize - 3.0);
  const auto k = static_cast<size_t>(place);
  const double drop =
      std::lerp(depth[k] - depth[k + 1], depth[k + 1] - depth[k + 2], place - static_cast<double>(k));
  return drop / (step_ * radius);
}

IsotropicSphere::IsotropicSphere(RadialGrid grid, const RadialProfile& density, RadialGrid::Values depth)
    : grid_(std::move(grid)),
      depth_(std::move(depth)),
      enclosed_(grid_.shell_masses(density, 1)),
      by_energy_(kSize - 1) {
  std::partial_sum(enclosed_.begin(), enclosed_.end(), enclosed_.begin());
  // Bin j holds the bodies that can pass radius j but not j + 1. So only bins k and up are found at radius k,
  // and going inwards each radius adds one unknown.
  std::vector<double> phase_density(kSize - 1);
  for (size_t k = kSize - 1; k-- > 0;) {
    std::vector<double>& row = by_energy_[k];
    row.resize(kSize - 1 - k);
    for (size_t j = k + 1; j < kSize - 1; ++j) {
      row[j - k] = phase_density[j] * (speed_cubed(k, j + 1) - speed_cubed(k, j));
    }
    row[0] = std::max(0.0, density(grid_.radius(k)) - std::accumulate(row.begin(), row.end(), 0.0));
    const double volume = speed_cubed(k, k + 1);
    phase_density[k] = volume > 0 ? row[0] / volume : 0;
    std::partial_sum(row.begin(), row.end(), row.begin());
  }
}

double IsotropicSphere::speed_cubed(size_t k, size_t reach) const {
  return cube(std::sqrt(2 * std::max(0.0, depth_[k] - depth_[reach])));
}

Motion IsotropicSphere::draw(Random& random) const {
  const size_t shell = pick(enclosed_, random);
  const size_t below = shell == 0 ? 0 : shell - 1;
  const double across = random.uniform();
  const double radius = std::lerp(shell == 0 ? 0 : grid_.radius(below), grid_.radius(shell), across);
  const size_t k = std::min(across < 0.5 ? below : shell, kSize - 2);
  const size_t bin = k + pick(by_energy_[k], random);
  const double speed = std::cbrt(random.uniform(speed_cubed(k, bin), speed_cubed(k, bin + 1)));
  return {radius * random.direction(), speed * random.direction()};
}

RadialProfile hernquist_density(double scale, double cutoff) {
  return [=](double radius) {
    const double x = radius / scale;
    return std::exp(-square(radius / cutoff)) / (x * cube(1 + x));
  };
}

}  // namespace orrery
