// Which settings can go together. A file's were chosen for one another and on one machine, and so were those
// in the window when the user changes one of them.

#include <algorithm>

#include "sim/planning/plan.hpp"

namespace orrery {
namespace {

std::string value_of(const SettingsText& settings, const char* key) {
  const auto found = settings.find(key);
  return found == settings.end() ? "auto" : found->second;
}

const SolverInfo* named_solver(const SettingsText& settings) {
  const std::span<const SolverInfo> table = solver_table();
  const auto found = std::ranges::find(table, value_of(settings, "solver"), &SolverInfo::name);
  return found == table.end() ? nullptr : &*found;
}

bool lacks_precision(const SolverInfo* solver, const std::string& precision) {
  return solver != nullptr && precision != "auto" && !solver->has(precision_named(precision));
}

bool lacks_device(const SolverInfo* solver, const std::string& device) {
  if (solver == nullptr) return false;
  if (device.starts_with("gpu")) return solver->on_gpu == nullptr;
  return solver->on_cpu == nullptr && (device == "cpu" || gpu_survey().gpus.empty());
}

}  // namespace

std::vector<Conflict> find_conflicts(const SettingsText& standing, const SettingsText& changes) {
  std::vector<Conflict> conflicts;
  const auto add_if = [&](bool conflicts_with, const char* key, const std::string& reason) {
    const bool is_new = std::ranges::count(conflicts, key, &Conflict::key) == 0;
    if (conflicts_with && is_new && standing.contains(key) && !changes.contains(key))
      conflicts.push_back({key, reason});
  };
  const std::string integrator = value_of(standing, "integrator");
  const bool changes_integrator =
      integrator != "auto" && changes.contains("integrator") && changes.at("integrator") != integrator;
  for (const char* key : {"dt", "accuracy"})
    add_if(changes_integrator, key, "it was meant for " + integrator);
  add_if(value_of(changes, "softening") != "auto" && value_of(standing, "softening_kernel") == "spline",
         "softening_kernel", "a softening that is set is one Plummer length");
  add_if(lacks_precision(named_solver(changes), value_of(standing, "precision")), "precision",
         "this solver lacks it");
  add_if(lacks_device(named_solver(changes), value_of(standing, "device")), "device",
         "this solver does not run there");
  add_if(lacks_precision(named_solver(standing), value_of(changes, "precision")), "solver",
         "it lacks this precision");
  add_if(lacks_device(named_solver(standing), value_of(changes, "device")), "solver",
         "it runs only on another device");
  return conflicts;
}

}  // namespace orrery
