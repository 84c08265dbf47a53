#pragma once

// Makes each group of touching bodies one body, in the memory of the device. It has their mass, momentum,
// centre of mass and volume, and the place in the order and the labels of the heaviest. A merged body may
// touch others in turn, so there are rounds until none does. The table closes up once, after the last.

#include "sim/collisions/contact_search.hpp"
#include "sim/collisions/merger_energy.hpp"
#include "sim/integrators/integrator.hpp"

namespace orrery::collisions {

struct Counts {
  uint32_t members;  // of this round's groups
  uint32_t grown;    // in all rounds so far
};

// Writes a group's result over its heaviest body, and takes the others out.
struct Apply {
  MergedGroups groups;
  double* mass;
  uint8_t* fate;
  uint32_t* parent;
  uint32_t* grown;
  Counts* counts;

  ORRERY_HD void operator()(size_t k) const {
    const Member member = groups.members[k];
    const uint32_t slot = member.slot;
    parent[slot] = kNoSlot;
    if (k == 0) counts->members = 0;
    if (slot != groups.heaviest[member.first].index) {
      mass[slot] = 0;
      fate[slot] = kAbsorbed;
      return;
    }
    for (size_t lane = 0; lane < groups.width; ++lane) groups.lanes[lane][slot] = groups.of(member)[lane];
    if (fate[slot] != kGrown) grown[atomic_add(&counts->grown, 1U)] = slot;
    fate[slot] = kGrown;
  }
};

struct Reset {
  uint8_t* fate;
  uint32_t* parent;

  ORRERY_HD void operator()(size_t slot) const {
    fate[slot] = kUntouched;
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
    uint32_t members = exec.read(counts_.data()).members;
    is_clean_ = members == 0;
    if (is_clean_) return false;

    const Vec3d* acceleration = integrator.before_mergers();
    bodies.reserve_for_removal(exec);
    grown_.resize(bodies.massive_count());
    std::optional<Outcome> so_far;
    const auto close_up = [&] {
      if (!so_far) return;
      bodies.remove(exec, fate_.data());
      integrator.after_mergers(so_far->accelerations_hold);
      change = (*so_far + Outcome{change}).change;
    };
    try {
      while (members > 0) {
        const MergedGroups groups = merger_.merge(exec, bodies, test.groups, members);
        const Outcome outcome = energy_.measure(exec, system.plan, system.forces, bodies, test, groups,
                                                acceleration, system.clock.time);
        exec.for_each(members, Apply{groups, bodies.mass(), fate_.data(), parent_.data(), grown_.data(),
                                     counts_.data()});
        so_far = so_far.value_or(Outcome{}) + outcome;
        search_.find_again(exec, test, grown_.data(), exec.read(counts_.data()).grown);
        members = exec.read(counts_.data()).members;
      }
    } catch (...) {
      close_up();
      throw;
    }
    close_up();
    return true;
  }

  ContactTest prepare(const System<Exec>& system, double horizon) {
    const Particles<Exec>& bodies = system.bodies;
    const size_t count = bodies.size();
    if (!std::exchange(is_clean_, false)) {
      members_.resize(count);
      system.exec.zero(counts_.resize(1), 1);
      system.exec.for_each(count, Reset{fate_.resize(count), parent_.resize(count)});
    }
    return {.massive_count = bodies.massive_count(),
            .mass = bodies.mass(),
            .position = bodies.position(),
            .velocity = bodies.velocity(),
            .radius = bodies.find(kRadiusColumn),
            .fate = fate_.data(),
            .least_radius = system.plan.merge_radius,
            .gravitational_constant = system.plan.gravitational_constant,
            .softening2 = square(system.plan.softening),
            .horizon = horizon,
            .groups = {parent_.data(), members_.data(), &counts_.data()->members}};
  }

  ContactSearch<Exec> search_;
  GroupMerger<Exec> merger_;
  MergerEnergy<Exec> energy_;

  bool is_clean_ = false;  // no body is in a group, and each is kUntouched
  Buffer<uint8_t, Exec> fate_;
  Buffer<uint32_t, Exec> parent_;
  Buffer<uint32_t, Exec> members_;
  Buffer<uint32_t, Exec> grown_;
  Buffer<Counts, Exec> counts_;
};

}  // namespace orrery::collisions
