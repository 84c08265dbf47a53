#include "support/shapes.hpp"

#include <algorithm>

#include "core/random.hpp"

namespace orrery::test {
namespace {

void spread_masses(Snapshot& bodies) {
  Random random(2);
  for (double& mass : bodies.mass) mass *= 14 * std::pow(10, -6 * random.uniform());
}

void flatten(Snapshot& bodies) {
  for (Vec3d& position : bodies.position) position.z *= 0.01;
}

void split_into_clumps(Snapshot& bodies) {
  for (size_t i = 0; i < bodies.size(); ++i) {
    bodies.position[i] *= 0.02;
    bodies.position[i][static_cast<int>(i % 3)] += i % 4 == 0 ? 0 : 30;
  }
}

void add_dominant_mass(Snapshot& bodies) { bodies.mass[bodies.size() / 3] = 100; }

void add_many_dominant_masses(Snapshot& bodies) {
  for (size_t i = 5; i < bodies.size(); i += 301) bodies.mass[i] *= 1e4;
}

void add_outlier(Snapshot& bodies) { bodies.position[bodies.size() / 2] = {1e6, -2e5, 3e4}; }

void fill_cube(Snapshot& bodies) {
  Random random(3);
  for (Vec3d& position : bodies.position) position = {random.uniform(), random.uniform(), random.uniform()};
}

void steepen(Snapshot& bodies) {
  Random random(4);
  for (Vec3d& position : bodies.position) position = random.direction() * random.uniform();
}

// An even grid, along one, two or three directions that are not the axes.
template <int kDimensions>
void put_on_grid(Snapshot& bodies) {
  constexpr Vec3d kSteps[] = {{0.2, 0.3, 0.6}, {0.3, -0.6, 0.2}, {0.6, 0.2, -0.3}};
  const auto side = static_cast<size_t>(std::ceil(std::pow(bodies.size(), 1.0 / kDimensions)));
  for (size_t i = 0; i < bodies.size(); ++i) {
    bodies.position[i] = {};
    size_t rest = i;
    for (int k = 0; k < kDimensions; ++k, rest /= side)
      bodies.position[i] += kSteps[k] * static_cast<double>(rest % side);
  }
}

void put_on_axis(Snapshot& bodies) {
  for (size_t i = 0; i < bodies.size(); ++i) bodies.position[i] = {static_cast<double>(i), 0, 0};
}

void put_on_ring(Snapshot& bodies) {
  for (size_t i = 0; i < bodies.size(); ++i) {
    const double angle = 2 * std::numbers::pi * static_cast<double>(i) / static_cast<double>(bodies.size());
    bodies.position[i] = {std::cos(angle), std::sin(angle), 0};
  }
}

void scatter_on_sheet(Snapshot& bodies) {
  fill_cube(bodies);
  flatten(bodies);
}

// As in the `shell` scene.
void fill_thick_shell(Snapshot& bodies) {
  Random random(6);
  for (Vec3d& position : bodies.position) position = random.direction() * std::cbrt(random.uniform(0.244, 1));
}

// All but one body in kEvery lie on a sphere, in a spiral that covers it evenly. The rest are tracers inside.
template <size_t kEvery>
void put_tracers_in_shell(Snapshot& bodies) {
  Random random(7);
  const size_t massive = bodies.size() - bodies.size() / kEvery;
  for (size_t i = 0; i < massive; ++i) {
    const double z = (2 * static_cast<double>(i) + 1) / static_cast<double>(massive) - 1;
    const double angle = 2 * std::numbers::pi * std::numbers::phi * static_cast<double>(i);
    bodies.position[i] = Vec3d{std::cos(angle), std::sin(angle), 0} * std::sqrt(1 - z * z) + Vec3d{0, 0, z};
  }
  for (size_t i = massive; i < bodies.size(); ++i) {
    bodies.mass[i] = 0;
    bodies.position[i] = random.direction() * std::cbrt(random.uniform());
  }
}

void put_light_bodies_in_shell(Snapshot& bodies) {
  fill_thick_shell(bodies);
  for (size_t i = 0; i < bodies.size(); i += 4) {
    bodies.mass[i] *= 1e-6;
    bodies.position[i] *= 0.3;
  }
}

double add_point_masses(size_t index, double& mass, Vec3d& /*position*/) {
  if (index != 7 && index != 20) return 0.05;
  mass = 0.05;
  return 0;
}

double put_disc_in_halo(size_t index, double& mass, Vec3d& position) {
  if (index % 2 == 0) {
    position.z *= 0.1;
    return 0.02;
  }
  mass *= 5;
  position *= 4;
  return 0.08;
}

double add_nucleus(size_t index, double& mass, Vec3d& position) {
  if (index % 16 != 0) return 0.1;
  position *= 1e-3;
  mass = index == 0 ? 1e-3 : 0.05 * mass;
  return index == 0 ? 0 : 1e-4;
}

double draw_length(size_t index, double& /*mass*/, Vec3d& /*position*/) {
  return index % 5 == 0 ? 0 : 0.1 * std::pow(10, -3 * Random(5, index).uniform());
}

}  // namespace

Snapshot plummer_sphere(size_t count, uint64_t seed) {
  Snapshot bodies;
  bodies.resize(count);
  Random random(seed);
  for (size_t i = 0; i < count; ++i) {
    const double radius = 1 / std::sqrt(std::pow(0.999 * random.uniform(), -2.0 / 3) - 1);
    const double dispersion = std::sqrt(1 / (6 * std::sqrt(1 + radius * radius)));
    bodies.mass[i] = 1 / static_cast<double>(count);
    bodies.position[i] = radius * random.direction();
    bodies.velocity[i] = dispersion * Vec3d{random.normal(), random.normal(), random.normal()};
  }
  return bodies;
}

Snapshot Shape::make(size_t count) const {
  Snapshot bodies = plummer_sphere(count);
  reshape(bodies);
  if (!is_rounded) return bodies;
  for (Vec3d& position : bodies.position) position = position.as<float>().as<double>();
  return bodies;
}

std::span<const Shape> hard_shapes() {
  static constexpr Shape kShapes[] = {
      {"plummer", [](Snapshot&) {}},
      {"masses over six decades", spread_masses},
      {"thin disc", flatten},
      {"tight clumps far apart", split_into_clumps},
      {"one dominant mass", add_dominant_mass},
      {"many dominant masses", add_many_dominant_masses},
      {"distant outlier", add_outlier},
      {"uniform cube", fill_cube},
      {"steep cusp", steepen},
  };
  return kShapes;
}

std::span<const Shape> balanced_shapes() {
  static constexpr Shape kShapes[] = {
      {"even line along an axis", put_on_axis, false},
      {"even line", put_on_grid<1>, false},
      {"even ring", put_on_ring, false},
      {"square lattice", put_on_grid<2>, false},
      {"cubic lattice", put_on_grid<3>, false},
      {"thin sheet", scatter_on_sheet, false},
      {"thick shell", fill_thick_shell, false},
      {"light bodies in a shell", put_light_bodies_in_shell, false},
      {"a few tracers in a shell", put_tracers_in_shell<20>, false},
      {"many tracers in a shell", put_tracers_in_shell<2>, false},
  };
  return kShapes;
}

Softening SoftenedBodies::softening(SofteningKernel kernel) const {
  const auto [least, most] = std::ranges::minmax(lengths);
  return {most, least == most ? nullptr : lengths.data(), kernel};
}

SoftenedBodies Mixture::make(size_t count) const {
  SoftenedBodies made{plummer_sphere(count)};
  for (size_t i = 0; i < count; ++i) {
    Vec3d& position = made.bodies.position[i];
    made.lengths.push_back(reshape(i, made.bodies.mass[i], position));
    position = position.as<float>().as<double>();
  }
  return made;
}

std::span<const Mixture> mixtures() {
  static constexpr Mixture kMixtures[] = {
      {"one short length", [](size_t, double&, Vec3d&) { return 0.02; }},
      {"one long length", [](size_t, double&, Vec3d&) { return 0.4; }},
      {"point masses among softened bodies", add_point_masses},
      {"disc in a halo", put_disc_in_halo},
      {"nucleus round a black hole", add_nucleus},
      {"two long lengths", [](size_t index, double&, Vec3d&) { return index % 3 == 0 ? 0.3 : 0.25; }},
      {"lengths over three decades", draw_length},
  };
  return kMixtures;
}

}  // namespace orrery::test
