#pragma once

#include <array>

#include "core/names.hpp"
#include "sim/integrators/leapfrog.hpp"

namespace orrery {

template <class Exec>
struct IntegratorRow : IntegratorInfo {
  std::unique_ptr<Integrator<Exec>> (*make)(System<Exec>);
};

template <template <class> class Method, class Exec>
std::unique_ptr<Integrator<Exec>> construct(System<Exec> system) {
  return std::make_unique<Method<Exec>>(system);
}

template <class Exec>
auto integrator_rows() {
  return std::to_array<IntegratorRow<Exec>>({
      {{"leapfrog", "Kick-drift-kick with one fixed step, for galaxies", 2}, construct<Leapfrog, Exec>},
  });
}

template <class Exec>
std::unique_ptr<Integrator<Exec>> make_from_table(System<Exec> system) {
  return find_by_name(integrator_rows<Exec>(), system.plan.integrator->name, "integrator").make(system);
}

}  // namespace orrery
