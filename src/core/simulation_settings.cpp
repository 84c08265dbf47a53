#include "core/simulation_settings.hpp"

namespace orrery {

std::vector<Parameter> SimulationSettings::parameters() {
  return {
      {.name = "device", .help = "Where the work runs: auto, cpu, gpu or gpu:K", .field = &device},
      {.name = "threads", .help = "CPU threads; 0 for all cores", .field = &threads, .min = 0, .max = 4096},
      {.name = "solver", .help = "How forces are found: auto, direct or a solver's name", .field = &solver},
      {.name = "precision",
       .help = "Arithmetic of the forces; positions and velocities are always double",
       .field = &precision,
       .choices = {"auto", "single", "double"}},
      {.name = "block_size",
       .help = "Threads in a CUDA block, for the kernels that leave it free",
       .field = &block_size,
       .min = 32,
       .max = 1024},
      {.name = "integrator",
       .help = "How bodies are moved: auto or an integrator's name",
       .field = &integrator},
      {.name = "dt", .help = "Time step", .field = &dt, .dimension = Dimension::Time, .min = kAboveZero},
      {.name = "softening",
       .help = "Plummer softening length; 0 for point masses",
       .field = &softening,
       .dimension = Dimension::Length,
       .min = 0},
      {.name = "damping",
       .help = "Rate at which velocities decay, as exp(-damping t)",
       .field = &damping,
       .dimension = Dimension::Rate,
       .min = 0},
  };
}

}  // namespace orrery
