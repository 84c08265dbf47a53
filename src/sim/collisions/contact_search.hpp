#pragma once

// Finds the bodies that touch, or will before the next step ends. Looking ahead, rather than back, keeps a
// head-on pair from ever reaching the point where its pull is infinite.

#include <bit>

#include "exec/atomic.hpp"
#include "sim/collisions/merging.hpp"
#include "sim/planning/plan.hpp"
#include "sim/state/particles.hpp"

namespace orrery {
namespace contact {

struct Scene {
  Slots slots;
  size_t sources;
  const double* mass;
  const Vec3d* position;
  const Vec3d* velocity;
  const double* radius;
  double gravitational_constant;
  double softening;
  double horizon;

  // The pair is taken to be alone, so its energy and angular momentum say whether it comes that close.
  ORRERY_HD bool touch(size_t i, size_t j) const {
    const Vec3d x = position[j] - position[i];
    const Vec3d v = velocity[j] - velocity[i];
    const double contact = radius[i] + radius[j];
    const double distance = norm(x);
    if (distance <= contact) return true;
    const double strength = gravitational_constant * (mass[i] + mass[j]);
    const double softened = std::sqrt(square(distance) + square(softening));
    // The pull grows on the way in, so the fall is allowed twice what it would be at the present pull.
    const double fall = strength * distance / (softened * softened * softened) * square(horizon);
    if (contact == 0 || distance - contact > fall - dot(x, v) / distance * horizon) return false;
    const double gain = 2 * strength * (1 / std::sqrt(square(contact) + square(softening)) - 1 / softened);
    return norm2(v) + gain >= norm2(cross(x, v)) / square(contact);
  }

  // No two bodies touch that are farther apart than the sum of their reaches.
  ORRERY_HD double reach(size_t i) const {
    return radius[i] + norm(velocity[i] - velocity[slots.body(0)]) * horizon +
           std::cbrt(gravitational_constant * mass[i] * square(horizon));
  }
};

// The bodies with mass, in linked lists by a hash of their cell. With no cells, there is no need for lists.
struct Grid {
  uint32_t* head = nullptr;
  uint32_t* next = nullptr;  // by body
  size_t mask = 0;
  double per_cell = 0;

  ORRERY_HD size_t bucket(Vec3d position, Vec3<int> shift) const {
    uint64_t hash = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const double cell = std::fmax(std::fmin(std::floor(position[axis] * per_cell), 0x1p52), -0x1p52);
      hash = (hash + static_cast<uint64_t>(static_cast<int64_t>(cell) + shift[axis])) * 0x9e3779b97f4a7c15;
      hash ^= hash >> 32;
    }
    return hash & mask;
  }
};

struct Search {
  Scene scene;
  Grid grid;
  uint32_t* partner;
  uint32_t* touching;

  // The partner is the first in the user's order, so the order of a list does not matter.
  ORRERY_HD void operator()(size_t i) const {
    uint32_t found = kNoPartner;
    const auto try_body = [&](size_t j) {
      if (j != i && j < found && scene.touch(i, j)) found = static_cast<uint32_t>(j);
    };
    if (grid.head == nullptr) {
      for (size_t slot = 0; slot < scene.sources; ++slot) try_body(scene.slots.body(slot));
    } else {
      for (int k = 0; k < 27; ++k) {
        const size_t bucket = grid.bucket(scene.position[i], {k % 3 - 1, k / 3 % 3 - 1, k / 9 - 1});
        for (uint32_t j = grid.head[bucket]; j != kNoPartner; j = grid.next[j]) try_body(j);
      }
    }
    partner[i] = found;
    if (found != kNoPartner) atomic_add(touching, 1U);
  }
};

template <class Exec>
void fill_grid(Exec& exec, size_t count, const Scene& scene, Grid& filled) {
  const double reach = exec.reduce(
      count, 0.0, [=] ORRERY_HD(size_t i) { return scene.reach(i); },
      [] ORRERY_HD(double a, double b) { return a > b ? a : b; });
  filled.per_cell = reach > 0 ? 0.5 / reach : 0;
  const Grid grid = filled;
  exec.for_each(grid.mask + 1, [=] ORRERY_HD(size_t bucket) { grid.head[bucket] = kNoPartner; });
  exec.for_each(scene.sources, [=] ORRERY_HD(size_t slot) {
    const size_t i = scene.slots.body(slot);
    grid.next[i] = atomic_swap(&grid.head[grid.bucket(scene.position[i], {})], static_cast<uint32_t>(i));
  });
}

}  // namespace contact

template <class Exec>
class ContactFinder {
 public:
  // For each body, one with mass that it touches within `horizon`, or kNoPartner. Empty if none touch.
  std::vector<uint32_t> find(Exec& exec, const Bodies<Exec>& bodies, const Snapshot& labels, const Plan& plan,
                             double horizon) {
    constexpr size_t kMostWithoutGrid = 32;
    const size_t count = bodies.size();
    if (radius_.size() != count) upload_radii(exec, bodies, labels, plan.merge_radius);
    const contact::Scene scene{bodies.slots(),
                               bodies.massive_count,
                               bodies.mass.data(),
                               bodies.position.data(),
                               bodies.velocity.data(),
                               radius_.data(),
                               plan.gravitational_constant,
                               plan.softening,
                               horizon};
    contact::Grid grid;
    if (scene.sources > kMostWithoutGrid) {
      const size_t buckets = std::bit_ceil(4 * scene.sources);
      grid = {head_.resize(buckets), next_.resize(count), buckets - 1};
      contact::fill_grid(exec, count, scene, grid);
    }
    exec.zero(touching_.resize(1), 1);
    exec.for_each(count, contact::Search{scene, grid, partner_.resize(count), touching_.data()}, 512);
    return exec.read(touching_.data()) > 0 ? partner_.download(exec) : std::vector<uint32_t>();
  }

 private:
  void upload_radii(Exec& exec, const Bodies<Exec>& bodies, const Snapshot& labels, double least) {
    const std::vector<double> mass = bodies.mass.download(exec);
    std::vector<double> radius = labels.radius;
    radius.resize(mass.size());
    for (size_t i = 0; i < mass.size(); ++i) radius[i] = std::fmax(radius[i], mass[i] > 0 ? least : 0);
    radius_.upload(exec, radius);
  }

  Buffer<double, Exec> radius_;
  Buffer<uint32_t, Exec> head_;
  Buffer<uint32_t, Exec> next_;
  Buffer<uint32_t, Exec> partner_;
  Buffer<uint32_t, Exec> touching_;
};

}  // namespace orrery
