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
