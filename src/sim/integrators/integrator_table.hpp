#pragma once

#include <array>

#include "core/names.hpp"
#include "sim/integrators/hermite/hermite.hpp"
#include "sim/integrators/leapfrog/leapfrog.hpp"
#include "sim/integrators/radau/radau.hpp"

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
      {{.name = "leapfrog",
        .description = "Kick-drift-kick with one fixed step, for galaxies",
        .order = 2,
        .tolerance = 1e-3},
       construct<Leapfrog, Exec>},
      {{.name = "hermite",
        .description = "Fourth order with a step for each body, for star clusters",
        .order = 4,
        .adapts = true,
        .tolerance = 1e-4},
       construct<Hermite, Exec>},
      {{.name = "radau",
        .description = "Adaptive 15th-order Gauss-Radau, for planets and few bodies",
        .order = 15,
        .adapts = true,
        .most_masses = 4096,
        .tolerance = 1e-8},
       construct<Radau, Exec>},
  });
}

template <class Exec>
std::unique_ptr<Integrator<Exec>> make_from_table(System<Exec> system) {
  return find_by_name(integrator_rows<Exec>(), system.plan.integrator->name, "integrator").make(system);
}

}  // namespace orrery
