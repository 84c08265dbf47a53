#pragma once

// Bodies whose steps can no longer advance. A mass stops the run. A tracer is set aside, and the span goes
// on.

#include "exec/greatest.hpp"
#include "exec/sort.hpp"
#include "sim/integrators/hermite/hermite_passes.hpp"
#include "sim/integrators/integrator.hpp"

namespace orrery::hermite {

struct InverseStep {
  const Memory* memory;
  ORRERY_HD double operator()(size_t slot) const { return 1 / memory[slot].wanted_step; }
};

// Finds the mass with the strongest tide on each body, unless a term is stronger.
struct Blame {
  Stars stars;
  terms::TermSum terms;
  double gravitational_constant;
  size_t sources;
  Tick now;
  const uint32_t* slots;
  Loss* losses;

  ORRERY_HD void operator()(size_t k) const {
    const size_t slot = slots[k];
    const double time = stars.start_time + static_cast<double>(now) * stars.tick;
    const Vec3d x = stars.position[slot];
    const Vec3d v = stars.velocity[slot];
    double strongest = terms.empty() ? 0 : terms.rate2(x, v, stars.mass[slot], time);
    losses[k] = {slot, slot, time, norm(v), false};
    for (size_t j = 0; j < sources; ++j) {
      const double h = stars.time_since_step(j, now);
      const double distance = norm(stars.position_after(j, h) - x);
      const double tide = gravitational_constant * stars.mass[j] / (distance * distance * distance);
      if (j == slot || !(tide > strongest)) continue;
      strongest = tide;
      losses[k] = {slot, j, time, norm(v - stars.velocity_after(j, h)), false};
    }
  }
};

// It goes back to where it was, so that nothing senseless is shown or booked.
struct SetAside {
  Stars stars;
  const uint32_t* slots;
  const Vec3d* position;
  const Vec3d* velocity;

  ORRERY_HD void operator()(size_t k) const {
    const size_t slot = slots[k];
    stars.position[slot] = position[slot];
    stars.velocity[slot] = velocity[slot];
    stars.work[slot] = 0;
    stars.memory[slot].wanted_step = INFINITY;
    stars.due[slot] = kNoTick;
    stars.is_stuck[slot] = 0;
  }
};

template <class Exec>
Tick earliest_due(Exec& exec, size_t count, const Tick* due) {
  return exec.reduce(
      count, Tick{kNoTick}, [=] ORRERY_HD(size_t slot) { return due[slot]; },
      [] ORRERY_HD(Tick a, Tick b) { return a < b ? a : b; });
}

// For a span that is taking too many steps. Gives whether its busiest body is now marked as stuck.
template <class Exec>
bool give_up_on_busiest(const System<Exec>& system, const Stars& stars) {
  const size_t slot = index_of_greatest(system.exec, system.bodies.size(), InverseStep{stars.memory});
  if (!system.gives_up_on(slot >= system.bodies.massive_count())) return false;
  const uint8_t yes = 1;
  system.exec.copy(stars.is_stuck + slot, &yes, 1);
  system.exec.synchronize();
  return true;
}

// Adds the stuck tracers to `losses`. Throws if a mass is stuck.
template <class Exec>
void set_aside_stuck(const System<Exec>& system, const Particles<Exec>& bodies, const Stars& stars, Tick now,
                     std::vector<Loss>& losses) {
  Exec& exec = system.exec;
  const Buffer<uint32_t, Exec> slots(bodies.size());
  const Buffer<Loss, Exec> found(select_flagged(exec, stars.is_stuck, bodies.size(), slots.data()));
  exec.for_each(found.size(), Blame{stars, system.forces.terms(), system.plan.gravitational_constant,
                                    bodies.massive_count(), now, slots.data(), found.data()});
  exec.for_each(found.size(), SetAside{stars, slots.data(), bodies.position(), bodies.velocity()});
  for (const Loss& loss : found.download(exec)) {
    if (loss.tracer < bodies.massive_count()) throw Stall{loss.tracer, loss.partner, loss.time};
    losses.push_back(loss);
  }
}

}  // namespace orrery::hermite
