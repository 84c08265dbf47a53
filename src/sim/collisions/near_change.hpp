#pragma once

// The tide across a wide group is far from uniform, because of the bodies in and near it. This takes their
// share out of the tidal estimate of merger_energy.hpp, and sums it pair by pair.

#include <optional>

#include "sim/collisions/merged_groups.hpp"

namespace orrery::collisions {

// For a member and those from `begin` to `end` in its group: the merger ends their pairs, of whose energy it
// has half, and their pull is no part of the tide.
ORRERY_HD inline double change_within_group(const ContactTest& test, const MergedGroups& groups,
                                            const Member& member, uint32_t begin, uint32_t end) {
  const Vec3d x = test.position[member.slot];
  const Vec3d offset = x - groups.position(member);
  double sum = 0;
  for (uint32_t k = begin; k < end; ++k) {
    const uint32_t other = groups.members[k].slot;
    if (other == member.slot) continue;
    const Field field = test.field(test.position[other] - x, test.mass[other], member.slot, other);
    sum += field.potential + dot(field.acceleration, offset);
  }
  return -test.mass[member.slot] * sum / 2;
}

// A body about a group's centre, in units of the system's size and the group's mass. Single precision will
// do for a member and a body outside, since they are too far apart to touch.
struct LocalBody {
  Vec3f offset;
  float mass;
  float softening;
};

// For one body, in the group or near it, and a batch of the members.
struct NearTerm {
  static constexpr uint32_t kBatch = 64;

  ContactTest test;
  MergedGroups groups;
  Member group;
  uint32_t size;
  double per_length;
  const LocalBody* members;
  const uint32_t* near;
  size_t near_count;

  ORRERY_HD LocalBody local(uint32_t slot) const {
    return {((test.position[slot] - groups.position(group)) * per_length).as<float>(),
            static_cast<float>(test.mass[slot] / groups.mass(group)),
            static_cast<float>(test.softening.of(slot) * per_length)};
  }

  // What the members gain in this body's field, less what the trapezoid rule gave them.
  ORRERY_HD double outside(uint32_t slot, uint32_t begin, uint32_t end) const {
    if (test.mass[slot] == 0 || test.groups.of(slot) == group.slot) return 0;
    const LocalBody other = local(slot);
    const auto pair_with = [&](Vec3f offset, float softening) {
      return Pair<float, AnyKernel>(other.offset - offset, std::fmax(softening, other.softening),
                                    test.softening.kernel);
    };
    const float after = pair_with({}, local(groups.survivor(group)).softening).potential(1);
    float sum = 0;
    for (uint32_t k = begin; k < end; ++k) {
      const LocalBody member = members[k];
      const auto pair = pair_with(member.offset, member.softening);
      sum += member.mass * (after - pair.potential(1) - dot(pair.acceleration(1), member.offset) / 2);
    }
    return test.gravitational_constant * test.mass[slot] * groups.mass(group) * per_length * sum;
  }

  ORRERY_HD double operator()(size_t item) const {
    const size_t k = item % (size + near_count);
    const uint32_t begin = static_cast<uint32_t>(item / (size + near_count)) * kBatch;
    const uint32_t end = std::min(begin + kBatch, size);
    if (k >= size) return outside(near[k - size], begin, end);
    return change_within_group(test, groups, groups.members[group.first + k], group.first + begin,
                               group.first + end);
  }
};

// Of one member, or of the earliest group among some.
struct WideGroup {
  Member first{kNoSlot, kNoSlot, 0, 0};
  Vec3d center{};
  double radius2 = 0;

  ORRERY_HD WideGroup operator+(const WideGroup& b) const {
    return b.first.first < first.first || (b.first.first == first.first && b.radius2 > radius2) ? b : *this;
  }
};

ORRERY_HD inline WideGroup wide_group_of(const ContactTest& test, const MergedGroups& groups,
                                         const Member& member) {
  const Vec3d center = groups.position(member);
  return {groups.members[member.first], center, norm2(test.position[member.slot] - center)};
}

template <class Exec>
class NearChange {
 public:
  // The bodies have moved.
  void forget_neighbours() { listed_radius_ = 0; }

  // For the `count` groups whose members are flagged, of which `group` is the first. `length` is the system's
  // size. Gives nothing where a solver would be quicker.
  std::optional<double> measure(Exec& exec, const ContactTest& test, const MergedGroups& groups,
                                const uint8_t* is_wide, uint32_t count, WideGroup group, double length) {
    constexpr uint32_t kMostGroups = 16;
    constexpr size_t kMostPairsPerBody = Exec::kIsGpu ? 1024 : 64;
    if (count > kMostGroups) return {};
    double change = 0;
    for (uint32_t done = 0; count > 0; --count) {
      exec.yield(0);
      const auto group_of = [=] ORRERY_HD(size_t k) {
        return k >= done && is_wide[k] != 0 ? wide_group_of(test, groups, groups.members[k]) : WideGroup{};
      };
      if (done > 0) group = exec.reduce(groups.count, WideGroup{}, group_of, std::plus<>());
      done = group.first.end;
      list_neighbours(exec, test, group.center, std::sqrt(group.radius2));
      const uint32_t size = group.first.massive_end - group.first.first;
      if ((size + near_count_) * size > kMostPairsPerBody * test.massive_count) return {};
      LocalBody* members = members_.resize(size);
      const NearTerm term{test, groups, group.first, size, 1 / length, members, near_.data(), near_count_};
      exec.for_each(size, [=] ORRERY_HD(size_t k) {
        members[k] = term.local(groups.members[term.group.first + k].slot);
      });
      change +=
          exec.reduce((size + near_count_) * divide_up(size, NearTerm::kBatch), 0.0, term, std::plus<>());
    }
    return change;
  }

  // Public for its CUDA lambda. A body that grows in round after round needs only one pass over the others.
  void list_neighbours(Exec& exec, const ContactTest& test, Vec3d center, double radius) {
    constexpr double kNear = 1.4;
    constexpr double kLeastNear = 1.2;
    const double near = kNear * radius;
    if (norm(center - listed_center_) + kLeastNear * radius < listed_radius_ && listed_radius_ < 2 * near)
      return;
    forget_neighbours();
    uint8_t* is_near = is_near_.resize(test.massive_count);
    exec.for_each(test.massive_count, [=] ORRERY_HD(size_t slot) {
      is_near[slot] = norm2(test.position[slot] - center) <= square(near) ? 1 : 0;
    });
    near_count_ = select_flagged(exec, is_near, test.massive_count, near_.resize(test.massive_count));
    listed_center_ = center;
    listed_radius_ = near;
  }

 private:
  Buffer<LocalBody, Exec> members_;
  Buffer<uint8_t, Exec> is_near_;
  Buffer<uint32_t, Exec> near_;
  size_t near_count_ = 0;
  Vec3d listed_center_{};
  double listed_radius_ = 0;
};

}  // namespace orrery::collisions
