#include "support/shapes.hpp"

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

}  // namespace orrery::test
