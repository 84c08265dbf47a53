#pragma once

// What a round of mergers will do to the energy and the angular momentum, found without a force evaluation.
//
// The change in the bodies' energy in each other's field is summed exactly where that is cheap. Otherwise it
// comes from the accelerations that the integrator has. A member at an offset d from its group's centre of
// mass moves through the field of everything outside the group, and by the trapezoid rule the group gains
// the sum of m a . d / 2, with a the outside acceleration. That is exact in a uniform tidal field.

#include "sim/collisions/merged_groups.hpp"
#include "sim/diagnostics/diagnostics.hpp"
#include "sim/forces/exact_sum.hpp"
#include "sim/forces/force_model.hpp"

namespace orrery::collisions {

struct Outcome {
  MergerChange change;
  // Whether the next half kick may use the accelerations from before the mergers. Not if a heavy body has
  // moved, or if a group's own forces were so strong that their rounding would spoil its mean.
  bool accelerations_hold = true;

  ORRERY_HD Outcome operator+(const Outcome& b) const {
    return {{change.energy + b.change.energy, change.angular_momentum + b.change.angular_momentum},
            accelerations_hold && b.accelerations_hold};
  }
};

// The energy that one body with mass loses or gains in the field of the members. Those past `massive_count`
// are the members themselves, whose pairs are each met twice.
struct ExactChange {
  ContactTest test;
  MergedGroups groups;

  ORRERY_HD double potential(Vec3d from, Vec3d to, double mass) const {
    const Pair<double> pair(from, to, test.softening2);
    return pair.distance2 > 0 ? pair.potential(test.gravitational_constant * mass) : 0;
  }

  ORRERY_HD double operator()(size_t item) const {
    const bool is_member = item >= test.massive_count;
    const Member own = is_member ? groups.members[item - test.massive_count]
                                 : Member{static_cast<uint32_t>(item), kNoSlot, 0, 0};
    if (test.mass[own.slot] == 0 || (!is_member && test.groups.parent[own.slot] != kNoSlot)) return 0;
    const Vec3d before = test.position[own.slot];
    const Vec3d after = is_member ? groups.position(own) : before;
    double change = 0;
    for (uint32_t k = 0; k < groups.count; k = groups.members[k].end) {
      const Member group = groups.members[k];
      if (group.massive_end == k + 1 && !is_member) continue;
      double of_group = k == own.first ? 0 : potential(after, groups.position(group), groups.mass(group));
      for (uint32_t j = k; j < group.massive_end; ++j) {
        const uint32_t slot = groups.members[j].slot;
        if (slot != own.slot) of_group -= potential(before, test.position[slot], test.mass[slot]);
      }
      change += of_group;
    }
    return test.mass[own.slot] * (is_member ? change / 2 : change);
  }
};

// A larger group's field on itself is left to a solver.
inline constexpr uint32_t kMostSummedInThread = 64;

struct MemberChange {
  ContactTest test;
  MergedGroups groups;
  terms::TermSum terms;
  double time;
  const Vec3d* acceleration;  // by slot; null if the integrator has none
  double strongest_acceleration;
  double heaviest_to_move;
  ForceRequest inside;  // by member, if the change of mutual energy is to be estimated here

  ORRERY_HD Field field_of_own_group(const Member& member, size_t k) const {
    if (member.massive_end - member.first > kMostSummedInThread)
      return {inside.acceleration[k], inside.potential[k]};
    const Field field = exact_field(inside, k, member.first, member.massive_end);
    return {field.acceleration * test.gravitational_constant, field.potential * test.gravitational_constant};
  }

