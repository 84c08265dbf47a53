#pragma once

// A sphere of any density profile, in equilibrium in any spherical potential.
//
// Eddington (1916) found the isotropic distribution function f(E) from the density. Here f is constant
// between the potentials of neighbouring radii of a grid, which turns his integral equation into a triangular
// system with no derivative in it.

#include <functional>
#include <vector>

#include "core/random.hpp"
#include "scenes/orbit.hpp"

namespace orrery {

using RadialProfile = std::function<double(double)>;

// Radii in equal steps of their logarithm. Shell k lies between radii k - 1 and k; shell 0 is a ball.
class RadialGrid {
 public:
  static constexpr size_t kSize = 400;
  using Values = std::vector<double>;  // one for each radius or shell

  RadialGrid(double inner, double outer);

  double radius(size_t k) const { return radii_[k]; }

  // The masses of the shells, for a density of any normalisation.
  Values shell_masses(const RadialProfile& density, double total_mass) const;

  // Minus the potential at each radius, over G, with Plummer softening.
  Values well_depth(const Values& shell_masses, double softening) const;

  // The inward pull at any radius, in the units of `depth`.
  double pull(const Values& depth, double radius) const;

 private:
  double step_;
  Values radii_;
};

class IsotropicSphere {
 public:
  // `depth` is minus the potential of everything, this sphere included. No body gets past the grid.
  IsotropicSphere(RadialGrid grid, const RadialProfile& density, RadialGrid::Values depth);

  Motion draw(Random& random) const;

 private:
  // The cube of the speed at radius k of a body that could just reach radius `reach`.
  double speed_cubed(size_t k, size_t reach) const;

  RadialGrid grid_;
  RadialGrid::Values depth_;
  RadialGrid::Values enclosed_;
  // For each radius, the running sum of its density over bins of energy, from the most bound.
  std::vector<std::vector<double>> by_energy_;
};

// Hernquist's (1990) profile, faded out beyond `cutoff`.
RadialProfile hernquist_density(double scale, double cutoff);

// How many cutoffs out that density is as good as zero.
inline constexpr double kCutoffsToEdge = 3.5;

}  // namespace orrery
