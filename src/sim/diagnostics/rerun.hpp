#pragma once

#include <map>
#include <numbers>

#include "sim/simulation.hpp"

namespace orrery {

inline constexpr double kRevolution = 2 * std::numbers::pi;
inline constexpr int64_t kMostTrialSteps = 4000;

// For a body's place, as a share of its orbit's size, and for the energy of one body's path.
inline constexpr double kOrbitLimit = 1e-2;

std::string counted(size_t count, std::string_view one, std::string_view many);

// The run that trials stand in for.
struct RunOnTrial {
  RunOnTrial(Statistics surveyed, Plan chosen, const Labels& labels);

  const survey::Survey& survey() const { return *system.survey; }
  // Of a body in a sampled orbit, or of the first of a population's sample.
  const std::string& name_of(uint32_t index) const { return names.at(index); }
  std::string name_of(const survey::Population& population) const;
  // For this many of its bodies.
  SimulationSettings settings_for(size_t count) const;
  std::vector<survey::Member> as_softened(std::vector<survey::Member> bodies) const;

  Statistics system;
  Plan plan;
  std::map<uint32_t, std::string> names;
};

// Some of a run's bodies by themselves, from where they were surveyed. It starts when it is first asked.
class Rerun {
 public:
  // Each member's `stated_softening` is the length that it gets.
  Rerun(std::vector<survey::Member> bodies, SimulationSettings settings, const Statistics& system)
      : bodies_(std::move(bodies)),
        settings_(std::move(settings)),
        units_(system.units),
        start_(system.time) {}

  // Goes on to this long after the start. Null if that takes more than `most_steps` in all, or if it cannot
  // go on.
  Simulation* after(double elapsed, int64_t most_steps, WorkControl* control);
  double start() const { return start_; }

 private:
  std::vector<survey::Member> bodies_;
  SimulationSettings settings_;
  Units units_;
  double start_;
  std::optional<Simulation> simulation_;
};

// A measure that is taken at even times up to `length`, or up to the first time that it cannot be.
class ErrorCurve {
 public:
  using Measure = std::function<std::optional<double>(double elapsed)>;

  explicit ErrorCurve(double length) : interval_(length / kPoints) {}

  // The greatest so far. Beyond the end it goes on as it grew, at a power between the two that are given.
  std::optional<double> at(double elapsed, const Measure& measure, double least_power, double most_power);

 private:
  static constexpr size_t kPoints = 8;

  double interval_;
  std::vector<double> greatest_;
  bool has_ended_ = false;
};

}  // namespace orrery
