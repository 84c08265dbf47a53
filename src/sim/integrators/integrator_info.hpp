#pragma once

// All that the rest of Orrery knows of an integrator. Each one's folder fills in one of these.

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "exec/exec.hpp"
#include "sim/planning/statistics.hpp"

namespace orrery {

struct Plan;
template <class Exec>
struct System;
template <class Exec>
class Integrator;

template <class T>
struct Reasoned {
  T value;
  std::string reason;
};

// What a system asks of an integrator.
enum class Regime {
  FewBody,        // point masses, followed to rounding error
  Collisional,    // many point masses, with close encounters
  Collisionless,  // softened bodies that sample a smooth mass
};

// A finding on a run, and the settings that would mend it.
struct Advice {
  std::string verdict;
  SettingsText cure;
};

struct IntegratorInfo;

// What follows the point masses among softened bodies.
struct InnerMethod {
  const IntegratorInfo* integrator;
  double accuracy;
};

// An integrator's defaults and advice. Each reads the parts of the plan that are decided before it.
class IntegratorRules {
 public:
  virtual ~IntegratorRules() = default;

  // Zero if the steps are not to adapt.
  virtual Reasoned<double> accuracy(const Statistics& system, const Plan& plan) const = 0;
  virtual Reasoned<double> step(const Statistics& system, const Plan& plan) const = 0;

  // If it leaves an orbit of point masses, with this time for one radian, to another integrator.
  virtual std::optional<InnerMethod> hands_over(const Statistics& /*system*/, const Plan& /*plan*/,
                                                double /*orbit_time*/) const {
    return {};
  }

  // These two may read only the numbers of bodies, since those alone are always up to date.
  virtual bool fills_a_gpu(const Statistics& system) const = 0;
  // The largest energy error of a healthy run.
  virtual double tolerance(const Statistics& system) const = 0;

  // For a run whose error is `excess` times its limit.
  virtual Advice blame(const Statistics& system, const Plan& plan, double excess) const = 0;
  // For one that has no such fault. It goes after the verdict and a "but".
  virtual std::optional<Advice> warn(const Statistics& /*system*/, const Plan& /*plan*/) const { return {}; }
};

template <class Exec>
using IntegratorFactory = std::unique_ptr<Integrator<Exec>>(const System<Exec>& system);

struct IntegratorInfo {
  std::string_view name;
  std::string_view description;
  int order = 0;
  std::optional<Regime> default_for;
  bool is_for_point_masses = false;  // so asking for it turns the automatic softening off
  bool picks_whole_steps = false;    // as it goes, so an automatic dt is only the first
  bool uses_solver = true;           // otherwise it sums every pair itself
  bool has_single_on_cpu = true;
  bool has_single_on_gpu = true;
  size_t most_masses = kMaxBodies;
  const IntegratorRules* rules = nullptr;
  IntegratorFactory<CpuExec>* on_cpu = nullptr;
  IntegratorFactory<CudaExec>* on_gpu = nullptr;
};

std::span<const IntegratorInfo> integrator_table();

// Null for "auto", or a name that is not in the table.
const IntegratorInfo* named_integrator(const SimulationSettings& settings);

// The first in the table that is the default there.
const IntegratorInfo& integrator_for(Regime regime);

// For `blame`: a step or an accuracy that brings the error well within its limit, or "auto" if the
// default does.
std::string shortened(double now, double by_default, const IntegratorInfo& integrator, double excess);

}  // namespace orrery
