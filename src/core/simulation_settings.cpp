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
      {.name = "dt",
       .help = "Time step; for hermite and radau, the longest one",
       .field = &dt,
       .dimension = Dimension::Time,
       .min = kAboveZero},
      {.name = "accuracy",
       .help = "Step of hermite and radau, as a fraction of the shortest time scale; smaller is more exact",
       .field = &accuracy,
       .min = 1e-3,
       .max = 100},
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
      {.name = "potential",
       .help =
           "A fixed potential: none, milky-way, or a sum such as point(mass=1) + hernquist(mass=9, radius=2)",
       .field = &potential},
      {.name = "merge", .help = "Bodies that touch become one", .field = &merge},
      {.name = "merge_radius",
       .help = "For merging, the least radius of a body with mass",
       .field = &merge_radius,
       .dimension = Dimension::Length,
       .min = 0},
  };
}

}  // namespace orrery
