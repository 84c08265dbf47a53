#pragma once

// What a round of mergers will do to the bodies' energy in each other's field, summed over every pair that
// changes: directly for a few members, and by a solver for many.

#include "sim/collisions/merged_groups.hpp"
#include "sim/forces/force_model.hpp"

namespace orrery::collisions {

// The energy that one body with mass loses or gains in the field of the members. Those past `massive_count`
// are the members themselves, whose pairs are each met twice.
struct DirectChange {
  ContactTest test;
  MergedGroups groups;

  ORRERY_HD double operator()(size_t item) const {
    const bool is_member = item >= test.massive_count;
    const Member own = is_member ? groups.members[item - test.massive_count]
                                 : Member{static_cast<uint32_t>(item), kNoSlot, 0, 0};
    if (test.mass[own.slot] == 0 || (!is_member && test.groups.parent[own.slot] != kNoSlot)) return 0;
    const Vec3d before = test.position[own.slot];
    const Vec3d after = is_member ? groups.position(own) : before;
    const uint32_t slot_after = is_member ? groups.survivor(own) : own.slot;
    double change = 0;
    for (uint32_t k = 0; k < groups.count; k = groups.members[k].end) {
      const Member group = groups.members[k];
      if (group.massive_end == k + 1 && !is_member) continue;
      double of_group = k == own.first ? 0
                                       : test.field(groups.position(group) - after, groups.mass(group),
                                                    slot_after, groups.survivor(group))
                                             .potential;
      for (uint32_t j = k; j < group.massive_end; ++j) {
        const uint32_t slot = groups.members[j].slot;
        if (slot != own.slot)
          of_group -= test.field(test.position[slot] - before, test.mass[slot], own.slot, slot).potential;
      }
      change += of_group;
    }
    return test.mass[own.slot] * (is_member ? change / 2 : change);
  }
};

template <class Exec>
class SolvedChange {
 public:
  double measure(Exec& exec, ForceModel<Exec>& forces, const Particles<Exec>& bodies, const ContactTest& test,
                 const MergedGroups& groups) {
    // The members as they are, and then as they will be: each group's first is the whole, and the rest weigh
    // nothing.
    const size_t count = groups.count;
    Vec3d* position = position_.resize(2 * count);
    double* mass = mass_.resize(2 * count);
    double* softening = softening_.resize(2 * count);
    exec.for_each(count, [=] ORRERY_HD(size_t k) {
      const Member member = groups.members[k];
      const bool is_first = k == member.first;
      position[k] = test.position[member.slot];
      position[count + k] = is_first ? groups.position(member) : position[k];
      mass[k] = test.mass[member.slot];
      mass[count + k] = is_first ? groups.mass(member) : 0;
      softening[k] = test.softening.of(member.slot);
      softening[count + k] = test.softening.of(groups.survivor(member));
    });
    double* other_mass = other_mass_.resize(test.massive_count);
    const auto leave_out_members = [=] ORRERY_HD(size_t slot) {
      return other_mass[slot] = test.groups.parent[slot] == kNoSlot ? test.mass[slot] : 0;
    };
    const double of_others = exec.reduce(test.massive_count, 0.0, leave_out_members, std::plus<>());
    const double of_members =
        exec.reduce(count, 0.0, [=] ORRERY_HD(size_t k) { return mass[k]; }, std::plus<>());

    ForceSolver& solver = forces.auditing_solver(bodies);
    Vec3d* unused = acceleration_.resize(2 * count);
    double* potential = potential_.resize(2 * count);
    const auto lengths = [&](size_t first) {
      return Softening{test.softening.shared, test.softening.own != nullptr ? softening + first : nullptr,
                       test.softening.kernel};
    };
    const auto gain = [=]
        ORRERY_HD(size_t k) { return mass[count + k] * potential[count + k] - mass[k] * potential[k]; };
    for (const size_t first : {size_t{0}, count}) {
      solver.evaluate(forces.request({position + first, mass + first, count, of_members}, lengths(first),
                                     unused, potential + first));
    }
    const double among_members = exec.reduce(count, 0.0, gain, std::plus<>()) / 2;
    if (of_others == 0) return among_members;
    ForceRequest outside = forces.request({test.position, other_mass, test.massive_count, of_others},
                                          test.softening, unused, potential);
    outside.separate_targets = Points{position, 2 * count, lengths(0).own};
    solver.evaluate(outside);
    return among_members + exec.reduce(count, 0.0, gain, std::plus<>());
  }

 private:
  Buffer<Vec3d, Exec> position_;
  Buffer<double, Exec> mass_;
  Buffer<double, Exec> softening_;
  Buffer<double, Exec> other_mass_;
  Buffer<Vec3d, Exec> acceleration_;
  Buffer<double, Exec> potential_;
};

}  // namespace orrery::collisions
