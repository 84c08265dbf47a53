#pragma once

// What a round of mergers will do to the energy and the angular momentum.
//
// The change in the bodies' energy in each other's field is summed over every pair where that is cheap, or
// where much mass moves. Otherwise it comes from the accelerations that the integrator has. A member at an
// offset d from its group's centre of mass moves through the field of everything outside the group, and by
// the trapezoid rule the group gains the sum of m a . d / 2, with a the outside acceleration. That is exact
// in a uniform tidal field. For a wide group it is used only for the field of distant bodies.

#include "sim/collisions/exact_change.hpp"
#include "sim/collisions/near_change.hpp"

namespace orrery::collisions {

struct Outcome {
  double energy = 0;
  Vec3d angular_momentum{};
  // Whether the next half kick may use the accelerations from before the mergers. Not if much mass has
  // moved, or if a group's own forces were so strong that their rounding would spoil its mean.
  bool accelerations_hold = true;
  uint32_t grown = 0;  // the groups with more than one mass
};

struct Tally {
  Outcome outcome;  // less the change in the bodies' energy in each other's field
  double tidal_estimate = 0;
  double swallowed_mass = 0;  // by wide groups
  uint32_t wide_groups = 0;
  WideGroup first_wide{};

  ORRERY_HD Tally operator+(const Tally& b) const {
    return {{outcome.energy + b.outcome.energy, outcome.angular_momentum + b.outcome.angular_momentum,
             outcome.accelerations_hold && b.outcome.accelerations_hold, outcome.grown + b.outcome.grown},
            tidal_estimate + b.tidal_estimate,
            swallowed_mass + b.swallowed_mass,
            wide_groups + b.wide_groups,
            first_wide + b.first_wide};
  }
};

struct MemberChange {
  ContactTest test;
  MergedGroups groups;
  terms::TermSum terms;
  double time;
  const Vec3d* acceleration;  // by slot; null if there is none to trust
  double strongest_acceleration;
  double heaviest_to_move;
  double spacing;    // between neighbours. A larger body clears a hole around itself
  uint8_t* is_wide;  // by member

  ORRERY_HD Tally operator()(size_t k) const {
    constexpr uint32_t kMostInNarrowGroup = 64;
    const Member member = groups.members[k];
    const uint32_t size = member.massive_end - member.first;
    const uint32_t survivor = groups.survivor(member);
    const bool merges = k < member.massive_end && size > 1;
    const bool wide = merges && (size > kMostInNarrowGroup || test.radius_of(survivor) > spacing);
    is_wide[k] = wide ? 1 : 0;
    if (!merges) return {};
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
    Outcome outcome{m * energy, -m * cross(offset, drift), false, k == member.first ? 1U : 0U};
    if (acceleration == nullptr) return {outcome};
    const Vec3d a = acceleration[member.slot];
    outcome.accelerations_hold = (m <= heaviest_to_move || member.slot == survivor) &&
                                 m * norm(a) < groups.mass(member) * strongest_acceleration;
    return {outcome,
            m * dot(a - from_terms, offset) / 2 +
                (wide ? 0 : change_within_group(test, groups, member, member.first, member.massive_end)),
            wide && member.slot != survivor ? m : 0, wide ? outcome.grown : 0,
            wide ? wide_group_of(test, groups, member) : WideGroup{}};
  }
};

template <class Exec>
class MergerEnergy {
 public:
  void begin_step() { near_.forget_neighbours(); }

  Outcome measure(Exec& exec, const Plan& plan, ForceModel<Exec>& forces, const Particles<Exec>& bodies,
                  const ContactTest& test, const MergedGroups& groups, const Vec3d* acceleration,
                  double time) {
    // Among fewer bodies than this, each one matters, and a force evaluation costs little.
    constexpr size_t kManyBodies = 4096;
    constexpr double kMostSwallowed = 0.01;
    const double typical_acceleration =
        plan.gravitational_constant * bodies.total_mass() / square(plan.scales.length);
    const MemberChange change{test,
                              groups,
                              forces.terms(),
                              time,
                              acceleration,
                              1e4 * typical_acceleration,
                              test.massive_count < kManyBodies ? 0 : bodies.total_mass() / kManyBodies,
                              plan.scales.length / std::cbrt(static_cast<double>(test.massive_count)),
                              is_wide_.resize(groups.count)};
    const Tally tally = exec.reduce(groups.count, Tally{}, change, std::plus<>());
    Outcome outcome = tally.outcome;
    const bool moves_much = tally.swallowed_mass > kMostSwallowed * bodies.total_mass();
    if (moves_much) outcome.accelerations_hold = false;

    // A direct sum must cost little beside the step, or beside the force evaluation that is now due.
    constexpr size_t kFewPairs = size_t{1} << 20;
    const size_t few_members =
        std::max({kFewPairs / test.massive_count, plan.solver->all_pairs ? test.massive_count / 512 : 0,
                  size_t{outcome.accelerations_hold ? 0U : 16U}});
    std::optional<double> mutual;
    if (groups.count <= few_members) {
      mutual = exec.reduce(test.massive_count + groups.count, 0.0, DirectChange{test, groups}, std::plus<>());
    } else if (acceleration != nullptr && !moves_much) {
      mutual = near_.measure(exec, test, groups, is_wide_.data(), tally.wide_groups, tally.first_wide,
                             plan.scales.length);
      if (mutual) *mutual += tally.tidal_estimate;
    }
    outcome.energy += mutual ? *mutual : solved_.measure(exec, forces, bodies, test, groups);
    return outcome;
  }

 private:
  Buffer<uint8_t, Exec> is_wide_;
  NearChange<Exec> near_;
  SolvedChange<Exec> solved_;
};

}  // namespace orrery::collisions
