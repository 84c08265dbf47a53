#pragma once

#include "core/parameter.hpp"

namespace orrery {

// How bodies are moved. Whatever is left on "auto" is chosen from the system: see sim/planning/plan.hpp.
struct SimulationSettings {
  std::string device = "auto";
  int64_t threads = 0;

  std::string solver = "auto";
  std::string precision = "auto";
  double force_error = 1e-3;
  int64_t block_size = 256;

  std::string integrator = "auto";
  std::optional<double> dt;
  std::optional<double> accuracy;
  std::optional<double> softening;
  std::string softening_kernel = "plummer";
  double damping = 0;

  std::string potential = "none";
  bool merge = false;
  std::optional<double> merge_radius;

  std::vector<Parameter> parameters();
  bool operator==(const SimulationSettings&) const = default;
};

}  // namespace orrery
