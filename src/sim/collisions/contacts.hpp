#pragma once

// Whether two bodies touch, and the groups that touching bodies form. The test looks ahead to the end of the
// next step, which keeps a head-on pair from ever reaching the point where its force is infinite.

#include <cstdint>

#include "core/arithmetic.hpp"
#include "exec/atomic.hpp"
#include "sim/collisions/approach.hpp"
#include "sim/forces/exact_sum.hpp"

namespace orrery::collisions {

inline constexpr uint32_t kNoSlot = ~uint32_t{0};

// What has happened to a body in the present step's mergers.
enum Fate : uint8_t { kAbsorbed, kKept };

// Joins touching bodies into groups, from any number of threads (a union-find forest). A group's root is its
// first slot, so the groups do not depend on the order in which the contacts are found.
struct Groups {
  uint32_t* parent;   // by slot; kNoSlot for a body in no group
  uint32_t* members;  // of all groups, in no order
  uint32_t* member_count;

  ORRERY_HD uint32_t root(uint32_t slot) const {
    for (uint32_t above = atomic_load(parent + slot); above != slot;) {
      const uint32_t further = atomic_load(parent + above);
      if (further != above) atomic_min(parent + slot, further);
      slot = above;
      above = further;
    }
    return slot;
  }

  // The root, or the body itself if it is in no group.
  ORRERY_HD uint32_t of(uint32_t slot) const {
    return atomic_load(parent + slot) == kNoSlot ? slot : root(slot);
  }

  ORRERY_HD void enter(uint32_t slot, uint32_t under) const {
    if (atomic_load(parent + slot) > under && atomic_min(parent + slot, under) == kNoSlot)
      members[atomic_add(member_count, 1U)] = slot;
  }

  // A tracer goes to the first group that it touches, and does not join two. The groups must be whole by now.
  ORRERY_HD void attach(uint32_t tracer, uint32_t body) const {
    enter(body, body);
    enter(tracer, root(body));
  }

  ORRERY_HD void unite(uint32_t a, uint32_t b) const {
    enter(a, a);
    enter(b, b);
    for (a = root(a), b = root(b); a != b; a = root(a), b = root(b)) {
      const uint32_t low = a < b ? a : b;
      const uint32_t high = a < b ? b : a;
      // If another thread has just put `high` under some other root, that root is joined instead.
      a = atomic_min(parent + high, low);
      b = low;
    }
  }
};

struct ContactTest {
  size_t massive_count;
  const double* mass;
  const Vec3d* position;
  const Vec3d* velocity;
  Radii radius_of;
  const uint8_t* fate;
  double gravitational_constant;
  Softening softening;
  double horizon;  // the length of the next step
  Groups groups;

  // The cube of a distance from beyond which a body of this mass pulls nothing in within the step.
  ORRERY_HD double infall3(double body_mass) const {
    return gravitational_constant * body_mass * square(horizon);
  }

  // Of a mass at this separation, under the softening of these two slots.
  ORRERY_HD Field field(Vec3d separation, double source_mass, size_t i, size_t j) const {
    const SoftenedPair pair(separation, softening.of_pair(i, j), softening.kernel);
    const double gm = gravitational_constant * source_mass;
    return pair.distance2 > 0 ? Field{pair.acceleration(gm), pair.potential(gm)} : Field{};
  }

  ORRERY_HD bool touch(size_t i, size_t j) const {
    const Vec3d x = position[j] - position[i];
    const Vec3d v = velocity[j] - velocity[i];
    const double contact = radius_of(i) + radius_of(j);
    const double distance2 = norm2(x);
    const double infall = infall3(mass[i] + mass[j]);
    // Most pairs end here, with no root taken: their straight paths keep more than half this distance apart.
    if (distance2 > 8 * (square(contact) + norm2(v) * square(horizon)) &&
        distance2 * square(distance2) > 64 * square(infall))
      return false;
    const double distance = std::sqrt(distance2);
    if (distance <= contact) return true;
    if (contact == 0) return false;

    const double approach = -dot(x, v);
    const double nearest_time = approach > 0 ? std::fmin(approach / norm2(v), horizon) : 0;
    const double miss = norm(x + v * nearest_time) - contact;
    if (miss * miss * miss > infall) return false;
    // The force grows on the way in, so the fall is allowed twice what it would be at the present one.
    const Field now = field(x, mass[i] + mass[j], i, j);
    if (distance - contact > norm(now.acceleration) * square(horizon) + approach / distance * horizon)
      return false;
    // The pair is taken to be alone, so its energy and angular momentum say whether it comes that close.
    const double gain = 2 * (now.potential - field({contact, 0, 0}, mass[i] + mass[j], i, j).potential);
    return norm2(v) + gain >= norm2(cross(x, v)) / square(contact);
  }

  struct Impact {
    double wait;
    double speed;
  };

  // How soon two bodies that are about to touch do so, and how fast. They are taken to be alone.
  ORRERY_HD Impact impact(size_t i, size_t j) const {
    const Vec3d x = position[j] - position[i];
    const Vec3d v = velocity[j] - velocity[i];
    const double contact = radius_of(i) + radius_of(j);
    if (contact == 0 || norm(x) <= contact) return {0, norm(v)};
    const double both = mass[i] + mass[j];
    const Field now = field(x, both, i, j);
    const double wait = Approach{x, v, -1.0 * now.acceleration}.time_of_contact(contact, horizon);
    const double nearest = dot(x, v) < 0 ? -dot(x, v) / norm2(v) : 0;
    const double gain = 2 * (now.potential - field({contact, 0, 0}, both, i, j).potential);
    return {std::fmin(std::isfinite(wait) ? wait : nearest, horizon), std::sqrt(norm2(v) + gain)};
  }

  // Whether a contact between these two would change nothing. At least one of them has mass.
  ORRERY_HD bool is_settled(uint32_t a, uint32_t b) const {
    const uint32_t first = a < b ? a : b;
    const uint32_t second = a < b ? b : a;
    if (a == b || fate[a] == kAbsorbed || fate[b] == kAbsorbed) return true;
    if (atomic_load(groups.parent + first) == kNoSlot) return false;
    const uint32_t group = groups.root(first);
    return second < massive_count ? groups.of(second) == group : atomic_load(groups.parent + second) <= group;
  }

  ORRERY_HD void operator()(uint32_t a, uint32_t b) const {
    const uint32_t first = a < b ? a : b;
    const uint32_t second = a < b ? b : a;
    if (is_settled(a, b) || !touch(first, second)) return;
    if (second < massive_count) return groups.unite(first, second);
    groups.attach(second, first);
  }
};

}  // namespace orrery::collisions
