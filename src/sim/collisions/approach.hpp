#pragma once

#include "sim/forces/pair_law.hpp"

namespace orrery::collisions {

// A whole step that ends at a contact leaves this share of the pair's own step for the merger to find it in.
inline constexpr double kHorizonShare = 1.0 / 8;

// One body's motion relative to another, over a step that resolves it.
struct Approach {
  Vec3d position;
  Vec3d velocity;
  Vec3d acceleration{};
  Vec3d jerk{};

  // Of a pair that is alone.
  ORRERY_HD static Approach of_pair(Vec3d x, Vec3d v, double gm, double softening, SofteningKernel kernel) {
    const SoftenedPair pair(x, softening, kernel);
    return {x, v, pair.acceleration(-gm), pair.jerk(-gm, v)};
  }

  ORRERY_HD Vec3d position_at(double t) const {
    return position + t * (velocity + (t / 2) * (acceleration + (t / 3) * jerk));
  }
  ORRERY_HD Vec3d velocity_at(double t) const { return velocity + t * (acceleration + (t / 2) * jerk); }

  // When they first come within `contact` of each other; infinite if that is not within the step.
  ORRERY_HD double time_of_contact(double contact, double step) const {
    if (!(contact > 0)) return INFINITY;
    if (norm2(position) <= contact * contact) return 0;
    const auto first_time = [](double end, const auto& has_happened) {
      double begin = 0;
      for (int halvings = 0; halvings < 36; ++halvings) {
        const double middle = (begin + end) / 2;
        (has_happened(middle) ? end : begin) = middle;
      }
      return end;
    };
    const auto touches = [&](double t) { return norm2(position_at(t)) <= contact * contact; };
    const double nearest =
        touches(step) ? step
                      : first_time(step, [&](double t) { return dot(position_at(t), velocity_at(t)) > 0; });
    return touches(nearest) ? first_time(nearest, touches) : INFINITY;
  }

  // When to end a whole step for that contact. It always advances, in case they only graze, but never so far
  // that they could pass through each other.
  ORRERY_HD double time_to_stop(double contact, double step) const {
    const double least = std::fmin(kHorizonShare / 2 * step, contact / (4 * norm(velocity)));
    return std::fmax(time_of_contact(contact, step), least);
  }
};

// Each body's radius for contacts.
struct Radii {
  const double* own = nullptr;
  double least = 0;  // of a body with mass
  size_t massive_count = 0;

  ORRERY_HD double operator()(size_t slot) const {
    const double radius = own != nullptr ? own[slot] : 0;
    return slot < massive_count && least > radius ? least : radius;
  }
};

}  // namespace orrery::collisions
