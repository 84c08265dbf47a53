#pragma once

#include "sim/integrators/integrator.hpp"
#include "sim/simulation.hpp"

namespace orrery {

[[noreturn]] void throw_named(const Simulation& simulation, const Overflow& overflow);
[[noreturn]] void throw_named(const Simulation& simulation, const Stall& stall);

// Runs work(), and turns what an integrator throws into an Error that names the bodies.
template <class Work>
auto naming_failures(const Simulation& simulation, const Work& work) {
  try {
    return work();
  } catch (const Overflow& overflow) {
    throw_named(simulation, overflow);
  } catch (const Stall& stall) {
    throw_named(simulation, stall);
  }
}

}  // namespace orrery
