#include "driver/stored_settings.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/forces/solver_table.hpp"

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

bool lacks_precision(const SolverInfo* solver, const SettingsText& settings) {
  const std::string precision = value_of(settings, "precision");
  return solver != nullptr && precision != "auto" &&
         !solver->has(precision == "single" ? Precision::Single : Precision::Double);
}

bool lacks_device(const SolverInfo* solver, const std::string& device) {
  if (solver == nullptr) return false;
  if (device.starts_with("gpu")) return solver->on_gpu == nullptr;
  return solver->on_cpu == nullptr && (device == "cpu" || gpu_survey().gpus.empty());
}

}  // namespace

std::vector<std::string> drop_unsuited_settings(SettingsText& stored, const SettingsText& overrides) {
  std::vector<std::string> notes;
  const auto drop = [&](const char* key, std::string_view why) {
    if (!stored.contains(key) || overrides.contains(key)) return;
    notes.push_back(fmt::format("The stored {}, {}, is not used: {}.", key, stored.at(key), why));
    stored.erase(key);
  };
  const std::string integrator = value_of(stored, "integrator");
  if (integrator != "auto" && overrides.contains("integrator") && overrides.at("integrator") != integrator) {
    for (const char* key : {"dt", "accuracy"}) drop(key, "it was meant for " + integrator);
  }
  if (lacks_precision(named_solver(overrides), stored)) drop("precision", "this solver lacks it");
  if (lacks_precision(named_solver(stored), overrides)) drop("solver", "it lacks this precision");
  if (lacks_device(named_solver(stored), value_of(overrides, "device")))
    drop("solver", "it runs only on another device");
  return notes;
}

}  // namespace orrery