  ORRERY_HD Outcome operator()(size_t k) const {
    const Member member = groups.members[k];
    if (k >= member.massive_end || member.massive_end == member.first + 1) return {};
    const double m = test.mass[member.slot];
    const Vec3d x = test.position[member.slot];
    const Vec3d offset = x - groups.position(member);
    const Vec3d drift = test.velocity[member.slot] - groups.velocity(member);
    double energy = -norm2(drift) / 2;
    Vec3d from_terms{};
    if (!terms.empty()) {
      const terms::Effect<double> here = terms.potentials(x, time);
      energy += terms.potentials(groups.position(member), time).potential - here.potential;
      from_terms = here.acceleration;
    }
    if (inside.sources.count > 0) {
      const Field own = field_of_own_group(member, k);
      energy += (dot(acceleration[member.slot] - from_terms - own.acceleration, offset) - own.potential) / 2;
    }
    const bool is_light = m <= heaviest_to_move || member.slot == groups.heaviest[member.first].index;
    const bool holds = acceleration != nullptr && is_light &&
                       m * norm(acceleration[member.slot]) < groups.mass(member) * strongest_acceleration;
    return {{m * energy, -m * cross(offset, drift)}, holds};
  }
};

template <class Exec>
class MergerEnergy {
 public:
  Outcome measure(Exec& exec, const Plan& plan, ForceModel<Exec>& forces, const Particles<Exec>& bodies,
                  const ContactTest& test, const MergedGroups& groups, const Vec3d* acceleration,
                  double time) {
    constexpr size_t kFewPairs = size_t{1} << 20;
    // An exact sum for this many members costs a few hundredths of a force evaluation.
    const size_t few_members = std::max<size_t>(16, plan.solver->all_pairs ? test.massive_count / 512 : 0);
    const bool is_exact = acceleration == nullptr || groups.count <= few_members ||
                          groups.count * test.massive_count <= kFewPairs;
    // Among fewer bodies than this, each one matters, and a force evaluation costs little.
    constexpr size_t kManyBodies = 4096;
    const double typical_acceleration =
        plan.gravitational_constant * bodies.total_mass() / square(plan.scales.length);
    MemberChange change{test,
                        groups,
                        forces.terms(),
                        time,
                        acceleration,
                        1e4 * typical_acceleration,
                        test.massive_count < kManyBodies ? 0 : bodies.total_mass() / kManyBodies};
    if (!is_exact) change.inside = fields_inside_groups(exec, plan, forces, test, groups);
    Outcome outcome = exec.reduce(groups.count, Outcome{}, change, std::plus<>());
    if (is_exact)
      outcome.change.energy +=
          exec.reduce(test.massive_count + groups.count, 0.0, ExactChange{test, groups}, std::plus<>());
    return outcome;
  }

  struct LargeGroup {
    uint32_t first;
    uint32_t count;
    double mass;
  };

  // Lists the members as sources, and evaluates each large group on its own. Public for its CUDA lambda.
  ForceRequest fields_inside_groups(Exec& exec, const Plan& plan, ForceModel<Exec>& forces,
                                    const ContactTest& test, const MergedGroups& groups) {
    const size_t count = groups.count;
    Vec3d* position = position_.resize(count);
    double* mass = mass_.resize(count);
    LargeGroup* large = large_.resize(count / kMostSummedInThread);
    uint32_t* large_count = large_count_.resize(1);
    exec.zero(large_count, 1);
    exec.for_each(count, [=] ORRERY_HD(size_t k) {
      const Member member = groups.members[k];
      position[k] = test.position[member.slot];
      mass[k] = test.mass[member.slot];
      if (k == member.first && member.massive_end - member.first > kMostSummedInThread)
        large[atomic_add(large_count, 1U)] = {member.first, member.massive_end - member.first,
                                              groups.mass(member)};
    });
    const ForceRequest all =
        forces.request({position, mass, count}, acceleration_.resize(count), potential_.resize(count));
    large_.resize(exec.read(large_count));
    if (large_.size() == 0) return all;
    const Precision precision = plan.solver_options.precision;
    for (const auto& [first, size, total] : large_.download(exec)) {
      forces.solver(fastest_solver(plan.device, precision, size), precision)
          .evaluate(forces.request({position + first, mass + first, size, total}, all.acceleration + first,
                                   all.potential + first));
    }
    return all;
  }

 private:
  Buffer<Vec3d, Exec> position_;
  Buffer<double, Exec> mass_;
  Buffer<Vec3d, Exec> acceleration_;
  Buffer<double, Exec> potential_;
  Buffer<LargeGroup, Exec> large_;
  Buffer<uint32_t, Exec> large_count_;
};

}  // namespace orrery::collisions
