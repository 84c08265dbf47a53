#pragma once

// Makes each group of touching bodies one body, in the memory of the device. It has their mass, momentum,
// centre of mass and volume, and the place in the order and the labels of the heaviest. A merged body may
// touch others in turn, so there are rounds until none does. The table closes up once, after the last.

#include "sim/collisions/contact_search.hpp"
#include "sim/collisions/merger_energy.hpp"
#include "sim/collisions/merger_log.hpp"
#include "sim/integrators/integrator.hpp"

namespace orrery::collisions {

// Writes a group's result over its heaviest body, and takes the others out.
struct Apply {
  MergedGroups groups;
  double* mass;
  uint8_t* fate;
  uint32_t* parent;
  uint32_t* member_count;

  ORRERY_HD void operator()(size_t k) const {
    const Member member = groups.members[k];
    const uint32_t slot = member.slot;
    parent[slot] = kNoSlot;
    if (k == 0) *member_count = 0;
    if (slot != groups.survivor(member)) {
      mass[slot] = 0;
      fate[slot] = kAbsorbed;
      return;
    }
    for (size_t lane = 0; lane < groups.width; ++lane) groups.lanes[lane][slot] = groups.of(member)[lane];
  }
};

struct Reset {
  uint8_t* fate;
  uint32_t* parent;

  ORRERY_HD void operator()(size_t slot) const {
    fate[slot] = kKept;
    parent[slot] = kNoSlot;
  }
};

template <class Exec>
class Merging {
 public:
  // Adds what the mergers did to `change`. If it throws, the rounds so far are whole, and are in `change`.
  void merge_contacts(const System<Exec>& system, Integrator<Exec>& integrator, MergerChange& change) {
    // Once a tight pair is gone, an adaptive step grows, and more bodies may touch within it.
    while (merge_within_next_step(system, integrator, change) && integrator.adapted_step()) {
    }
  }

 private:
  bool merge_within_next_step(const System<Exec>& system, Integrator<Exec>& integrator,
                              MergerChange& change) {
    Exec& exec = system.exec;
    Particles<Exec>& bodies = system.bodies;
    const ContactTest test = prepare(system, integrator.contact_horizon().value_or(system.plan.dt));
    search_.find_all(exec, test, bodies.size());
    uint32_t members = exec.read(member_count_.data());
    is_clean_ = members == 0;
    if (is_clean_) {
      accelerations_hold_ = true;
      return false;
    }

    const Vec3d* acceleration = integrator.before_mergers();
    bodies.reserve_for_removal(exec);
    energy_.begin_step();
    bool has_merged = false;
    const auto close_up = [&] {
      if (!has_merged) return;
      bodies.remove(exec, fate_.data());
      integrator.after_mergers(accelerations_hold_);
      log_.hand_over(exec, change.events);
    };
    try {
      while (members > 0) {
        const MergedGroups groups = merger_.merge(exec, bodies, test.groups, members);
        const uint32_t grown = merge_round(system, test, groups, acceleration, change);
        has_merged = true;
        search_.find_again(exec, test, groups, grown);
        members = exec.read(member_count_.data());
      }
    } catch (...) {
      close_up();
      throw;
    }
    close_up();
    accelerations_hold_ = true;
    return true;
  }

  // Returns how many bodies have grown.
  uint32_t merge_round(const System<Exec>& system, const ContactTest& test, const MergedGroups& groups,
                       const Vec3d* acceleration, MergerChange& change) {
    Exec& exec = system.exec;
    Particles<Exec>& bodies = system.bodies;
    const size_t members = groups.count;
    const Outcome outcome = energy_.measure(exec, system.plan, system.forces, bodies, test, groups,
                                            accelerations_hold_ ? acceleration : nullptr, system.clock.time);
    log_.record(exec, test, groups, bodies.rows(), system.clock.time, change.events);
    change.energy += outcome.energy;
    change.angular_momentum += outcome.angular_momentum;
    accelerations_hold_ = accelerations_hold_ && outcome.accelerations_hold;
    exec.for_each(members, Apply{groups, bodies.mass(), fate_.data(), parent_.data(), member_count_.data()});
    return outcome.grown;
  }

  ContactTest prepare(const System<Exec>& system, double horizon) {
    const Particles<Exec>& bodies = system.bodies;
    const size_t count = bodies.size();
    if (!std::exchange(is_clean_, false)) {
      members_.resize(count);
      system.exec.zero(member_count_.resize(1), 1);
      system.exec.for_each(count, Reset{fate_.resize(count), parent_.resize(count)});
    }
    return {.massive_count = bodies.massive_count(),
            .mass = bodies.mass(),
            .position = bodies.position(),
            .velocity = bodies.velocity(),
            .radius_of = {bodies.find(kRadiusColumn), system.plan.merge_radius, bodies.massive_count()},
            .fate = fate_.data(),
            .gravitational_constant = system.plan.gravitational_constant,
            .softening = system.forces.softening(bodies),
            .horizon = horizon,
            .groups = {parent_.data(), members_.data(), member_count_.data()}};
  }

  ContactSearch<Exec> search_;
  GroupMerger<Exec> merger_;
  MergerEnergy<Exec> energy_;
  MergerLog<Exec> log_;

  bool is_clean_ = false;           // no body is in a group, and each is kKept
  bool accelerations_hold_ = true;  // through the rounds so far, which an interruption does not end
  Buffer<uint8_t, Exec> fate_;
  Buffer<uint32_t, Exec> parent_;
  Buffer<uint32_t, Exec> members_;
  Buffer<uint32_t, Exec> member_count_;
};

}  // namespace orrery::collisions
